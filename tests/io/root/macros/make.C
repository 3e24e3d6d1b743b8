// Writes the files in tests/io/root/files. To renew them, run this there:
//
//     root -l -b -q ../macros/make.C && hadd -f hadd.root job0.root job1.root job2.root
//     root -l -b -q '../macros/describe.C("kinds.root,hadd.root")' | grep '^{' > seen.jsonl

// Each coordinate is a bin's centre, so that statistics from the bins are those of the entries.
void fill(TH1 *h, bool weighted) {
    TRandom3 random(1);
    h->SetTitle("A title;x;y;z");
    for (int i = 0; i < 300; i++) {
        double x = random.Integer(6) - 0.5, y = random.Integer(5) - 0.5, z = random.Integer(4) - 0.5;
        double value = random.Gaus(5, 2), w = weighted ? random.Uniform(-0.2, 2) : 1;
        if (auto p = dynamic_cast<TProfile3D *>(h))
            p->Fill(x, y, z, value, w);
        else if (auto p = dynamic_cast<TProfile2D *>(h))
            p->Fill(x, y, value, w);
        else if (auto p = dynamic_cast<TProfile *>(h))
            p->Fill(x, value, w);
        else if (auto h3 = dynamic_cast<TH3 *>(h))
            h3->Fill(x, y, z, w);
        else if (auto h2 = dynamic_cast<TH2 *>(h))
            h2->Fill(x, y, w);
        else
            h->Fill(x, w);
    }
}

void make_plain(bool weighted, int buffer) {
    const double edges[] = {0, 1, 2, 3, 4};
    for (TH1 *h : std::initializer_list<TH1 *>{
             new TH1C("c", "", 4, 0, 4), new TH1S("s", "", 4, 0, 4), new TH1I("i", "", 4, 0, 4),
             new TH1L("l", "", 4, 0, 4), new TH1F("f", "", 4, 0, 4), new TH1D("d", "", 4, edges),
             new TH2F("f2", "", 4, 0, 4, 3, edges), new TH3D("d3", "", 4, 0, 4, 3, 0, 3, 2, 0, 2),
             new TProfile("p", "", 4, 0, 4), new TProfile("p_range", "", 4, 0, 4, 4., 6.),
             new TProfile2D("p2", "", 4, 0, 4, 3, 0, 3),
             new TProfile3D("p3", "", 4, 0, 4, 3, 0, 3, 2, 0, 2)}) {
        h->SetBuffer(buffer);
        fill(h, weighted);
    }
}

TH1D *filled(const char *name, int nbins, double lo, double hi, std::vector<double> entries) {
    auto h = new TH1D(name, "", nbins, lo, hi);
    for (double x : entries)
        h->Fill(x);
    return h;
}

// Each letter is a label; `entries` are more of those, or digits that stand for numbers.
TH1D *labelled(const char *name, int nbins, TString labels, TString entries) {
    auto h = new TH1D(name, "", nbins, 0, nbins);
    for (int i = 0; i < labels.Length(); i++)
        h->GetXaxis()->SetBinLabel(i + 1, TString(labels[i]));
    for (char entry : entries.View())
        if (isdigit(entry)) {
            h->AddBinContent(entry - '0');
            h->SetEntries(h->GetEntries() + 1);
        } else
            h->Fill(TString(entry), 1);
    return h;
}

// It is written only as a part of something else.
TH1 *loose(TH1 *h) {
    h->SetDirectory(nullptr);
    return h;
}

void make_odd() {
    fill(new TProfile("spread", "", 4, 0, 4, "s"), true);
    auto beside = new TH2F("beside_edges", "", 3, 0.5, 3.5, 6, -2.4, 2.4);
    beside->Fill("mm", 9., 2);
    beside->Fill("ee", 0.05, 3);
    labelled("labels_and_flow", 2, "ab", "a33");
    labelled("partly_labelled", 2, "a", "2");
    labelled("repeated", 3, "aba", "123");
    (new TH1D("last_labelled", "\265m", 3, 0, 3))->GetXaxis()->SetBinLabel(3, "2 or more");
    (new TH1D("no_sumw2", "", 1, 0, 1))->SetBinContent(1, -4);
    filled("no_range", 4, 0, 0, {});
    filled("dE/dx", 2, 0, 2, {1});
    filled("scaled", 2, 0, 2, {0.2, 0.3, 1})->Scale(0.5);
    filled("average", 2, 0, 2, {1})->SetBit(TH1::kIsAverage);

    auto styled = new TH1F("styled", ";mass;Events", 10, 0, 10);
    styled->Fill(3);
    styled->GetXaxis()->SetRange(2, 8);
    styled->SetBinErrorOption(TH1::kPoisson);
    styled->SetLineColor(kRed);
    styled->SetMaximum(7);
    styled->GetXaxis()->ChangeLabel(1, 30, -1, -1, kBlue, -1, "first");
    auto cycles = loose(filled("its own name", 2, 0, 2, {0}));
    cycles->Write("cycles");
    cycles->Fill(1);
    cycles->Write("cycles");

    TH2Poly polygons("polygons", "", 0, 1, 0, 1);
    polygons.AddBin(0, 0, 1, 1);
    polygons.Write();
    int bins[] = {2};
    double lo[] = {0}, hi[] = {1};
    THnSparseD("sparse", "", 1, bins, lo, hi).Write();
    TGraph().Write("graph");
    TEfficiency efficiency("efficiency", "", 2, 0, 2, 1, 0, 1);
    efficiency.SetDirectory(nullptr);
    efficiency.Fill(true, 0.5, 0.5);
    efficiency.Fill(false, 1.5, 0.5);
    efficiency.Write();
    TParameter<double>("sumw", 12.5).Write();
    TParameter<int>("events", 7).Write();
    auto tree = new TTree("tree", "");
    tree->Branch("lo", lo);
    tree->Fill();

    TList list;
    TObjArray array;
    array.SetName("array");
    array.AddAtAndExpand(loose(labelled("cuts", 2, "ab", "aab")), 2);
    array.AddAtAndExpand(new TParameter<Long64_t>("n", 5), 3);
    list.Add(loose(filled("h", 2, 0, 2, {1})));
    list.Add(new TNamed("note", "text"));
    list.Add(&array);
    list.Write("list", TObject::kSingleKey);
}

