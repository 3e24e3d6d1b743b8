// Prints all that ROOT reads of some files, as a line of JSON for each: for every path, its texts
// and its numbers.

using Numbers = std::vector<double>;

void print(TString path, TString texts, const Numbers &numbers = {}) {
    printf("[\"%s\", \"%s\", [", path.Data(), texts.Data());
    for (size_t i = 0; i < numbers.size(); i++)
        printf("%s%.17g", i ? ", " : "", numbers[i]);
    printf("]], ");
}

void print_histogram(TString path, TH1 *h) {
    TString texts = Form("%s %s colour %d", h->ClassName(), h->GetTitle(), h->GetLineColor());
    Numbers edges, bins, statistics(TH1::kNstat);
    for (const TAxis *axis : {h->GetXaxis(), h->GetYaxis(), h->GetZaxis()}) {
        texts += Form(";%s", axis->GetTitle());
        for (int i = 1; i <= axis->GetNbins() + 1; i++) {
            edges.push_back(axis->GetBinLowEdge(i));
            texts += axis->GetLabels() ? Form(",%s", axis->GetBinLabel(i)) : "";
        }
    }
    for (int i = 0; i < h->GetNcells(); i++)
        bins.insert(bins.end(), {h->GetBinContent(i), pow(h->GetBinError(i), 2)});
    h->GetStats(statistics.data());
    print(path, texts, edges);
    print(path + " entries", "", {h->GetEntries()});
    print(path + " bins", "", bins);
    print(path + " statistics", "", statistics);
}

void print_directory(TString folder, TDirectory *directory);

void print_object(TString path, TObject *object) {
    if (auto h = dynamic_cast<TH1 *>(object))
        return print_histogram(path, h);
    if (auto number = dynamic_cast<TParameter<double> *>(object))
        return print(path, object->ClassName(), {number->GetVal()});
    if (auto number = dynamic_cast<TParameter<Long64_t> *>(object))
        return print(path, object->ClassName(), {(double)number->GetVal()});
    print(path, object->ClassName());
    if (auto directory = dynamic_cast<TDirectory *>(object))
        print_directory(path + "/", directory);
    if (auto list = dynamic_cast<TCollection *>(object))
        for (TObject *member : *list)
            print_object(path + "/" + member->GetName(), member);
    if (auto efficiency = dynamic_cast<TEfficiency *>(object)) {
        print_histogram(path + "/passed", efficiency->GetCopyPassedHisto());
        print_histogram(path + "/total", efficiency->GetCopyTotalHisto());
    }
}

// Of a TNamed, the distinct titles of all cycles; of anything else, the latest.
void print_directory(TString folder, TDirectory *directory) {
    std::set<TString> seen;
    for (TKey *key : TRangeDynCast<TKey>(directory->GetListOfKeys())) {
        TString path = folder + key->GetName();
        const bool is_note = TString(key->GetClassName()) == "TNamed";
        if (is_note)
            path += Form(" %s", key->ReadObj()->GetTitle());
        if (seen.insert(path).second)
            print_object(path, is_note ? key->ReadObj() : directory->Get(key->GetName()));
    }
}

void contents(TString paths) {
    TH1::AddDirectory(false);
    TString path;
    for (Ssiz_t from = 0; paths.Tokenize(path, from, " ");) {
        TFile file(path);
        printf("[");
        print_directory("", &file);
        printf("null]\n");
    }
}
