/* Bin-by-bin arithmetic of two histograms, with categories matched by value. */
#include "histkit/operations.h"
#include "src/operations/cells.h"
#include "src/operations/labelled.h"
#include "src/operations/match.h"

/* Gives `into` the categories that only `from` has. Sets *aligned if every category of `from` is
 * then in the same bin of both. */
static hist_status gain_categories(hist_t *into, const hist_t *from, bool *aligned) {
    *aligned = true;
    for (size_t a = 0; a < from->ndim; a++)
        for (size_t i = 0; hk_has_categories(from->axes[a]) && i < from->axes[a]->nbins; i++) {
            uint32_t bin;
            HK_TRY(hk_make_category(into, a, hk_category_at(from->axes[a], i), &bin));
            *aligned &= bin == i;
        }
    return HIST_OK;
}

/* ---- Adding and subtracting ---- */

/* Gives `into` a block for each of from's, and lists their numbers. */
static hist_status gain_blocks(hist_t *into, const hist_t *from, bool aligned, size_t *partners) {
    const hk_storage *s = from->storage;
    for (size_t block = 0; block < hk_count_blocks(s); block++) {
        hk_key key;
        if (aligned)
            memcpy(key.bins, hk_block_key(s, block), hk_key_length(s) * sizeof *key.bins);
        else
            hk_translate_key(from, block, into, &key);
        HK_TRY(hk_make_block(into->storage, &key, &partners[block]));
    }
    return HIST_OK;
}

static hist_status combine_blocks(hist_t *into, const hist_t *from, bool aligned, bool subtract) {
    const hk_storage *s = from->storage;
    if (aligned && hk_same_blocks(into->storage, s)) {
        hk_combine_cells(into, hk_block_cells(into->storage, 0), 1, from, hk_block_cells(s, 0),
                         hk_count_stored(s), subtract);
        return HIST_OK;
    }
    size_t *partners = hk_alloc(hk_count_blocks(s), sizeof *partners);
    hist_status status = partners ? gain_blocks(into, from, aligned, partners) : HIST_ERROR_MEMORY;
    for (size_t block = 0; !status && block < hk_count_blocks(s); block++)
        hk_combine_cells(into, hk_block_cells(into->storage, partners[block]), 1, from,
                         hk_block_cells(s, block), hk_cells_per_block(s), subtract);
    free(partners);
    return status;
}

static hist_status accumulate(hist_t *into, const hist_t *from, bool aligned, bool subtract) {
    const hist_attr *attrs;
    HK_TRY(hk_widen_for(into, from));
    HK_TRY(hk_common_attrs(into->attrs, from->attrs, &attrs));
    hist_status status = combine_blocks(into, from, aligned, subtract);
    hist_attrs_free(status ? attrs : into->attrs);
    HK_TRY(status);
    into->attrs = attrs;
    into->nentries += from->nentries;
    into->nfills += from->nfills;
    into->nentries_unknown |= from->nentries_unknown;
    into->nfills_unknown |= from->nfills_unknown;
    return HIST_OK;
}

/* ---- Dividing ---- */

static hk_cell ratio(hk_cell a, hk_cell b, bool visible) {
    if (!visible && a.count == 0 && b.count == 0)
        return (hk_cell){0, 0};
    double count = a.count / b.count, square = b.count * b.count;
    return (hk_cell){count, a.sumw2 / square + b.sumw2 / square * count * count};
}

/* 0 / 0 is NaN, so a quotient has no empty block. */
static hist_status make_every_block(hist_t *h) {
    hk_box box = hk_box_of(h, HIST_FLOW);
    HK_TRY(hk_check_dense(h, &box));
    for (hk_run run = hk_all_runs(h, &box); hk_next_run(&run);)
        if (run.starts_block && !run.cells && !hk_make_cell(h->storage, run.index))
            return hist_last_status();
    return HIST_OK;
}

static hist_status divide(hist_t *into, const void *divisor) {
    const hist_t *by = divisor;
    HK_TRY(make_every_block(into));
    const hk_storage *s = into->storage;
    hk_box box = hk_box_of(into, HIST_FLOW);
    const char *divisors = NULL;
    for (hk_run run = hk_runs(into, &box); hk_next_run(&run);) {
        if (run.starts_block) {
            hk_key key = hk_key_at(s, run.index);
            divisors = hk_partner_of(into, (size_t)hk_find_block(s, &key), by);
        }
        hk_cell *cells = run.cells;
        bool in_flow = hk_run_in_flow(&run);
        for (size_t i = 0; i < run.n; i++) {
            hk_cell b = hk_shown(by, divisors);
            divisors = divisors ? divisors + hk_kind_of(by->storage)->bytes : NULL;
            cells[i] =
                ratio(cells[i], b,
                      !in_flow && !hk_is_flow(into->axes[run.axis], run.index[run.axis] + i));
        }
    }
    return HIST_OK;
}

/* ---- Multiplying ---- */

static hk_cell product(hk_cell a, hk_cell b) {
    return (hk_cell){a.count * b.count, a.sumw2 * b.count * b.count + b.sumw2 * a.count * a.count};
}

