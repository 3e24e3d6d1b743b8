// The installed headers and library, from C++.
#include <iostream>

#include <histkit/hist.hpp>

int main() {
    histkit::Hist h({histkit::Axis::variable({0, 1, 2})});
    for (double x : {0.5, 1.0, 1.5})
        h.fill(x, 2);
    std::cout << "histkit " << hist_version() << ": " << h.values()[0] << ' ' << h.values()[1]
              << '\n';
}
