/* The window of digits that a histogram's exact cells need. */
#include <float.h>
#include <math.h>

#include "src/storage/exact.h"
#include "src/storage/fields.h"

static void cover(hk_exact_range *range, int sum, int lowest, long double bound) {
    if (bound == 0)
        return;
    if (range->bound[sum] == 0 || lowest < range->lowest[sum])
        range->lowest[sum] = lowest;
    range->bound[sum] += bound;
}

void hk_cover_terms(hk_exact_range *range, int sum, double least, double most, size_t n) {
    cover(range, sum, hk_split(least).first, (long double)most * n);
}

void hk_cover_weights(hk_exact_range *range, double least, double most, size_t n) {
    hk_cover_terms(range, 0, least, most, n);
    hk_cover_terms(range, 1, fmin(least * least, DBL_MAX), fmin(most * most, DBL_MAX), n);
}

void hk_cover_digits(hk_exact_range *range, int sum, int first, const int64_t *digits, int n) {
    int low = 0, high = n - 1;
    while (low < n && !digits[low])
        low++;
    if (low == n)
        return;
    while (!digits[high])
        high--;
    long double size = 0;
    for (int i = low; i <= high; i++)
        size = size * 0x1p-32L + fabsl((long double)digits[i]);
    cover(range, sum, first + low, ldexpl(size, 32 * (first + high) - 1074));
}

hist_status hk_exact_kind(const hk_exact_range *range, hk_cell_kind *kind) {
    *kind = HK_EXACT;
    kind->range = *range;
    for (int sum = 0; sum < 2; sum++) {
        if (range->bound[sum] == 0)
            continue;
        /* One bit for the sign, and one because the bound is itself rounded. */
        int top = (ilogbl(range->bound[sum]) + 1074 + 2) / 32;
        if (top >= HK_ALL_DIGITS)
            return hk_fail(HIST_ERROR_VALUE, "the exact sums are past the limit of 2^1227");
        kind->layout.first[sum] = (uint8_t)range->lowest[sum];
        kind->layout.n[sum] = (uint8_t)(top + 1 - range->lowest[sum]);
    }
    kind->bytes = (uint32_t)(hk_exact_words(kind->layout) * sizeof(uint32_t));
    return HIST_OK;
}

hist_status hk_widen(hk_storage *s, const hk_exact_range *more) {
    hk_exact_range range = s->kind.range;
    for (int sum = 0; sum < 2; sum++)
        cover(&range, sum, more->lowest[sum], more->bound[sum]);
    hk_cell_kind old = s->kind, wide;
    HK_TRY(hk_exact_kind(&range, &wide));
    if (wide.bytes == old.bytes) {
        s->kind = wide;
        return HIST_OK;
    }
    HK_TRY(hk_resize(&s->cells, s->capacity * s->block_cells, wide.bytes));
    s->kind = wide;
    /* In place and from the last cell back, so that none is overwritten before it has moved. */
    for (size_t i = hk_count_stored(s); i-- > 0;) {
        uint32_t cell[HK_LARGEST_CELL / sizeof(uint32_t)];
        memcpy(cell, s->cells + i * old.bytes, old.bytes);
        memset(s->cells + i * wide.bytes, 0, wide.bytes);
        if (!hk_is_zeros(cell, old.bytes))
            hk_add_exact_cells(&wide, s->cells + i * wide.bytes, &old, cell, 1, false);
    }
    return HIST_OK;
}

void hk_set_exact_range(hk_storage *s, const hk_exact_range *range) {
    s->kind.range = *range;
}

hk_exact_range hk_range_of_blocks(const hk_storage *s, const uint32_t *blocks, size_t n) {
    hk_exact_layout layout = s->kind.layout;
    hk_exact_range range = {0};
    for (size_t i = 0; i < n; i++) {
        const uint32_t *cell = hk_block_cells(s, blocks[i]);
        for (size_t c = 0; c < s->block_cells; c++, cell += hk_exact_words(layout))
            for (int sum = 0; sum < 2; sum++) {
                int64_t digits[HK_ALL_DIGITS];
                hk_signed_digits(cell, layout, sum, digits);
                hk_cover_digits(&range, sum, layout.first[sum], digits, layout.n[sum]);
            }
    }
    return range;
}

/* By key, since the bound's rounding must not show the order in which the blocks were made. */
hk_exact_range hk_range_in_use(const hk_storage *s) {
    return hk_range_of_blocks(s, hk_sorted_blocks(s), s->n_blocks);
}
