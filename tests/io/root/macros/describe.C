// Prints what ROOT reads of each object in some files, as a line of JSON. Text goes byte by byte.

TString text(const char *bytes) {
    TString quoted = "\"";
    for (const char *c = bytes; *c; c++)
        quoted += isprint(*c) && !strchr("\"\\", *c) ? TString(*c) : TString::Format("\\u%04x", *c & 0xff);
    return quoted + "\"";
}

TString number(double x) {
    return std::isnan(x) ? "NaN" : std::isinf(x) ? x < 0 ? "-Infinity" : "Infinity" : Form("%.17g", x);
}

template <class Item> TString array_of(int n, Item item) {
    TString joined;
    for (int i = 0; i < n; i++)
        joined += (i ? "," : "") + item(i);
    return "[" + joined + "]";
}

TString describe_axis(TAxis *axis) {
    int n = axis->GetNbins();
    return "{\"title\":" + text(axis->GetTitle()) + ",\"fixed\":" + number(!axis->IsVariableBinSize()) +
           ",\"edges\":" + array_of(n + 1, [&](int i) { return number(i < n ? axis->GetBinLowEdge(i + 1) : axis->GetXmax()); }) +
           ",\"labels\":" + array_of(axis->GetLabels() ? n : 0, [&](int i) { return text(axis->GetBinLabel(i + 1)); }) +
           Form(",\"range\":[%d,%d],\"extends\":%d}", axis->GetFirst(), axis->GetLast(), axis->CanExtend());
}

TString describe_histogram(TH1 *h) {
    h->BufferEmpty(1);
    TAxis *axes[] = {h->GetXaxis(), h->GetYaxis(), h->GetZaxis()};
    double statistics[TH1::kNstat] = {0};
    h->GetStats(statistics);
    TList *functions = h->GetListOfFunctions();
    auto function = [&](int i) {
        auto formula = dynamic_cast<TF1 *>(functions->At(i));
        return formula ? number(formula->Eval(1)) : text(functions->At(i)->ClassName());
    };
    auto profile = dynamic_cast<TProfile *>(h);
    return ",\"name\":" + text(h->GetName()) + ",\"ndim\":" + number(h->GetDimension()) +
           ",\"entries\":" + number(h->GetEntries()) +
           ",\"axes\":" + array_of(3, [&](int a) { return describe_axis(axes[a]); }) +
           ",\"values\":" + array_of(h->GetNcells(), [&](int i) { return number(h->GetBinContent(i)); }) +
           ",\"errors\":" + array_of(h->GetNcells(), [&](int i) { return number(h->GetBinError(i)); }) +
           ",\"statistics\":" + array_of(TH1::kNstat, [&](int i) { return number(statistics[i]); }) +
           ",\"functions\":" + array_of(functions->GetSize(), function) +
           ",\"error_option\":" + text(profile ? profile->GetErrorOption() : "") +
           Form(",\"style\":[%d,%d,%d,%d,%g]", h->GetBinErrorOption(), h->GetSumw2N() > 0,
                h->GetLineColor(), h->GetMarkerStyle(), h->GetMaximumStored());
}

// TDirectory::Get takes the first that is listed, which in uproot's files can be the oldest.
bool is_latest(TKey *key) {
    for (auto other : TRangeDynCast<TKey>(key->GetMotherDir()->GetListOfKeys()))
        if (!strcmp(other->GetName(), key->GetName()) && other->GetCycle() > key->GetCycle())
            return false;
    return true;
}

void print_object(TString file, TString path, TObject *object) {
    TString more;
    if (object->InheritsFrom("TH1") && !object->InheritsFrom("TH2Poly"))
        more = describe_histogram((TH1 *)object);
    if (TString(object->ClassName()).BeginsWith("TParameter"))
        more = ",\"value\":" + number(gROOT->ProcessLineFast(
                   Form("1024 * ((%s *)%p)->GetVal()", object->ClassName(), object)) / 1024.);
    if (auto tree = dynamic_cast<TTree *>(object))
        more = ",\"entries\":" + number(tree->GetEntries("1"));
    auto efficiency = dynamic_cast<TEfficiency *>(object);
    if (efficiency)
        more = ",\"weight\":" + number(efficiency->GetWeight());
    puts("{\"file\":" + text(file) + ",\"path\":" + text(path) + ",\"class\":" + text(object->ClassName()) +
         ",\"title\":" + text(object->GetTitle()) + more + "}");
    if (efficiency) {
        print_object(file, path + "/passed", (TObject *)efficiency->GetPassedHistogram());
        print_object(file, path + "/total", (TObject *)efficiency->GetTotalHistogram());
    }
    if (auto list = dynamic_cast<TCollection *>(object))
        for (TObject *member : *list)
            print_object(file, path + "/" + member->GetName(), member);
    if (auto directory = dynamic_cast<TDirectory *>(object))
        for (auto key : TRangeDynCast<TKey>(directory->GetListOfKeys())) {
            TClass *known = TClass::GetClass(key->GetClassName(), true, true);
            if (!is_latest(key) || !known || !known->IsTObject() || !known->IsLoaded() ||
                TString(key->GetClassName()).BeginsWith("Roo") || known == TProcessID::Class())
                continue;
            print_object(file, (path.Length() ? path + "/" : "") + key->GetName(), key->ReadObj());
        }
}

// The paths are separated by commas.
void describe(TString paths) {
    TH1::AddDirectory(false);
    setlinebuf(stdout);
    for (TObject *path : *paths.Tokenize(",")) {
        TFile file(path->GetName());
        print_object(path->GetName(), "", &file);
    }
    _exit(0); // ROOT crashes in cleaning up after some files
}
