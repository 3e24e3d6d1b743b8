/* What the CPU and the GPU share in looking up the content at a point. */
#ifndef HK_POINT_H
#define HK_POINT_H

#include "kernels/column.h"
#include "kernels/lookup/lookup.h"

/* The visible bins of an axis with edges, and the numbers that reach them. */
typedef struct hk_visible {
    hk_lookup_f64 lookup;
    double lowest, highest; /* both included; with clamping, the infinities */
    uint32_t nbins;
} hk_visible;

/* The nearest visible bin. */
HK_SHARED uint32_t hk_nearest_bin(const hk_visible *axis, double x) {
    uint32_t index = hk_index_f64(&axis->lookup, x);
    index = index < 1 ? 1 : index;
    return (index > axis->nbins ? axis->nbins : index) - 1;
}

/* NaN is always outside. */
HK_SHARED bool hk_is_outside(const hk_visible *axis, double x) {
    return !((x >= axis->lowest) & (x <= axis->highest));
}

/* Reads an integer category. False for a number that is not a whole int64_t. */
HK_SHARED bool hk_label_at(const hk_column *column, size_t row, int64_t *label) {
    const char *at = hk_element(column, row);
    if (column->type == HIST_I32 && (uintptr_t)at % sizeof(int32_t) == 0) {
        *label = *(const int32_t *)at;
        return true;
    }
    if (hk_is_integer(column->type)) {
        *label = hk_integer_at(column, row);
        return *label >= 0 || hk_plain_type(column->type) != HIST_U64;
    }
    double x = hk_read_double(at, column->type);
    bool whole = x == floor(x) && x >= -0x1p63 && x < 0x1p63;
    *label = whole ? (int64_t)x : 0;
    return whole;
}

#endif
