/* Regular and logarithmic edges. Jobs on different machines must get the same bits, or their
 * histograms would not merge. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/axis/axis.h"

__extension__ typedef __int128 wide;

/* Leaves room in 127 bits for a factor of HIST_MAX_BINS and one doubling. */
#define LARGEST_TERM ((wide)1 << 96)
#define EXACT_IN_DOUBLE ((wide)1 << 53)

typedef struct decimal {
    wide digits;
    int exponent; /* of ten */
} decimal;

/* Whether x has at most 15 significant digits, the most that always survive typing. */
static bool as_decimal(double x, decimal *out) {
    char text[40];
    snprintf(text, sizeof text, "%.14e", x);
    if (strtod(text, NULL) != x)
        return false;
    int64_t digits = 0;
    const char *c = text;
    for (; *c != 'e'; c++)
        if (isdigit((unsigned char)*c))
            digits = digits * 10 + (*c - '0');
    int exponent = (int)strtol(c + 1, NULL, 10) - 14;
    for (; digits && digits % 10 == 0; digits /= 10)
        exponent++;
    *out = (decimal){x < 0 ? -digits : digits, digits ? exponent : 0};
    return true;
}

static wide magnitude(wide x) {
    return x < 0 ? -x : x;
}

/* Multiplies x by base^power, unless it would grow too large. */
static bool multiply(wide *x, int base, int power) {
    for (; power > 0; power--) {
        *x *= base;
        if (magnitude(*x) >= LARGEST_TERM)
            return false;
    }
    return true;
}

/* The double nearest to top / bottom, for a positive bottom. */
static double quotient(wide top, wide bottom) {
    wide rest = magnitude(top);
    if (rest == 0 || (rest <= EXACT_IN_DOUBLE && bottom <= EXACT_IN_DOUBLE))
        return (double)(int64_t)top / (double)(rest ? (int64_t)bottom : 1);
    int exponent = 0;
    for (; rest >= 2 * bottom; exponent++)
        bottom *= 2;
    uint64_t bits = 0;
    for (; bits < UINT64_C(1) << 62; exponent--, rest *= 2) {
        bits = 2 * bits + (rest >= bottom);
        if (rest >= bottom)
            rest -= bottom;
    }
    /* The lowest bit remembers a remainder, so that the conversion rounds ties correctly. */
    double result = ldexp((double)(bits | (rest != 0)), exponent + 1);
    return top < 0 ? -result : result;
}

static bool write_decimal_edges(double *edges, size_t n, double lo, double hi) {
    decimal a, b;
    if (!as_decimal(lo, &a) || !as_decimal(hi, &b))
        return false;
    int ten = !b.digits || (a.digits && a.exponent < b.exponent) ? a.exponent : b.exponent;
    /* Of 10^ten, the fives go into the fraction and the twos into the exponent. */
    wide unit = 1;
    if (!multiply(&a.digits, 10, a.exponent - ten) || !multiply(&b.digits, 10, b.exponent - ten) ||
        !multiply(&a.digits, 5, ten) || !multiply(&b.digits, 5, ten) || !multiply(&unit, 5, -ten))
        return false;
    double twos = ldexp(1, ten);
    for (size_t i = 0; i <= n; i++)
        edges[i] = twos * quotient(a.digits * (wide)(n - i) + b.digits * (wide)i, unit * (wide)n);
    return true;
}

static void write_binary_edges(double *edges, size_t n, double lo, double hi) {
    /* Scaling by a power of two changes no digit, and keeps i * (hi - lo) finite. */
    double scale = isfinite((hi - lo) * (double)n) ? 1 : 0x1p-30;
    for (size_t i = 1; i < n; i++)
        edges[i] = (lo * scale + (double)i * (hi * scale - lo * scale) / (double)n) / scale;
}

static hist_axis_t *axis_between(size_t nbins, double lo, double hi) {
    if (nbins == 0) {
        hk_record(HIST_ERROR_VALUE, "an axis needs at least 1 bin");
        return NULL;
    }
    if (!isfinite(lo) || !isfinite(hi) || lo >= hi) {
        hk_record(HIST_ERROR_VALUE, "an axis needs finite limits with lo below hi, not %s and %s",
                  hk_digits(lo).text, hk_digits(hi).text);
        return NULL;
    }
    hist_axis_t *axis = hk_axis_alloc(nbins);
    if (axis) {
        axis->edges[0] = lo;
        axis->edges[nbins] = hi;
    }
    return axis;
}

hist_axis_t *hist_axis_regular(size_t nbins, double lo, double hi) {
    hist_axis_t *axis = axis_between(nbins, lo, hi);
    if (!axis)
        return NULL;
    if (!write_decimal_edges(axis->edges, nbins, lo, hi))
        write_binary_edges(axis->edges, nbins, lo, hi);
    return hk_axis_checked(axis);
}

hist_axis_t *hist_axis_log(size_t nbins, double lo, double hi) {
    if (lo <= 0) {
        hk_record(HIST_ERROR_VALUE, "a logarithmic axis must start above 0, not at %s",
                  hk_digits(lo).text);
        return NULL;
    }
    hist_axis_t *axis = axis_between(nbins, lo, hi);
    if (!axis)
        return NULL;
    /* Rounding hides how math libraries differ, and puts whole decades exactly on edges. */
    long double start = logl(lo), step = (logl(hi) - start) / nbins;
    for (size_t i = 1; i < nbins; i++) {
        char text[40];
        snprintf(text, sizeof text, "%.13Le", expl(start + i * step));
        axis->edges[i] = strtod(text, NULL);
    }
    return hk_axis_checked(axis);
}
