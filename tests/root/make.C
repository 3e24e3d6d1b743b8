// Writes ROOT's many kinds of histogram.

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

void make_odd() {
    fill(new TProfile("spread", "", 4, 0, 4, "s"), true);
    auto beside = new TH2D("beside_edges", "", 3, 0, 3, 48, -2.4, 2.4);
    beside->Fill("mm", 9., 2);
    beside->Fill("ee", 0.05, 3);
    auto flow = new TH1D("labels_and_flow", "", 1, 0, 1);
    flow->SetBinContent(2, 5);
    flow->GetXaxis()->SetBinLabel(1, "a");
    auto partly = new TH1D("partly_labelled", "", 2, 0, 2);
    partly->GetXaxis()->SetBinLabel(1, "a");
    partly->Fill(1.5);
    (new TH1D("last_labelled", "\265m", 3, 0, 3))->GetXaxis()->SetBinLabel(3, "2 or more");
    (new TH1D("no_sumw2", "", 1, 0, 1))->SetBinContent(1, -4);
    (new TH1D("automatic", "", 4, 0, 0))->Fill(1);
    TH2Poly polygons("polygons", "", 0, 1, 0, 1);
    polygons.AddBin(0, 0, 1, 1);
    polygons.Write();
    int bins[] = {2};
    double lo[] = {0}, hi[] = {1};
    THnSparseD("sparse", "", 1, bins, lo, hi).Write();
    TGraph().Write("graph");
    TEfficiency efficiency("efficiency", "", 2, 0, 2, 1, 0, 1);
    efficiency.Fill(true, 0.5, 0.5);
    efficiency.Fill(false, 1.5, 0.5);
    efficiency.Write();
    auto tree = new TTree("events", "");
    tree->Branch("lo", lo);
    tree->Fill();
}

void make(const char *path) {
    TFile file(path, "RECREATE");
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