static bool is_finite_block(const hist_t *h, size_t block) {
    const hk_run cells = {.h = h, .cells = hk_block_cells(h->storage, block)};
    for (size_t i = 0; i < hk_cells_per_block(h->storage); i++) {
        hk_cell shown = hk_shown_in(&cells, i);
        if (!isfinite(shown.count) || !isfinite(shown.sumw2))
            return false;
    }
    return true;
}

/* A missing block stays missing, unless a factor for it is infinite or NaN: 0 times that is NaN. */
static hist_status make_spoiled_blocks(hist_t *into, const hist_t *by) {
    for (size_t block = 0; block < hk_count_blocks(by->storage); block++) {
        hk_key key;
        size_t made;
        hk_translate_key(by, block, into, &key);
        if (hk_find_block(into->storage, &key) < 0 && !is_finite_block(by, block))
            HK_TRY(hk_make_block(into->storage, &key, &made));
    }
    return HIST_OK;
}

static hist_status multiply(hist_t *into, const void *factor) {
    const hist_t *by = factor;
    HK_TRY(make_spoiled_blocks(into, by));
    const hk_storage *s = into->storage;
    for (size_t block = 0; block < hk_count_blocks(s); block++) {
        hk_cell *cells = hk_block_cells(s, block);
        const hk_run factors = {.h = by, .cells = hk_partner_of(into, block, by)};
        for (size_t i = 0; i < hk_cells_per_block(s); i++)
            cells[i] = product(cells[i], hk_shown_in(&factors, i));
    }
    return HIST_OK;
}

/* ---- The steps that they share ---- */

typedef enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE } operation;
static const char *const VERBS[] = {"adding", "subtracting", "multiplying", "dividing"};

hist_status hk_check_merge(const hist_t *into, const hist_t *from, double tolerance) {
    HK_TRY(hk_check_same_cells(into, from));
    HK_TRY(hk_check_same_axes(into, from, tolerance));
    for (size_t a = 0; a < into->ndim; a++)
        HK_TRY(hk_check_bin_labels(into->axes[a], a, 0, from->axes[a]));
    if (into->nfills >= HIST_UNKNOWN - from->nfills)
        return hk_fail(HIST_ERROR_VALUE, "the entry counts add up to more than 64 bits hold");
    return HIST_OK;
}

static hist_status apply(hist_t *into, const hist_t *from, operation op, double tolerance,
                         hk_names *names) {
    if (op != ADD) {
        HK_TRY(hk_check_counts(into, VERBS[op]));
        HK_TRY(hk_check_counts(from, VERBS[op]));
    }
    bool adds = op == ADD || op == SUBTRACT;
    HK_TRY((adds ? hk_check_merge : hk_check_same_axes)(into, from, tolerance));
    for (size_t a = 0; !adds && a < into->ndim; a++)
        HK_TRY(hk_check_has_labels(from->axes[a], into, a, op == DIVIDE ? "divisor" : "factor"));
    HK_TRY(hk_copy_names(into, from, names));
    bool aligned;
    HK_TRY(gain_categories(into, from, &aligned));
    if (!adds)
        return hk_on_rounded(into, op == DIVIDE ? divide : multiply, from);
    return accumulate(into, from, aligned, op == SUBTRACT);
}

static hist_status all_or_nothing(hist_t *into, const hist_t *from, operation op,
                                  double tolerance) {
    hk_growth before = hk_growth_of(into);
    hk_names names = {0};
    hist_status status = apply(into, from, op, tolerance, &names);
    if (status)
        hk_shrink_to(into, &before);
    hk_keep_names(into, &names, !status);
    return status;
}

static hist_status on_labelled_bins(hist_t *into, const hist_t *from, operation op,
                                    double tolerance) {
    hist_t *ours = hk_on_labelled_bins(into, from);
    hist_t *theirs = ours ? hk_on_labelled_bins(from, into) : NULL;
    hist_status status = theirs ? all_or_nothing(ours, theirs, op, tolerance) : hist_last_status();
    if (!status)
        hk_take_contents(into, ours);
    hist_free(ours);
    hist_free(theirs);
    return status;
}

static hist_status combine(hist_t *into, const hist_t *from, operation op, double tolerance) {
    HK_TRY(hk_lock_pair(into, from));
    into->revision++;
    bool labelled = hk_meets_labelled_bins(into, from) || hk_meets_labelled_bins(from, into);
    hist_status status = (labelled ? on_labelled_bins : all_or_nothing)(into, from, op, tolerance);
    hk_unlock_pair(into, from);
    return status;
}

hist_status hk_merge_within(hist_t *into, const hist_t *from, double tolerance) {
    return combine(into, from, ADD, tolerance);
}

hist_status hist_merge(hist_t *into, const hist_t *from) {
    return combine(into, from, ADD, 0);
}

hist_status hist_subtract(hist_t *into, const hist_t *from) {
    return combine(into, from, SUBTRACT, 0);
}

hist_status hist_multiply(hist_t *into, const hist_t *by) {
    return combine(into, by, MULTIPLY, 0);
}

hist_status hist_divide(hist_t *into, const hist_t *by) {
    return combine(into, by, DIVIDE, 0);
}