void make_kinds() {
    TFile file("kinds.root", "RECREATE");
    file.mkdir("counted")->cd();
    make_plain(false, 0);
    file.mkdir("weighted")->cd();
    make_plain(true, 0);
    file.mkdir("buffered")->cd();
    make_plain(true, 1000);
    file.mkdir("odd")->cd();
    make_odd();
    file.Write();
}

void make_compressed(const char *path, int setting) {
    TFile file(path, "RECREATE", "", setting);
    filled("h", 100, 0, 100, {1, 1, 50})->Write();
}

// A list with members that cannot be merged.
void make_list() {
    TFile file("list.root", "RECREATE");
    TList list, inner;
    list.Add(new TGraph);
    list.Add(loose(filled("h", 2, 0, 2, {1})));
    inner.Add(new TGraph);
    inner.Add(new TLine);
    list.Add(&inner);
    list.Write("list", TObject::kSingleKey);
}

// What cannot be loaded, and a file whose job went on after writing it and then died.
void make_refused() {
    TFile file("automatic.root", "RECREATE");
    filled("h", 4, 0, 0, {1, 2})->Write();
    file.Write("", TObject::kOverwrite);
    gSystem->CopyFile("automatic.root", "unclosed.root", true);
    file.Close();
    auto unclosed = new TFile("unclosed.root", "UPDATE");
    filled("later", 4, 0, 4, {1})->Write();
    unclosed->Flush();
    gROOT->GetListOfFiles()->Remove(unclosed);

    TFile uhi("uhi.root", "RECREATE");
    auto model = ROOT::RNTupleModel::Create();
    model->MakeField<std::string>("uhi");
    ROOT::RNTupleWriter::Append(std::move(model), "h", uhi)->Fill();
}

TH1 *fitted(const char *name, int job) {
    TH1 *h = filled(name, 4, 0, 4, {0.2, 1.2, 1.3, 2.5, 3.3});
    h->Fill(1.7, 1 + job);
    h->Fit("pol1", "Q");
    h->Draw();
    gPad->Update();
    return h;
}

// One of three jobs, whose objects hadd adds rightly.
void make_job(int job) {
    TFile file(Form("job%d.root", job), "RECREATE", "", job == 1 ? 505 : 101);
    auto of = [&](auto... choices) { return std::vector{choices...}[job]; };
    labelled("grows", of(2, 3, 5), of("ab", "cad", "edcba"), of("ab", "ca", "ed"));
    labelled("spare", 4, "", of("", "cb", "ab"));
    filled("range", 4, of(0, 6, -2), of(4, 10, 2), {of(1.2, 7.7, -0.5)});
    auto extends = filled("extends", 4, 0, 4, {});
    extends->SetCanExtend(TH1::kAllAxes);
    extends->Fill(of(1.2, 13., -3.));
    filled("by_hand", 4, 0, 4, {})->SetBinContent(1 + job, 5);
    filled("dE/dx", 2, 0, 2, {1});
    filled(Form("only_in_%d", job), 2, 0, 2, {1})->GetXaxis()->SetBinLabel(1, "a");
    fitted("fitted", job);
    auto two = new TH2D("two", "", 2, 0, 2, 3, job, 3 + job);
    two->Fill(0.5, 2.5, 2);

    TEfficiency efficiency("efficiency", "", 2, 0, 2);
    efficiency.SetDirectory(nullptr);
    efficiency.Fill(job != 1, 0.5);
    efficiency.Write();
    TParameter<double>("sumw", 0.5 + job).Write();
    TParameter<int>("most", of(3, 9, 4), 'M').Write();
    TParameter<Long64_t>("product", 2 + job, '*').Write();
    TParameter<bool>("any", job == 1).Write();
    TNamed("version", "1").Write();
    TNamed("input", Form("part %d", job / 2)).Write();
    TList list;
    list.Add(loose(labelled("cuts", 2, "", of("a", "bc", "d"))));
    list.Add(loose(fitted("fit", job)));
    list.Write("list", TObject::kSingleKey);

    file.mkdir("plain", "Its title")->cd();
    make_plain(job > 0, 0);
    if (job == 0) // hadd gets the errors of a weighted and an unweighted profile wrong
        for (const char *profile : {"p", "p_range", "p2", "p3"})
            delete gDirectory->Get(profile);
    file.Write();
}

void make() {
    make_kinds();
    make_compressed("lzma.root", 207);
    make_compressed("lz4.root", 404);
    make_compressed("zstd.root", 505);
    make_compressed("plain.root", 0);
    for (int job = 0; job < 3; job++)
        make_job(job);
    make_list();
    make_refused();
}
