// The installed header and library, from C++.
#include <iostream>
#include <memory>
#include <vector>

#include <histkit/hist.h>

int main() {
    const std::vector<double> edges{0, 1, 2}, x{0.5, 1, 1.5};
    std::vector<double> counts(2);
    std::unique_ptr<hist_t, decltype(&hist_free)> h(hist_new(edges.data(), edges.size()),
                                                    hist_free);
    if (hist_fill(h.get(), x.data(), nullptr, x.size()) || hist_scale(h.get(), 2) ||
        hist_get_bins(h.get(), counts.data(), nullptr, counts.size(), 0)) {
        std::cerr << hist_last_error() << '\n';
        return 1;
    }
    std::cout << "histkit " << hist_version() << ": " << counts[0] << ' ' << counts[1] << '\n';
}
