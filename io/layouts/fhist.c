/* FHist.jl's layout, with our extras beside it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/layouts/layout.h"

/* "edges_1" for axis 0. Use it in place, or keep it while its text is in use. */
typedef struct key {
    char text[24];
} key;

static key key_of(const char *stem, size_t axis) {
    _Static_assert(HIST_MAX_AXES < 10, "an axis's number is one digit");
    key k = {""};
    char *end = stpcpy(k.text, stem);
    end[0] = '_';
    end[1] = (char)('1' + axis);
    return k;
}

static hk_block visible_block(const hist_t *h) {
    hk_block block = {.reversed = true};
    for (size_t a = 0; a < h->ndim; a++) {
        block.first[a] = hk_axis_flow(h->axes[a]);
        block.count[a] = h->axes[a]->nbins;
    }
    return block;
}

static size_t count_flow_cells(const hist_t *h) {
    size_t visible = 1;
    for (size_t a = 0; a < h->ndim; a++)
        visible *= h->axes[a]->nbins;
    return h->n_cells - visible;
}

/* An attribute is several times faster to read than a dataset, but has to be small. */
static bool flow_is_attribute(size_t n_flow) {
    return n_flow * sizeof(hk_cell) <= HK_HEADER_BYTES;
}

/* Copies the flow cells, in storage order, into h if `inward` and out of it otherwise. */
static void copy_flow(const hist_t *h, hk_cell *flow, bool inward) {
    size_t index[HIST_MAX_AXES] = {0};
    for (size_t i = 0; i < h->n_cells; i++, hk_next_index(h, index)) {
        if (hk_is_visible(h, index))
            continue;
        if (inward)
            h->cells[i] = *flow++;
        else
            *flow++ = h->cells[i];
    }
}

/* ---- Writing ---- */

static hist_status write_flow(hid_t group, const hist_t *h) {
    hsize_t shape[] = {count_flow_cells(h), 2};
    if (shape[0] == 0)
        return HIST_OK;
    hk_cell *flow = hk_alloc(shape[0], sizeof *flow);
    if (!flow)
        return HIST_ERROR_MEMORY;
    copy_flow(h, flow, false);
    hist_status status = (flow_is_attribute(shape[0]) ? hk_write_attribute : hk_write_dataset)(
        group, "flow", H5T_NATIVE_DOUBLE, 2, shape, flow);
    free(flow);
    return status;
}

static hist_status write_axis(hid_t group, const hist_axis_t *axis, size_t a) {
    HK_TRY(hk_write_edges(group, key_of("edges", a).text, axis));
    HK_TRY(hk_write_text(group, key_of("name", a).text, axis->name));
    HK_TRY(hk_write_text(group, key_of("label", a).text, axis->label));
    if (axis->kind == HIST_AXIS_EDGES)
        return HIST_OK;
    HK_TRY(hk_write_categories(group, key_of("categories", a).text, axis));
    return hk_write_flag(group, key_of("growth", a).text, axis->flags & HIST_GROW);
}

hist_status hk_write_fhist(hid_t group, const hist_t *h) {
    uint8_t clamp = (h->flags & HIST_CLAMP) != 0;
    HK_TRY(hk_write_text(group, "_h5hist_version", "1.0.0"));
    HK_TRY(hk_write_text(group, "_producer", "histkit " HIST_VERSION));
    HK_TRY(hk_write_attribute(group, "overflow", H5T_STD_B8LE, 0, NULL, &clamp));
    HK_TRY(hk_write_count(group, "nentries", h->nentries));
    HK_TRY(hk_write_count(group, "histkit_format", HK_FORMAT));
    HK_TRY(hk_write_count(group, "nfills", h->nfills));
    HK_TRY(hk_write_text(group, "title", h->title));
    HK_TRY(write_flow(group, h));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(write_axis(group, h->axes[a], a));
    hk_block block = visible_block(h);
    HK_TRY(hk_write_block(group, "weights", h, &block, HK_COUNTS));
    return hk_write_block(group, "sumw2", h, &block, HK_SUMW2);
}

/* ---- Reading ---- */

/* Sets *ours if the group has our extras. */
static hist_status check_version(hk_object group, bool *ours) {
    uint64_t format = 0;
    HK_TRY(hk_read_count(group, "histkit_format", &format));
    *ours = format > 0;
    if (format > HK_FORMAT)
        return hk_fail(HIST_ERROR_FORMAT, "format %" PRIu64 " needs a later histkit than %s",
                       format, HIST_VERSION);
    char *version = NULL;
    hist_status status = *ours ? HIST_OK : hk_read_text(group, "_h5hist_version", &version);
    if (version && strtol(version, NULL, 10) != 1)
        status = hk_fail(HIST_ERROR_FORMAT, "FHist's format %.40s is not known, only 1", version);
    free(version);
    return status;
}

