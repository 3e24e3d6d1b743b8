/* The cells, edges and labels of ROOT's histograms. */
#include "io/root/th1.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "io/root/key.h"
#include "src/axis/axis.h"

size_t hk_th1_extent(const hk_th1 *h, size_t axis) {
    return axis < hk_th1_ndim(h) ? (size_t)h->axes[axis].nbins + 2 : 1;
}

size_t hk_th1_stride(const hk_th1 *h, size_t axis) {
    return axis ? hk_th1_stride(h, axis - 1) * hk_th1_extent(h, axis - 1) : 1;
}

hist_status hk_th1_count_cells(hk_th1 *h) {
    double n = 1;
    for (size_t a = 0; a < hk_th1_ndim(h); a++)
        n *= (double)hk_th1_extent(h, a);
    if (n * (double)hk_root_type_size(h->object.class->element) > HK_LARGEST_OBJECT)
        return hk_fail(HIST_ERROR_VALUE, "its %.0f bins are past ROOT's limit of 1 GiB", n);
    h->n_cells = (int32_t)n;
    return HIST_OK;
}

hist_status hk_th1_check_axes(hk_th1 *h) {
    for (size_t a = 0; a < hk_th1_ndim(h); a++) {
        const hk_taxis *axis = &h->axes[a];
        if (axis->nbins < 1 || (axis->edges.n && axis->edges.n != (size_t)axis->nbins + 1))
            return hk_fail(HIST_ERROR_FORMAT, "axis %zu has %d bins and %zu edges", a, axis->nbins,
                           axis->edges.n);
    }
    if (hk_th1_count_cells(h))
        return hk_fail(HIST_ERROR_FORMAT, "%s", hist_last_error());
    return HIST_OK;
}

hist_status hk_th1_check(hk_th1 *h) {
    HK_TRY(hk_th1_check_axes(h));
    size_t squares = hk_th1_weights(h) + 1;
    for (size_t i = 0; i <= squares; i++)
        if (h->arrays[i].n != (size_t)h->n_cells && (i < squares || h->arrays[i].n))
            return hk_fail(HIST_ERROR_FORMAT, "its arrays do not have the %d bins of its axes",
                           h->n_cells);
    return HIST_OK;
}

hist_status hk_th1_keep_squares(hk_th1 *h) {
    hk_tarray *weights = &h->arrays[hk_th1_weights(h)], *squares = weights + 1;
    if (squares->n)
        return HIST_OK;
    HK_TRY(hk_root_set_zeros(squares, weights->n));
    for (size_t i = 0; i < weights->n; i++)
        squares->at[i] = fabs(weights->at[i]);
    return HIST_OK;
}

bool *hk_th1_filled(const hk_th1 *h, size_t axis) {
    size_t extent = hk_th1_extent(h, axis), stride = hk_th1_stride(h, axis);
    bool *filled = hk_alloc(extent, sizeof *filled);
    for (const hk_tarray *array = h->arrays; filled && array < h->arrays + HK_N_TARRAYS; array++)
        for (size_t cell = 0; cell < array->n;)
            for (size_t i = 0; i < extent; i++)
                for (size_t k = 0; k < stride; k++)
                    filled[i] |= array->at[cell++] != 0;
    return filled;
}

hist_status hk_th1_move_bins(hk_th1 *h, size_t axis, size_t nbins, const size_t *to) {
    size_t extent = hk_th1_extent(h, axis), stride = hk_th1_stride(h, axis);
    h->axes[axis].nbins = nbins < INT32_MAX ? (int32_t)nbins : INT32_MAX;
    HK_TRY(hk_th1_count_cells(h));
    for (hk_tarray *array = h->arrays; array < h->arrays + HK_N_TARRAYS; array++) {
        hk_tarray moved = {0};
        if (array->n)
            HK_TRY(hk_root_set_zeros(&moved, (size_t)h->n_cells));
        for (size_t cell = 0, start = 0; cell < array->n; start += (nbins + 2) * stride)
            for (size_t i = 0; i < extent; i++)
                for (size_t k = 0; k < stride; k++)
                    moved.at[start + to[i] * stride + k] += array->at[cell++];
        free(array->at);
        *array = moved;
    }
    return HIST_OK;
}

double hk_taxis_edge(const hk_taxis *axis, size_t i) {
    if (axis->edges.n)
        return axis->edges.at[i];
    return i == (size_t)axis->nbins ? axis->hi
                                    : axis->lo + (double)i * ((axis->hi - axis->lo) / axis->nbins);
}

const char **hk_taxis_labels(const hk_taxis *axis) {
    size_t nbins = (size_t)axis->nbins, n = axis->labels ? axis->labels->n : 0, n_texts = 0;
    const char **labels = hk_alloc(nbins + 2, sizeof *labels);
    if (!labels)
        return NULL;
    bool numbered = false; /* early releases of uproot gave them no bins */
    for (size_t i = 0; i < n; i++)
        numbered |= axis->labels->links[i].object && axis->labels->links[i].object->id;
    for (size_t i = n; i-- > 0;) {
        const hk_tobject *label = axis->labels->links[i].object;
        size_t bin = !label ? 0 : numbered ? label->id : i + 1;
        if (bin >= 1 && bin <= nbins)
            labels[bin] = hk_text(label->name);
    }
    /* ROOT removes a label by setting it to "". But if every other bin has a label, "" is taken for
     * one too. */
    for (size_t bin = 1; bin <= nbins; bin++)
        n_texts += labels[bin] && *labels[bin];
    for (size_t bin = 1; n_texts + 1 < nbins && bin <= nbins; bin++)
        labels[bin] = labels[bin] && *labels[bin] ? labels[bin] : NULL;
    return labels;
}

hist_status hk_taxis_add_label(hk_taxis *axis, size_t bin, const char *label) {
    if (!axis->labels)
        axis->labels = hk_root_new(HK_TCLASS(THashList));
    hk_tobject *added = hk_root_new_member(axis->labels, HK_TCLASS(TObjString), label);
    if (added)
        added->id = (uint32_t)bin;
    return added ? HIST_OK : HIST_ERROR_MEMORY;
}

/* ROOT has no member for the number of visible entries. So we keep it as a note in text that every
 * histogram has and ROOT does not show: the z axis's time format. hadd and Fill change the entries
 * but not the note, so the note also states the total, and is trusted only while that is right. */
static const char NOTE_START[] = "histkit: ";

static bool has_note(const hk_th1 *h) {
    return strncmp(hk_text(h->axes[2].time_format), NOTE_START, strlen(NOTE_START)) == 0;
}

static void write_note(char note[96], uint64_t n, double entries) {
    snprintf(note, 96, "%s%" PRIu64 " of %.17g entries are visible", NOTE_START, n, entries);
}

uint64_t hk_th1_visible_entries(const hk_th1 *h) {
    if (!has_note(h))
        return h->entries == 0 ? 0 : HIST_UNKNOWN;
    char note[96];
    uint64_t n = strtoull(h->axes[2].time_format + strlen(NOTE_START), NULL, 10);
    write_note(note, n, h->entries);
    return strcmp(note, h->axes[2].time_format) == 0 && (double)n <= h->entries ? n : HIST_UNKNOWN;
}

hist_status hk_th1_set_visible_entries(hk_th1 *h, uint64_t n) {
    char note[96] = "";
    if (h->axes[2].time_format && !has_note(h))
        return HIST_OK;
    if (n != HIST_UNKNOWN && h->entries != 0 && !h->axes[2].shows_time)
        write_note(note, n, h->entries);
    return hk_set_text(&h->axes[2].time_format, note);
}
