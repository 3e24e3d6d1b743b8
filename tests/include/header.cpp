// The C++ header. It exits with 0 if all is well.
#include <cassert>
#include <utility>

#include <histkit/hist.hpp>

using histkit::Axis, histkit::Hist;
using Bins = std::vector<double>;

template <typename Call>
static bool throws(hist_status status, const std::string &text, Call call) {
    try {
        call();
    } catch (const histkit::Error &error) {
        return error.status() == status && std::string(error.what()).find(text) != text.npos;
    }
    return false;
}

static void filling() {
    Hist line({Axis::regular(2, 0, 2)});
    line.fill(0.5);
    line.fill(1, 3);
    line.fill({-1.0f}, 2);
    assert(line.values() == (Bins{1, 3}) && line.variances(HIST_FLOW) == (Bins{4, 1, 9, 0}));

    Hist profile({Axis::strings("sample"), Axis::integers(), Axis::variable({0, 1})}, HIST_PROFILE);
    const int jets = 4;
    profile.fill({profile.bin_of(0, "a"), jets, 0.5, 10});
    profile.fill({profile.bin_of(0, "b"), jets, 0.5, 7});
    profile.fill({profile.bin_of(0, "a"), jets, 0.5, 40}, 2);
    assert(profile.values() == (Bins{30, 7}));
    assert(throws(HIST_ERROR_VALUE, "takes 4 numbers", [&] { profile.fill(0, 1); }));
    assert(throws(HIST_ERROR_VALUE, "not 10", [&] { line.fill({0, 1, 2, 3, 4, 5, 6, 7, 8, 9}); }));
    assert(throws(HIST_ERROR_VALUE, "no bin 2", [&] { profile.fill({2, 0, 0, 0}); }));
}

static void ownership() {
    Hist a({Axis(hist_axis_log(2, 1, 100))});
    a.fill(20);
    Hist b = a, c = std::move(a);
    (b += c) *= 2;
    assert(b.values() == (Bins{0, 4}) && c.values() == (Bins{0, 1}));
    assert(throws(HIST_ERROR_VALUE, "NULL", [&] { a.fill(1); }));
    a = b;
    assert(Hist(hist_rebin(a.get(), 0, 2)).values() == Bins{4});
}

static void failures() {
    Hist h({Axis::regular(1, 0, 1)});
    assert(throws(HIST_ERROR_VALUE, "", [] { Axis::regular(0, 0, 1); }));
    assert(throws(HIST_ERROR_MISMATCH, "", [&] { h += Hist({Axis::regular(2, 0, 1)}); }));
    assert(throws(HIST_ERROR_NO_FILE, "absent.h5", [] { Hist::load("absent.h5", "h"); }));
    h.save("h.h5", "h");
    h.fill(0, 5);
    assert(throws(HIST_ERROR_EXISTS, "", [&] { h.save("h.h5", "h"); }));
    h.save("h.h5", "h", HIST_OVERWRITE);
    assert(Hist::load("h.h5", "h").values() == Bins{5});
}

int main() {
    filling();
    ownership();
    failures();
}