static hist_status check_extent(hk_object group, const hk_array *weights) {
    if (weights->rank < 1 || weights->rank > HIST_MAX_AXES)
        return hk_fail(HIST_ERROR_FORMAT, "weights has %d dimensions, not 1 to %d", weights->rank,
                       HIST_MAX_AXES);
    if (weights->n > HIST_MAX_BINS)
        return hk_fail(HIST_ERROR_FORMAT, "weights has %zu bins, past the limit of %d", weights->n,
                       HIST_MAX_BINS);
    bool more;
    key next = key_of("edges", (size_t)weights->rank);
    HK_TRY(hk_has_link(group, next.text, &more));
    if (more)
        return hk_fail(HIST_ERROR_FORMAT, "there is %s, but weights has no dimension for it",
                       next.text);
    return HIST_OK;
}

static hist_status read_bins_of_axis(hk_object group, const hk_array *weights, size_t a, bool ours,
                                     hist_axis_t **axis) {
    bool categories = false, growth = false;
    if (ours)
        HK_TRY(hk_has_link(group, key_of("categories", a).text, &categories));
    key name = key_of(categories ? "categories" : "edges", a);
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, name.text, &array));
    size_t nbins = weights->shape[(size_t)weights->rank - 1 - a];
    if (array.n != nbins + !categories)
        return hk_fail(HIST_ERROR_FORMAT, "%s has %zu elements, but weights has %zu bins there%s",
                       name.text, array.n, nbins,
                       weights->rank > 1 ? " (its shape lists the axes in reverse: ny, nx)" : "");
    if (!categories)
        return hk_read_edges(&array, axis);
    HK_TRY(hk_read_flag(group, key_of("growth", a).text, &growth));
    hist_axis_kind kind = array.kind == H5T_STRING ? HIST_AXIS_STRINGS : HIST_AXIS_INTEGERS;
    return hk_read_categories(&array, kind, growth, axis);
}

static hist_status read_axis(hk_object group, const hk_array *weights, size_t a, bool ours,
                             hist_axis_t **axis) {
    HK_TRY(read_bins_of_axis(group, weights, a, ours, axis));
    if (!ours)
        return HIST_OK;
    HK_TRY(hk_read_text(group, key_of("name", a).text, &(*axis)->name));
    return hk_read_text(group, key_of("label", a).text, &(*axis)->label);
}

static hist_status read_flow(hk_object group, hist_t *h) {
    hsize_t shape[] = {count_flow_cells(h), 2};
    if (shape[0] == 0)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY(
        (flow_is_attribute(shape[0]) ? hk_open_attribute : hk_open_dataset)(group, "flow", &array));
    HK_TRY(hk_check_shape(&array, 2, shape));
    hk_cell *flow = hk_alloc(shape[0], sizeof *flow);
    hist_status status = flow ? hk_read_doubles(&array, (double *)flow) : HIST_ERROR_MEMORY;
    if (!status)
        copy_flow(h, flow, true);
    free(flow);
    return status;
}

hist_status hk_read_fhist(hk_object group, hist_t **h) {
    bool ours, clamp = false;
    HK_TRY(check_version(group, &ours));
    HK_TRY(hk_read_flag(group, "overflow", &clamp));
    HK_ARRAY(weights);
    HK_ARRAY(sumw2);
    HK_TRY(hk_open_dataset(group, "weights", &weights));
    HK_TRY(check_extent(group, &weights));
    HK_TRY(hk_open_dataset(group, "sumw2", &sumw2));
    HK_TRY(hk_check_shape(&sumw2, weights.rank, weights.shape));

    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0; !status && a < (size_t)weights.rank; a++)
        status = read_axis(group, &weights, a, ours, &axes[a]);
    HK_TRY(hk_assemble(status, axes, (size_t)weights.rank, clamp, h));

    hk_block block = visible_block(*h);
    HK_TRY(hk_read_block(&weights, *h, &block, HK_COUNTS));
    HK_TRY(hk_read_block(&sumw2, *h, &block, HK_SUMW2));
    HK_TRY(hk_read_entries(group, ours, *h));
    if (!ours)
        return HIST_OK;
    HK_TRY(read_flow(group, *h));
    return hk_read_text(group, "title", &(*h)->title);
}
