#include "src/operations/labelled.h"

#include "src/operations/match.h"
#include "src/storage/runs.h"

static bool meets(const hist_t *h, const hist_t *like, size_t a) {
    return h->ndim == like->ndim && hk_has_strings(h->axes[a]) && like->axes[a]->bin_labels;
}

bool hk_meets_labelled_bins(const hist_t *h, const hist_t *like) {
    for (size_t a = 0; a < h->ndim; a++)
        if (meets(h, like, a))
            return true;
    return false;
}

/* Sets bins[i], which starts as 0, to 1 more than the bin whose label is category i. */
static hist_status find_bins(const hist_axis_t *axis, size_t a, const hist_axis_t *labelled,
                             const char *role, size_t *bins) {
    for (size_t bin = 0; bin < labelled->nbins; bin++) {
        const hk_category label = {.string = hk_bin_label(labelled, bin)};
        ptrdiff_t i = hk_category_find(axis, label);
        if (i < 0 && role && *label.string)
            return hk_fail(HIST_ERROR_MISMATCH, "the %s has no category %s on %s", role,
                           hk_category_tag(label).text, hk_axis_tag(axis, a).text);
        if (i >= 0)
            bins[i] = bins[i] ? SIZE_MAX : bin + 1;
    }
    for (size_t i = 0; i < axis->nbins; i++)
        if (bins[i] == 0 || bins[i] == SIZE_MAX)
            return hk_fail(HIST_ERROR_MISMATCH,
                           "%s differs: the category %s of one is the label of %s of the other",
                           hk_axis_tag(axis, a).text, hk_category_tag(hk_category_at(axis, i)).text,
                           bins[i] ? "several bins" : "no bin");
    return HIST_OK;
}

static hist_status move_cells(const hist_t *h, const char *role, size_t **bins, hist_t *result) {
    HK_TRY(hk_remember_names(result, h));
    for (size_t a = 0; a < h->ndim; a++)
        if (meets(h, result, a)) {
            bins[a] = hk_alloc(h->axes[a]->nbins, sizeof **bins);
            HK_TRY(bins[a] ? find_bins(h->axes[a], a, result->axes[a], role, bins[a])
                           : HIST_ERROR_MEMORY);
        }
    hk_box box = hk_box_of(h, HIST_FLOW);
    for (hk_run run = hk_runs(h, &box); hk_next_run(&run);) {
        size_t index[HIST_MAX_AXES] = {0};
        for (size_t a = 0; a < h->ndim; a++)
            index[a] =
                bins[a] ? bins[a][run.index[a]] - 1 + hk_underflow(result->axes[a]) : run.index[a];
        void *cells = hk_make_cell(result->storage, index);
        if (!cells)
            return hist_last_status();
        hk_add_cells(h->storage, cells, hk_stride(result->storage, run.axis), run.cells, run.n);
    }
    return HIST_OK;
}

hist_t *hk_on_labelled_bins(const hist_t *h, const hist_t *like, const char *role) {
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < h->ndim; a++)
        axes[a] =
            hk_axis_named_like(hk_axis_copy((meets(h, like, a) ? like : h)->axes[a]), h->axes[a]);
    hist_t *result = hk_adopt_like(h, axes, h->ndim, h->flags);
    size_t *bins[HIST_MAX_AXES] = {0};
    if (result)
        result = hk_unless_failed(move_cells(h, role, bins, result), result);
    for (size_t a = 0; a < h->ndim; a++)
        free(bins[a]);
    return result;
}
