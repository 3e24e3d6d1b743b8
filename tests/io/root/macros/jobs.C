// Writes seeded random sets of jobs' files, as SEED_JOB.root. A set's plan says what each object
// is; each job then has most of them, with contents and styles of its own.

const char *const DIRECTORIES[] = {"", "", "a", "a/b", "a/b/c", "d"};

void fill(TH1 *h, TRandom3 &job, bool weighted) {
    for (int n = job.Rndm() < 0.15 ? 0 : job.Integer(25); n > 0; n--) {
        double x = job.Gaus(0, 2), y = job.Gaus(0, 2), z = job.Gaus(0, 2), v = job.Gaus(5, 1);
        double w = weighted ? job.Uniform(-0.2, 2) : 1;
        if (auto p = dynamic_cast<TProfile3D *>(h))
            p->Fill(x, y, z, v, w);
        else if (auto p = dynamic_cast<TProfile2D *>(h))
            p->Fill(x, y, v, w);
        else if (auto p = dynamic_cast<TProfile *>(h))
            p->Fill(x, v, w);
        else if (auto p = dynamic_cast<TH3 *>(h))
            p->Fill(x, y, z, w);
        else if (auto p = dynamic_cast<TH2 *>(h))
            p->Fill(x, y, w);
        else
            h->Fill(x, w);
    }
}

TH1 *counts(const char *name, TRandom3 &plan, TRandom3 &job) {
    const double edges[] = {-3, -1, -0.1, 0.5, 4};
    const int n = 1 + plan.Integer(6), kind = plan.Integer(11);
    TH1 *h = kind == 0   ? (TH1 *)new TH1C(name, "", n, -3, 3)
             : kind == 1 ? (TH1 *)new TH1S(name, "", n, -3, 3)
             : kind == 2 ? (TH1 *)new TH1I(name, "", 4, edges)
             : kind == 3 ? (TH1 *)new TH2I(name, "", n, -3, 3, 2, 0, 1)
             : kind == 4 ? (TH1 *)new TH1F(name, "", n, -2.4, 2.4)
             : kind == 5 ? (TH1 *)new TH1D(name, "", n, -3, 3)
             : kind == 6 ? (TH1 *)new TH1D(name, "", 4, edges)
             : kind == 7 ? (TH1 *)new TH2F(name, "", n, -3, 3, 4, edges)
             : kind == 8 ? (TH1 *)new TH2D(name, "", n, -3, 3, 3, -1, 1)
             : kind == 9 ? (TH1 *)new TH3F(name, "", n, -3, 3, 2, -1, 1, 3, -2, 2)
                         : (TH1 *)new TH3D(name, "", 2, -3, 3, n, -1, 1, 2, -2, 2);
    if (job.Rndm() < 0.3)
        h->Sumw2();
    fill(h, job, kind > 3 && job.Rndm() < 0.6);
    if (kind > 3 && job.Rndm() < 0.15)
        h->Scale(0.3);
    return h;
}

// All jobs are weighted or none is: hadd pools a mixture wrongly.
TH1 *profile(const char *name, TRandom3 &plan, TRandom3 &job) {
    const int kind = plan.Integer(4);
    TH1 *h = kind == 0   ? (TH1 *)new TProfile(name, "", 4, -3, 3)
             : kind == 1 ? (TH1 *)new TProfile(name, "", 3, -3, 3, "s")
             : kind == 2 ? (TH1 *)new TProfile2D(name, "", 2, -3, 3, 3, -1, 1)
                         : (TH1 *)new TProfile3D(name, "", 2, -3, 3, 1, -1, 1, 2, -2, 2);
    const bool weighted = plan.Rndm() < 0.5;
    if (weighted)
        h->Sumw2();
    fill(h, job, weighted);
    return h;
}

// Labels that are declared alike, or that each job meets in its own order.
TH1 *cutflow(const char *name, TRandom3 &plan, TRandom3 &job) {
    const char *const cuts[] = {"all", "trigger", "muons", "jets", "met"};
    auto h = new TH1D(name, "", 5, 0, 5);
    const bool declared = plan.Rndm() < 0.5;
    for (int i = 0; declared && i < 5; i++)
        h->GetXaxis()->SetBinLabel(i + 1, cuts[i]);
    for (int n = 1 + job.Integer(8); n > 0; n--)
        h->Fill(cuts[job.Integer(5)], job.Uniform(0.5, 2));
    return h;
}

TH1 *shifted(const char *name, TRandom3 &job) {
    const int low = job.Integer(8), n = 2 + job.Integer(5);
    auto h = new TH1D(name, "", n, 0.5 * low, 0.5 * (low + n));
    for (int i = 0; i < 10; i++)
        h->Fill(0.5 * (low + job.Uniform(n)), job.Uniform(0.5, 2));
    return h;
}

TObject *object(const char *name, TRandom3 &plan, TRandom3 &job, int depth = 0) {
    const int kind = plan.Integer(depth ? 10 : 16);
    if (kind < 10) {
        TH1 *h = kind < 6   ? counts(name, plan, job)
                 : kind < 8 ? profile(name, plan, job)
                 : kind < 9 ? cutflow(name, plan, job)
                            : shifted(name, job);
        h->SetTitle(Form("title %d;x %d;y", job.Integer(3), job.Integer(3)));
        h->SetLineColor(1 + job.Integer(9));
        return h;
    }
    if (kind == 10) {
        auto efficiency = new TEfficiency(name, "", 3, -3, 3);
        for (int n = job.Integer(30); n > 0; n--)
            efficiency->Fill(job.Rndm() < 0.7, job.Gaus(0, 2));
        return efficiency;
    }
    if (kind == 11)
        return new TParameter<double>(name, job.Gaus(100, 30));
    if (kind == 12)
        return new TParameter<Long64_t>(name, job.Integer(1000));
    if (kind == 13)
        return new TNamed(name, Form("version %d", job.Integer(2)));
    TCollection *list = kind == 14 ? (TCollection *)new TList : new TObjArray;
    list->SetName(name);
    for (int i = 0; i < 3; i++)
        list->Add(object(Form("%s_%d", name, i), plan, job, depth + 1));
    return list;
}

void write_job(int seed, int number) {
    const int settings[] = {0, 101, 101, 207, 404, 505};
    TRandom3 job(1000 * seed + number + 1);
    TFile file(Form("%d_%d.root", seed, number), "RECREATE", "", settings[job.Integer(6)]);
    for (int i = 0; i < 60; i++) {
        const TString name = Form("o%d", (i * 37) % 60);
        const int cycles = job.Rndm() < 0.2 ? 0 : job.Rndm() < 0.9 ? 1 : 2;
        for (int cycle = 0; cycle < cycles; cycle++) {
            TRandom3 plan(1000 * seed + 100 + i);
            const char *path = DIRECTORIES[plan.Integer(6)];
            if (!file.GetDirectory(path))
                file.mkdir(path);
            file.GetDirectory(path)->WriteTObject(object(name, plan, job), name, "SingleKey");
        }
    }
}

void jobs(int first_seed, int n_seeds) {
    TH1::AddDirectory(false);
    for (int seed = first_seed; seed < first_seed + n_seeds; seed++)
        for (int number = 0; number < 2 + seed % 4; number++)
            write_job(seed, number);
}
