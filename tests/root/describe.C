// Prints what ROOT reads of each histogram in a file, as a line of JSON.

void print_axis(const TAxis *axis) {
    printf("{\"title\": \"%s\", \"fixed\": %d, \"edges\": [", axis->GetTitle(),
           !axis->IsVariableBinSize());
    for (int i = 1; i <= axis->GetNbins() + 1; i++)
        printf("%s%.17g", i > 1 ? ", " : "",
               i > axis->GetNbins() ? axis->GetBinUpEdge(i - 1) : axis->GetBinLowEdge(i));
    printf("], \"labels\": [");
    for (int i = 1; axis->GetLabels() && i <= axis->GetNbins(); i++)
        printf("%s\"%s\"", i > 1 ? ", " : "", axis->GetBinLabel(i));
    printf("]}");
}

void print_histogram(TString path, TH1 *h) {
    h->BufferEmpty();
    printf("{\"path\": \"%s\", \"class\": \"%s\", \"title\": \"%s\", \"entries\": %.17g, \"axes\": [",
           path.Data(), h->ClassName(), h->GetTitle(), h->GetEntries());
    const TAxis *axes[] = {h->GetXaxis(), h->GetYaxis(), h->GetZaxis()};
    for (int a = 0; a < h->GetDimension(); a++) {
        printf("%s", a ? ", " : "");
        print_axis(axes[a]);
    }
    printf("], \"bins\": [");
    for (int i = 0; i < h->GetNcells(); i++)
        printf("%s[%.17g, %.17g]", i ? ", " : "", h->GetBinContent(i), h->GetBinError(i));
    double statistics[TH1::kNstat] = {0};
    h->GetStats(statistics);
    printf("], \"statistics\": [");
    for (int i = 0; i < TH1::kNstat; i++)
        printf("%s%.17g", i ? ", " : "", statistics[i]);
    printf("]}\n");
}

void print_directory(TFile &file, TString folder) {
    for (TObject *key : *file.GetDirectory(folder)->GetListOfKeys()) {
        TString path = folder + key->GetName();
        TObject *object = file.Get(path);
        if (object->InheritsFrom("TDirectory"))
            print_directory(file, path + "/");
        else if (object->InheritsFrom("TH1") && !object->InheritsFrom("TH2Poly"))
            print_histogram(path, (TH1 *)object);
    }
}

void describe(const char *path) {
    TFile file(path);
    print_directory(file, "");
}
