#include "src/operations/pairing.h"

#include "src/operations/match.h"

hk_pairing hk_pair_in_order(const hist_t *other) {
    hk_pairing pairing = {.other = other};
    for (size_t k = 0; k < other->ndim; k++)
        pairing.along[k] = k;
    return pairing;
}

static hist_status find_named(const hist_t *h, const hist_t *other, size_t k, size_t *axis) {
    const char *name = other->axes[k]->name;
    for (*axis = 0; name && *axis < h->ndim; ++*axis)
        if (strcmp(name, hist_axis_name(h->axes[*axis])) == 0)
            return HIST_OK;
    return hk_fail(HIST_ERROR_MISMATCH,
                   "the number of axes differs: %zu against %zu, and %s of the smaller cannot be "
                   "broadcast: %s",
                   h->ndim, other->ndim, hk_axis_tag(other->axes[k], k).text,
                   name ? "the larger has none of that name" : "it has no name");
}

hist_status hk_pair_by_name(const hist_t *h, const hist_t *other, hk_pairing *pairing) {
    *pairing = (hk_pairing){.other = other};
    for (size_t k = 0; k < other->ndim; k++) {
        HK_TRY(find_named(h, other, k, &pairing->along[k]));
        size_t a = pairing->along[k];
        HK_TRY(hk_check_same_axis(h->axes[a], other->axes[k], a, 0));
        if (!hk_has_categories(other->axes[k]))
            HK_TRY(hk_check_same_clamping(h, other));
    }
    return HIST_OK;
}

/* The index on `to` that matches an index on `from`, or -1. */
static ptrdiff_t translate(const hist_axis_t *from, size_t index, const hist_axis_t *to) {
    return hk_has_categories(from) && !hk_same_categories(from, to)
               ? hk_category_find(to, hk_category_at(from, index))
               : (ptrdiff_t)index;
}

hk_partner hk_partner_run(const hk_run *run, const hk_pairing *pairing) {
    const hist_t *other = pairing->other;
    hk_partner partner = {.h = other};
    size_t indices[HIST_MAX_AXES] = {0};
    for (size_t k = 0; k < other->ndim; k++) {
        size_t a = pairing->along[k];
        ptrdiff_t index = translate(run->h->axes[a], run->index[a], other->axes[k]);
        if (index < 0)
            return partner;
        indices[k] = (size_t)index;
        partner.step = a == run->axis ? hk_stride(other->storage, k) : partner.step;
    }
    partner.cells = hk_find_cell(other->storage, indices);
    return partner;
}

hist_status hk_make_blocks(hist_t *h, hk_box box) {
    for (size_t a = 0; a < h->ndim; a++)
        if (!hk_has_categories(h->axes[a])) /* one run for each block */
            box.stop[a] = box.first[a] + 1;
    for (hk_run run = hk_all_runs(h, &box); hk_next_run(&run);)
        if (!run.cells && !hk_make_cell(h->storage, run.index))
            return hist_last_status();
    return HIST_OK;
}

/* The bins of h that have the categories of a run of the other. */
static hk_box box_beside(const hist_t *h, const hk_pairing *pairing, const hk_run *run) {
    hk_box box = hk_box_of(h, HIST_FLOW);
    for (size_t k = 0; k < run->h->ndim; k++) {
        size_t a = pairing->along[k];
        if (!hk_has_categories(h->axes[a]))
            continue;
        ptrdiff_t index = translate(run->h->axes[k], run->index[k], h->axes[a]);
        box.first[a] = index < 0 ? 0 : (size_t)index;
        box.stop[a] = (size_t)(index + 1);
    }
    return box;
}

static hist_status refuse_filling(void) {
    return hk_fail(
        HIST_ERROR_VALUE,
        "the result would fill empty combinations of categories, as 0 / 0 does, past the "
        "limit of %d bins: select some categories first",
        HIST_MAX_BINS);
}

/* Without `make`, it only checks that the needed blocks are within the limit. */
static hist_status visit_needed(hist_t *h, const hk_pairing *pairing, hk_bin_test *needs,
                                bool make) {
    hk_box all = hk_box_of(pairing->other, HIST_FLOW);
    bool missing_too = needs((hk_cell){0, 0}, true), needed = false;
    if (missing_too && hk_box_size(pairing->other, &all) > HIST_MAX_BINS)
        return refuse_filling();
    size_t n_bins = 0;
    for (hk_run run = (missing_too ? hk_all_runs : hk_runs)(pairing->other, &all);
         hk_next_run(&run);) {
        if (needed && !run.starts_block)
            continue;
        needed = false;
        for (size_t i = 0; !needed && i < run.n; i++)
            needed = needs(hk_shown_in(&run, i), hk_is_visible_in(&run, i));
        if (!needed)
            continue;
        hk_box box = box_beside(h, pairing, &run);
        n_bins += hk_box_size(h, &box);
        if (n_bins > HIST_MAX_BINS)
            return refuse_filling();
        if (make)
            HK_TRY(hk_make_blocks(h, box));
    }
    return HIST_OK;
}

hist_status hk_make_blocks_beside(hist_t *h, const hk_pairing *pairing, hk_bin_test *needs) {
    hk_box all = hk_box_of(h, HIST_FLOW);
    if (hk_count_stored(h->storage) == hk_box_size(h, &all))
        return HIST_OK;
    if (hk_box_size(h, &all) > HIST_MAX_BINS)
        HK_TRY(visit_needed(h, pairing, needs, false));
    return visit_needed(h, pairing, needs, true);
}
