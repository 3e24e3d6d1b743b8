/* The exact kind of cell. */
#include <math.h>

#include "src/storage/exact.h"

static uint32_t flags_of(const uint32_t *cell, int sum) {
    return *cell >> 2 * sum & (HK_PLUS_INFINITY | HK_MINUS_INFINITY);
}

void hk_signed_digits(const uint32_t *cell, hk_exact_layout layout, int sum, int64_t *digits) {
    const uint32_t *stored = cell + hk_exact_offset(layout, sum);
    int n = layout.n[sum];
    bool negative = n && stored[n - 1] >> 31;
    uint64_t carry = 1; /* the magnitude of a negative sum is its complement plus 1 */
    for (int i = 0; i < n; i++, carry >>= 32) {
        carry += ~stored[i];
        digits[i] = flags_of(cell, sum) ? 0 : negative ? -(int64_t)(uint32_t)carry : stored[i];
    }
}

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see that every digit read was written */
double hk_round_exact(const uint32_t *cell, hk_exact_layout layout, int sum) {
    static const double NOT_FINITE[] = {0, INFINITY, -INFINITY, NAN};
    int64_t digits[HK_ALL_DIGITS];
    hk_signed_digits(cell, layout, sum, digits);
    int top = layout.n[sum] - 1;
    while (top >= 0 && !digits[top])
        top--;
    if (top < 0)
        return NOT_FINITE[flags_of(cell, sum)];
    /* The leading 64 bits. The lowest is set if any later bit is, so the conversion rounds
     * correctly. */
    uint64_t second = top > 0 ? (uint64_t)llabs(digits[top - 1]) : 0;
    uint64_t third = top > 1 ? (uint64_t)llabs(digits[top - 2]) : 0;
    uint64_t bits = (uint64_t)llabs(digits[top]) << 32 | second;
    int shift = __builtin_clzll(bits);
    bits = bits << shift | third << shift >> 32 | ((uint32_t)(third << shift) != 0);
    for (int i = 0; i < top - 2; i++)
        bits |= digits[i] != 0;
    double size = ldexp((double)bits, 32 * (layout.first[sum] + top - 1) - 1074 - shift);
    return digits[top] < 0 ? -size : size;
}
/* NOLINTEND(clang-analyzer-core.*) */

void hk_add_exact_cells(const hk_cell_kind *kind, void *to, const hk_cell_kind *from_kind,
                        const void *cells, size_t n, bool subtract) {
    hk_exact_layout layout = kind->layout, theirs = from_kind->layout;
    for (size_t i = 0; i < n; i++) {
        uint32_t *cell = (uint32_t *)to + i * hk_exact_words(layout);
        const uint32_t *from = (const uint32_t *)cells + i * hk_exact_words(theirs);
        uint32_t flags = *from, of_w = flags_of(from, 0);
        for (int sum = 0; sum < 2; sum++) {
            int64_t digits[HK_ALL_DIGITS];
            hk_signed_digits(from, theirs, sum, digits);
            for (int d = 0; subtract && sum == 0 && d < theirs.n[sum]; d++)
                digits[d] = -digits[d];
            hk_add_digits(cell, layout, sum, theirs.first[sum], digits, theirs.n[sum]);
        }
        *cell |= subtract ? (flags ^ of_w) | of_w >> 1 | (of_w & 1) << 1 : flags;
    }
}

static void add(const hk_cell_kind *kind, void *to, size_t step, const void *cells, size_t n) {
    for (size_t i = 0; i < n; i++)
        hk_add_exact_cells(kind, (char *)to + i * step * kind->bytes, kind,
                           (const char *)cells + i * kind->bytes, 1, false);
}

static void read(const hk_cell_kind *kind, const void *cells, size_t n, hk_member member,
                 double *numbers, size_t stride) {
    for (size_t i = 0; i < n; i++)
        numbers[i * stride] = hk_round_exact(
            (const uint32_t *)cells + i * hk_exact_words(kind->layout), kind->layout, (int)member);
}

static void write(const hk_cell_kind *kind, void *cells, size_t n, hk_member member,
                  const double *numbers, size_t stride) {
    hk_exact_layout layout = kind->layout;
    int sum = (int)member;
    for (size_t i = 0; i < n; i++) {
        uint32_t *cell = (uint32_t *)cells + i * hk_exact_words(layout);
        *cell ^= flags_of(cell, sum) << 2 * sum;
        memset(cell + hk_exact_offset(layout, sum), 0, layout.n[sum] * sizeof *cell);
        hk_add_term(cell, layout, sum, numbers[i * stride]);
    }
}

static const hk_cell_methods METHODS = {add, read, write};
const hk_cell_kind HK_EXACT = {.methods = &METHODS, .bytes = sizeof(uint32_t)};
