// An RDataFrame action that fills a histkit histogram on several threads.
//
//   c++ rdataframe.cpp $(root-config --cflags --libs) $(pkg-config --cflags --libs histkit)
//   ./a.out jets.h5
#include <cmath>
#include <iostream>

#include <ROOT/RDataFrame.hxx>
#include <histkit/hist.hpp>

// Takes a column for each coordinate, and then one of weights.
class FillHistkit : public ROOT::Detail::RDF::RActionImpl<FillHistkit> {
  public:
    using Result_t = histkit::Hist;

    // The model is empty. Each slot fills its own copy, so no entry takes a lock.
    FillHistkit(const histkit::Hist &model, unsigned slots)
        : total_(std::make_shared<histkit::Hist>(model)), parts_(slots, model) {}

    void Exec(unsigned slot, size_t label, double x, double weight) {
        parts_[slot].fill({label, x}, weight);
    }

    void Finalize() {
        for (const histkit::Hist &part : parts_)
            *total_ += part;
    }

    std::shared_ptr<histkit::Hist> GetResultPtr() const { return total_; }
    void Initialize() {}
    void InitTask(TTreeReader *, unsigned) {}
    std::string GetActionName() const { return "FillHistkit"; }

  private:
    std::shared_ptr<histkit::Hist> total_;
    std::vector<histkit::Hist> parts_;
};

// Stands in for a random number between 0 and 1, and depends only on the entry.
static double spread(ULong64_t entry, double step) {
    return std::fmod((entry + 0.5) * step, 1);
}

int main(int argc, char **argv) try {
    ROOT::EnableImplicitMT(4);

    // Exact sums come out the same however the events are shared among the threads.
    histkit::Hist model(
        {histkit::Axis::strings("region"), histkit::Axis::regular(20, 0, 200, "pt")}, HIST_EXACT);
    const size_t barrel = model.bin_of(0, "barrel"), endcap = model.bin_of(0, "endcap");

    auto region = [=](ULong64_t i) { return spread(i, std::sqrt(2)) < 0.7 ? barrel : endcap; };
    auto pt = [](ULong64_t i) { return -40 * std::log(spread(i, std::sqrt(3))); };
    auto weight = [](ULong64_t i) { return 0.5 + spread(i, std::sqrt(5)); };
    auto events = ROOT::RDataFrame(1000000)
                      .Define("region", region, {"rdfentry_"})
                      .Define("pt", pt, {"rdfentry_"})
                      .Define("weight", weight, {"rdfentry_"});

    auto h = events.Book<size_t, double, double>(FillHistkit(model, events.GetNSlots()),
                                                 {"region", "pt", "weight"});
    h->save(argc > 1 ? argv[1] : "jets.h5", "pt", HIST_OVERWRITE);
    std::cout << "Filled on " << events.GetNSlots() << " threads\n";
} catch (const histkit::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
