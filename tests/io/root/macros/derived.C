// An experiment's own class of histogram. ROOT writes one only if it is compiled: derived.C+
#include <TFile.h>
#include <TH1F.h>

class Monitored : public TH1F {
  public:
    using TH1F::TH1F;
    int fThreshold = 3;
    ClassDefOverride(Monitored, 1)
};

void derived() {
    TFile file("derived.root", "RECREATE");
    Monitored h("h", "", 2, 0, 2);
    h.Fill(1.5);
    h.Write();
}
