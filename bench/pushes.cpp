// Nanoseconds for one entry of an event loop, for pushes.py. ROOT's are there with -DWITH_ROOT.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <random>

#include <histkit/hist.hpp>
#ifdef WITH_ROOT
#include <TH2D.h>
#include <TProfile.h>
#endif

using histkit::Axis, histkit::Hist;

constexpr size_t N = 1 << 18; // too many for the branch predictor to learn
constexpr int ROUNDS = 15;

struct Event {
    double x, y, w;
    unsigned label;
};

struct Loop {
    std::string name;
    std::function<void()> run;
    std::function<double()> total; // of the weights so far
    double best = 1e9;
};

static std::vector<Event> events;
static std::vector<std::string> names;
static std::vector<Loop> loops;

template <typename Fill>
static void ours(const char *name, Hist empty, Fill fill) {
    auto h = std::make_shared<Hist>(empty);
    auto run = [=] {
        for (const Event &e : events)
            fill(*h, e);
    };
    auto total = [=] {
        Hist sums = hist_flags(h->get()) & HIST_PROFILE ? Hist(hist_weights(h->get())) : *h;
        double sum = 0;
        for (double count : sums.values(HIST_FLOW))
            sum += count;
        return sum;
    };
    loops.push_back({std::string(name) + "|histkit", run, total});
}

static Axis strings() {
    std::vector<const char *> pointers;
    for (const std::string &name : names)
        pointers.push_back(name.c_str());
    return Axis(hist_axis_strings(pointers.data(), pointers.size(), HIST_GROW));
}

static void add_ours() {
    const Axis x = Axis::regular(100, -3, 3);
    using E = const Event &;
    ours("One axis", Hist({x}), [](Hist &h, E e) { h.fill(e.x, e.w); });
    ours("Two axes", Hist({x, x}), [](Hist &h, E e) { h.fill({e.x, e.y}, e.w); });
    ours("Two axes, with a bin for each label",
         Hist({Axis::regular(names.size(), 0, names.size()), x}), [](Hist &h, E e) {
             h.fill({e.label + 0.5, e.x}, e.w);
         });
    ours("A label", Hist({strings()}), [](Hist &h, E e) { h.fill(e.label, e.w); });
    auto labelled = [](Hist &h, E e) { h.fill({e.label, e.x}, e.w); };
    ours("A label and x", Hist({strings(), x}), labelled);
    ours("An integer category and x", Hist({Axis::integers(), x}), labelled);
    ours("A profile", Hist({x}, HIST_PROFILE), [](Hist &h, E e) { h.fill({e.x, e.y}, e.w); });
    ours("Exact", Hist({x}, HIST_EXACT), [](Hist &h, E e) { h.fill(e.x, e.w); });
}

#ifdef WITH_ROOT
template <typename H, typename Fill>
static void roots(const char *name, H *h, Fill fill) {
    h->Sumw2();
    auto run = [=] {
        for (const Event &e : events)
            fill(*h, e);
    };
    loops.push_back({std::string(name) + "|ROOT", run, nullptr});
}

template <typename H>
static H *with_labels(H *h) {
    for (size_t i = 0; i < names.size(); i++)
        h->GetXaxis()->SetBinLabel(i + 1, names[i].c_str());
    return h;
}

static void add_roots() {
    TH1::AddDirectory(false);
    const int n = names.size();
    using E = const Event &;
    roots("One axis", new TH1D("", "", 100, -3, 3), [](TH1D &h, E e) { h.Fill(e.x, e.w); });
    roots("Two axes", new TH2D("", "", 100, -3, 3, 100, -3, 3),
          [](TH2D &h, E e) { h.Fill(e.x, e.y, e.w); });
    // ROOT is given the label's bin too, which is quicker than its name.
    roots("A label", with_labels(new TH1D("", "", n, 0, n)),
          [](TH1D &h, E e) { h.Fill(e.label, e.w); });
    auto labelled = [](TH2D &h, E e) { h.Fill(e.label, e.x, e.w); };
    roots("A label and x", with_labels(new TH2D("", "", n, 0, n, 100, -3, 3)), labelled);
    roots("An integer category and x", new TH2D("", "", n, 0, n, 100, -3, 3), labelled);
    roots("A profile", new TProfile("", "", 100, -3, 3),
          [](TProfile &h, E e) { h.Fill(e.x, e.y, e.w); });
}
#else
static void add_roots() {}
#endif

int main(int, char **argv) {
    for (int i = 0; i < std::atoi(argv[1]); i++)
        names.push_back("sample " + std::to_string(i));
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    double sum = 0;
    for (size_t i = 0; i < N; i++) {
        events.push_back({normal(random), normal(random), std::exp(normal(random)),
                          unsigned(random() % names.size())});
        sum += events.back().w * ROUNDS;
    }
    add_ours();
    add_roots();
    for (int round = 0; round < ROUNDS; round++)
        for (Loop &loop : loops) {
            std::clock_t start = std::clock();
            loop.run();
            loop.best = std::min(loop.best, 1e9 * (std::clock() - start) / CLOCKS_PER_SEC / N);
        }
    for (const Loop &loop : loops) {
        if (loop.total && std::abs(loop.total() / sum - 1) > 1e-9)
            return std::fprintf(stderr, "wrong result for %s\n", loop.name.c_str());
        std::printf("%s|%g\n", loop.name.c_str(), loop.best);
    }
}
