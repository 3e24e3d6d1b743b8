// histkit for C++17: objects that own what the C API makes, and exceptions for its failures.
// get() gives the C object, for all that is not wrapped here; histkit::check throws on its errors.
#ifndef HISTKIT_HIST_HPP
#define HISTKIT_HIST_HPP

#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "histkit/hist.h"

namespace histkit {

class Error : public std::runtime_error {
  public:
    Error(hist_status status, const std::string &text) : runtime_error(text), status_(status) {}
    hist_status status() const noexcept { return status_; }

  private:
    hist_status status_;
};

inline void check(hist_status status) {
    if (status != HIST_OK)
        throw Error(status, hist_last_error());
}

template <typename T>
T *check(T *made) {
    if (!made)
        throw Error(hist_last_status(), hist_last_error());
    return made;
}

// Copies share one axis, which a histogram copies in turn.
class Axis {
  public:
    // Takes over what any hist_axis_* constructor returns.
    explicit Axis(hist_axis_t *made, const std::string &name = "")
        : axis_(check(made), hist_axis_free) {
        check(hist_axis_set_name(made, name.c_str()));
    }

    static Axis regular(size_t nbins, double lo, double hi, const std::string &name = "") {
        return Axis(hist_axis_regular(nbins, lo, hi), name);
    }
    static Axis variable(const std::vector<double> &edges, const std::string &name = "") {
        return Axis(hist_axis_variable(edges.data(), edges.size()), name);
    }
    // Categories, which start empty and grow.
    static Axis strings(const std::string &name = "") {
        return Axis(hist_axis_strings(nullptr, 0, HIST_GROW), name);
    }
    static Axis integers(const std::string &name = "") {
        return Axis(hist_axis_integers(nullptr, 0, HIST_GROW), name);
    }

    hist_axis_t *get() const noexcept { return axis_.get(); }

  private:
    std::shared_ptr<hist_axis_t> axis_;
};

// Any number, so that integers may stand in a list of coordinates.
struct Coordinate {
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    Coordinate(T number) : value(static_cast<double>(number)) {}
    double value;
};

// Copies are independent. One that was moved from throws until it is assigned to.
class Hist {
  public:
    // Takes over what any C function returns, as in Hist(hist_rebin(h.get(), 0, 2)).
    explicit Hist(hist_t *made)
        : h_(check(made)), width_(hist_ndim(made) + (hist_flags(made) & HIST_PROFILE ? 1 : 0)) {}
    // The flags are those of hist_new_nd.
    explicit Hist(const std::vector<Axis> &axes, unsigned flags = 0) : Hist(make(axes, flags)) {}
    Hist(std::initializer_list<Axis> axes, unsigned flags = 0) : Hist(make(axes, flags)) {}
    Hist(const Hist &other) : Hist(hist_copy(other.get())) {}
    Hist(Hist &&) noexcept = default;
    Hist &operator=(const Hist &other) { return *this = Hist(other); }
    Hist &operator=(Hist &&) noexcept = default;
    ~Hist() = default;

    static Hist load(const std::string &path, const std::string &name) {
        return Hist(hist_load(path.c_str(), name.c_str()));
    }
    // Creates the file or adds to it. The flags are those of hist_file_write.
    void save(const std::string &path, const std::string &name, unsigned flags = 0) const {
        std::unique_ptr<hist_file_t, decltype(&hist_file_free)> file(
            check(hist_file_open(path.c_str(), HIST_FILE_ADD)), hist_file_free);
        check(hist_file_write(file.get(), get(), name.c_str(), flags));
        check(hist_file_commit(file.get()));
    }

    // One entry, as by hist_push, so each thread needs its own histogram. Several coordinates, and
    // then a profile's value, go in braces.
    void fill(double x, double w = 1) { push(&x, 1, w); }
    void fill(std::initializer_list<Coordinate> coordinates, double w = 1) {
        double x[HIST_MAX_AXES + 1];
        for (size_t i = 0; i < coordinates.size() && i <= HIST_MAX_AXES; i++)
            x[i] = coordinates.begin()[i].value;
        push(x, coordinates.size(), w);
    }
    // What stands for a string category in fill(). It is added if need be.
    size_t bin_of(size_t axis, const std::string &category) {
        size_t bin = 0;
        check(hist_add_string(get(), axis, category.c_str(), &bin));
        return bin;
    }

    Hist &operator+=(const Hist &other) {
        check(hist_merge(get(), other.get()));
        return *this;
    }
    Hist &operator*=(double factor) {
        check(hist_scale(get(), factor));
        return *this;
    }

    // All bins, first axis slowest. Flags: HIST_FLOW.
    std::vector<double> values(unsigned flags = 0) const { return read(true, flags); }
    std::vector<double> variances(unsigned flags = 0) const { return read(false, flags); }

    hist_t *get() noexcept { return h_.get(); }
    const hist_t *get() const noexcept { return h_.get(); }

  private:
    struct Free {
        void operator()(hist_t *h) const noexcept { hist_free(h); }
    };

    static hist_t *make(const std::vector<Axis> &axes, unsigned flags) {
        std::vector<hist_axis_t *> plain;
        for (const Axis &axis : axes)
            plain.push_back(axis.get());
        return hist_new_nd(plain.data(), plain.size(), flags);
    }

    void push(const double *x, size_t n, double w) {
        if (n != width_)
            refuse(n);
        check(hist_push(get(), x, w));
    }

    [[noreturn]] void refuse(size_t n) const {
        throw Error(HIST_ERROR_VALUE, "fill takes " + std::to_string(width_) +
                                          " numbers in braces before the weight, not " +
                                          std::to_string(n));
    }

    std::vector<double> read(bool counts, unsigned flags) const {
        std::vector<double> bins(hist_size(get(), flags));
        check(hist_get_bins(get(), counts ? bins.data() : nullptr, counts ? nullptr : bins.data(),
                            bins.size(), flags));
        return bins;
    }

    std::unique_ptr<hist_t, Free> h_;
    size_t width_; // the numbers in one entry
};

} // namespace histkit

#endif
