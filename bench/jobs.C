// Writes FOLDER/0.root and so on: weighted histograms of one shape, shared among directories.

void jobs(const char *folder, int n_files, int n_histograms, int n_directories, int x, int y = 0,
          int z = 0, int entries = 300) {
    TH1::AddDirectory(false);
    TRandom3 random(1);
    std::unique_ptr<TH1> h(z   ? (TH1 *)new TH3F("", "title;x", x, -3, 3, y, -3, 3, z, -3, 3)
                           : y ? (TH1 *)new TH2D("", "title;x", x, -3, 3, y, -3, 3)
                               : (TH1 *)new TH1F("", "title;x", x, -3, 3));
    h->Sumw2();
    gSystem->mkdir(folder);
    for (int number = 0; number < n_files; number++) {
        TFile file(Form("%s/%d.root", folder, number), "RECREATE");
        TDirectory *directory = &file;
        for (int i = 0; i < n_histograms; i++) {
            if (n_directories && i % (n_histograms / n_directories) == 0)
                directory = file.mkdir(Form("region%d", i));
            h->Reset();
            for (int entry = 0; entry < entries; entry++) {
                double w = random.Uniform(0.5, 1.5);
                if (z)
                    ((TH3 *)h.get())->Fill(random.Gaus(), random.Gaus(), random.Gaus(), w);
                else if (y)
                    ((TH2 *)h.get())->Fill(random.Gaus(), random.Gaus(), w);
                else
                    h->Fill(random.Gaus(), w);
            }
            h->SetName(Form("variable%d", i));
            directory->WriteTObject(h.get());
        }
    }
}
