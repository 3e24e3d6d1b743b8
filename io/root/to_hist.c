/* Converting one of ROOT's histograms to ours. */
#include <math.h>

#include "io/root/th1.h"
#include "src/storage/dense.h"

/* An axis with no range and no entries yet is given that from 0 to 1. */
static hist_axis_t *with_edges(const hk_taxis *axis) {
    if (axis->edges.n)
        return hist_axis_variable(axis->edges.at, axis->edges.n);
    bool unset = axis->lo >= axis->hi;
    return hist_axis_regular((size_t)axis->nbins, unset ? 0 : axis->lo, unset ? 1 : axis->hi);
}

/* The number of labelled bins at the start of the axis, or 0 if any other bin has a label or
 * entries, which categories would lose. */
static size_t count_categories(const hk_taxis *axis, const char **labels, const bool *filled) {
    size_t n = 0;
    while (labels[n + 1])
        n++;
    for (size_t i = n + 1; i <= (size_t)axis->nbins + 1; i++)
        if (labels[i] || (filled && filled[i]))
            return 0;
    return (filled && filled[0]) || n > HIST_MAX_CATEGORIES ? 0 : n;
}

static hist_axis_t *with_labels(const hk_taxis *axis, const char **labels, const bool *filled) {
    size_t n = count_categories(axis, labels, filled);
    hist_axis_t *ours =
        n ? hist_axis_strings(labels + 1, n, axis->traits & HK_CAN_EXTEND ? HIST_GROW : 0) : NULL;
    if (ours || (n && hist_last_status() == HIST_ERROR_MEMORY))
        return ours;
    /* The labels cannot be categories, perhaps because one is repeated, so they only name bins. */
    bool any = false;
    for (size_t i = 1; i <= (size_t)axis->nbins; i++)
        any |= *(labels[i] = hk_text(labels[i])) != '\0';
    ours = with_edges(axis);
    if (!ours || !any || !hist_axis_set_bin_labels(ours, labels + 1, ours->nbins))
        return ours;
    hist_axis_free(ours);
    return NULL;
}

hist_axis_t *hk_taxis_to_axis(const hk_taxis *axis, size_t number, const bool *filled) {
    const char **labels = axis->labels ? hk_taxis_labels(axis) : NULL;
    hist_axis_t *ours = labels         ? with_labels(axis, labels, filled)
                        : axis->labels ? NULL
                                       : with_edges(axis);
    free(labels);
    char untitled[] = "Axis 0"; /* the title that the hist package gives an axis with none */
    untitled[5] = (char)('0' + number);
    const char *title = hk_text(axis->object.title);
    if (!ours || strcmp(title, untitled) == 0 || !hist_axis_set_label(ours, title))
        return ours;
    hist_axis_free(ours);
    return NULL;
}

static hist_axis_t *convert_axis(const hk_th1 *h, size_t a) {
    bool *filled = h->axes[a].labels ? hk_th1_filled(h, a) : NULL;
    hist_axis_t *axis =
        filled || !h->axes[a].labels ? hk_taxis_to_axis(&h->axes[a], a, filled) : NULL;
    free(filled);
    return axis;
}

static hist_status copy_bins(const hk_th1 *from, hist_t *h) {
    static const hk_member OF_PROFILE[] = {HK_SUMWD, HK_SUMWD2, HK_WEIGHTS, HK_SQUARED_WEIGHTS};
    static const hk_member OF_COUNTS[HK_N_TARRAYS] = {HK_COUNTS, HK_SUMW2};
    const hk_member *members = hk_is_profile(h) ? OF_PROFILE : OF_COUNTS;
    hk_dense dense = {.box = hk_box_of(h, HIST_FLOW)};
    size_t first = 0, n = hk_is_profile(h) ? 4 : 2;
    for (size_t a = 0; a < h->ndim; a++) {
        dense.stride[a] = hk_th1_stride(from, a);
        first += hk_has_categories(h->axes[a]) * dense.stride[a];
    }
    for (size_t i = 0; i < n; i++)
        HK_TRY(hk_make_room_for(h, &dense, members[i], from->arrays[i].at + first));
    for (size_t i = 0; i < n; i++)
        hk_write_dense(h, &dense, members[i], from->arrays[i].at + first);
    return HIST_OK;
}

static bool is_empty(const hk_th1 *h) {
    const hk_tarray *weights = &h->arrays[hk_th1_weights(h)];
    return hk_is_zeros(weights->at, weights->n * sizeof(double));
}

/* ROOT keeps the count in a double, which after scaling or projecting is only an estimate. */
static hist_status copy_entries(const hk_th1 *from, hist_t *h) {
    double n = from->entries;
    if (n == floor(n) && n >= 0 && n < 0x1p63 && (n > 0 || is_empty(from)))
        return hk_set_entries(h, hk_th1_visible_entries(from), (uint64_t)n);
    return hk_set_entries(h, HIST_UNKNOWN, HIST_UNKNOWN);
}

static hist_status copy_all(hk_root_form form, hist_t *h) {
    hk_th1 *from = form.was;
    form.had_squares = from->arrays[hk_th1_weights(from) + 1].n > 0;
    HK_TRY(hk_th1_keep_squares(from));
    form.hash = hk_th1_hash_bins(from);
    HK_TRY(copy_bins(from, h));
    HK_TRY(copy_entries(from, h));
    HK_TRY(hk_set_text(&h->title, hk_text(from->object.title)));
    return hk_root_keep_form(h, form);
}

hist_t *hk_th1_to_hist(hk_th1 *from, const char *key_name, hk_span streamers) {
    if (hk_th1_check(from) || hk_th1_empty_buffer(from))
        return NULL;
    hist_axis_t *axes[3] = {0};
    for (size_t a = 0; a < hk_th1_ndim(from) && (!a || axes[a - 1]); a++)
        axes[a] = convert_axis(from, a);
    hist_t *h = hk_adopt(axes, hk_th1_ndim(from), hk_th1_is_profile(from) ? HIST_PROFILE : 0);
    if (!h || !copy_all((hk_root_form){from, (char *)key_name, .streamers = streamers}, h))
        return h;
    hist_free(h);
    return NULL;
}
