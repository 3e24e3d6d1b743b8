/* Entries that were written while they still waited in a histogram's buffer. */
#include <math.h>

#include "io/root/th1.h"

enum { USUAL_CAPACITY = 1000 }; /* entries, after which ROOT chooses a range */

static size_t numbers_per_entry(const hk_th1 *h) {
    return 1 + hk_th1_ndim(h) + hk_th1_is_profile(h);
}

bool hk_th1_lacks_range(const hk_th1 *h) {
    for (size_t a = 0; a < hk_th1_ndim(h); a++)
        if (h->axes[a].lo >= h->axes[a].hi)
            return true;
    return false;
}

/* ROOT negates the buffer's count once its entries are also in the bins. */
size_t hk_th1_waiting(const hk_th1 *h) {
    if (!h->buffer.n || !(h->buffer.at[0] > 0))
        return 0;
    size_t most = (h->buffer.n - 1) / numbers_per_entry(h);
    return h->buffer.at[0] < (double)most ? (size_t)h->buffer.at[0] : most;
}

static size_t find_index(const hk_taxis *axis, double x) {
    size_t lo = 0, hi = (size_t)axis->nbins + 1;
    while (lo < hi) {
        size_t middle = (lo + hi) / 2;
        if (x < hk_taxis_edge(axis, middle))
            hi = middle;
        else
            lo = middle + 1;
    }
    return lo;
}

/* Adds as ROOT's Fill does: floats round at each step, and integers drop each weight's fraction and
 * stop at their limit. */
static double added_as(hk_ttype type, double count, double w) {
    if (hk_root_is_real(type))
        return type == HK_T_FLOAT ? (float)count + (float)w : count + w;
    double limit = ldexp(1, 8 * (int)hk_root_type_size(type) - 1) - 1;
    return fmax(-limit, fmin(count + trunc(w), limit));
}

static void add_to_stats(hk_th1 *h, double w, const double *x) {
    h->stats.w += w;
    h->stats.w2 += w * w;
    for (size_t a = 0; a + 1 < numbers_per_entry(h); a++) {
        h->stats.wx[a] += w * x[a];
        h->stats.wx2[a] += w * x[a] * x[a];
        for (size_t b = a + 1; b < hk_th1_ndim(h); b++)
            h->stats.wxy[a + b - 1] += w * x[a] * x[b];
    }
}

static hist_status no_edges_yet(void) {
    return hk_fail(HIST_ERROR_VALUE, "its entries are still buffered, and ROOT has yet to choose "
                                     "its edges: call BufferEmpty(1) before writing it");
}

static hist_status fill(hk_th1 *h, double w, const double *x) {
    size_t cell = 0, ndim = hk_th1_ndim(h), weights = hk_th1_weights(h);
    bool visible = true;
    for (size_t a = 0; a < ndim; a++) {
        size_t index = find_index(&h->axes[a], x[a]);
        bool inside = index >= 1 && index <= (size_t)h->axes[a].nbins;
        if (!inside && h->axes[a].traits & HK_CAN_EXTEND && !h->axes[a].labels)
            return no_edges_yet();
        visible &= inside;
        cell += index * hk_th1_stride(h, a);
    }
    if (hk_th1_is_profile(h)) {
        double y = x[ndim];
        if (h->lowest_value != h->highest_value && !(y >= h->lowest_value && y <= h->highest_value))
            return HIST_OK;
        h->arrays[HK_CONTENTS].at[cell] += w * y;
        h->arrays[HK_SQUARES].at[cell] += w * y * y;
    }
    if (w != 1 && !(h->object.bits & HK_IS_NOT_WEIGHTED))
        HK_TRY(hk_th1_keep_squares(h));
    double *sum = &h->arrays[weights].at[cell];
    *sum = added_as(h->object.class->element, *sum, w);
    if (h->arrays[weights + 1].n)
        h->arrays[weights + 1].at[cell] += w * w;
    h->entries++;
    if (visible || h->stats_flow == HK_STATS_WITH_FLOW)
        add_to_stats(h, w, x);
    return HIST_OK;
}

hist_status hk_th1_empty_buffer(hk_th1 *h) {
    size_t n = hk_th1_waiting(h), each = numbers_per_entry(h);
    if (hk_th1_lacks_range(h))
        return n ? no_edges_yet() : HIST_OK;
    for (size_t i = 0; i < n; i++)
        HK_TRY(fill(h, h->buffer.at[1 + i * each], &h->buffer.at[2 + i * each]));
    hk_root_clear_array(&h->buffer);
    h->buffer_size = 0;
    return HIST_OK;
}

hist_status hk_th1_join_buffers(hk_th1 *into, const hk_th1 *from) {
    size_t each = numbers_per_entry(into), ours = hk_th1_waiting(into),
           theirs = hk_th1_waiting(from);
    size_t size = 1 + (ours + theirs) * each;
    if (!theirs)
        return HIST_OK;
    if (size > into->buffer.n) {
        HK_TRY(hk_resize(&into->buffer.at, size, sizeof(double)));
        into->buffer.n = size;
        into->buffer_size = (int32_t)size;
    }
    memcpy(into->buffer.at + 1 + ours * each, from->buffer.at + 1, theirs * each * sizeof(double));
    into->buffer.at[0] = (double)(ours + theirs);
    return HIST_OK;
}

/* Round limits that hold every finite coordinate. Returns false if there are no such limits. */
static bool choose_range(hk_th1 *h, size_t axis) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0, n = hk_th1_waiting(h); i < n; i++) {
        double x = h->buffer.at[2 + i * numbers_per_entry(h) + axis];
        least = isfinite(x) ? fmin(least, x) : least;
        most = isfinite(x) ? fmax(most, x) : most;
    }
    double step = pow(10, floor(log10(most > least ? (most - least) / 3 : fmax(fabs(most), 1))));
    double lo = fmin(floor(least / step) * step, least), hi = (floor(most / step) + 1) * step;
    if (!isfinite(hi - lo))
        return false;
    h->axes[axis].lo = lo;
    h->axes[axis].hi = hi > most ? hi : hi + step;
    return true;
}

hist_status hk_th1_empty_if_full(hk_th1 *h) {
    if (!hk_th1_lacks_range(h) || hk_th1_waiting(h) <= USUAL_CAPACITY)
        return HIST_OK;
    for (size_t a = 0; a < hk_th1_ndim(h); a++)
        if (h->axes[a].lo >= h->axes[a].hi && !choose_range(h, a))
            return HIST_OK;
    return hk_th1_empty_buffer(h);
}
