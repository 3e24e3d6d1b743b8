/* Bin-by-bin arithmetic of two histograms, with categories matched by value. */
#include "histkit/operations.h"
#include "src/operations/broadcast.h"
#include "src/operations/labelled.h"
#include "src/operations/match.h"
#include "src/operations/product.h"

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
        for (size_t k = 0; k < hk_key_length(s); k++) {
            size_t a = hk_key_axis(s, k), bin = hk_block_key(s, block)[k];
            if (!aligned)
                bin = (size_t)hk_category_find(into->axes[a], hk_category_at(from->axes[a], bin));
            key.bins[k] = (uint32_t)bin;
        }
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

/* ---- The steps that all four operations share ---- */

typedef enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE } operation;
static const char *const VERBS[] = {"adding", "subtracting", "multiplying", "dividing"};
/* The operands that must lack no label, as messages name them. Either factor may be a table of
 * corrections, in which a missing label does not mean 0. */
static const char *const FIRST_ROLES[] = {NULL, NULL, "first factor", NULL};
static const char *const SECOND_ROLES[] = {NULL, NULL, "factor", "divisor"};

static hist_status check_sum(const hist_t *into, const hist_t *from, double tolerance) {
    HK_TRY(hk_check_same_cells(into, from));
    HK_TRY(hk_check_same_axes(into, from, tolerance));
    for (size_t a = 0; a < into->ndim; a++)
        HK_TRY(hk_check_bin_labels(into->axes[a], a, 0, from->axes[a]));
    if (into->nfills >= HIST_UNKNOWN - from->nfills)
        return hk_fail(HIST_ERROR_VALUE, "the entry counts add up to more than 64 bits hold");
    return HIST_OK;
}

static hist_status check_has_labels(const hist_t *into, const hk_pairing *by, operation op) {
    for (size_t k = 0; k < by->other->ndim; k++)
        HK_TRY(hk_check_has_labels(by->other->axes[k], into, by->along[k], SECOND_ROLES[op]));
    return HIST_OK;
}

static hist_status on_same_axes(hist_t *into, const hist_t *from, operation op, double tolerance) {
    bool adds = op == ADD || op == SUBTRACT, aligned;
    hk_pairing pairing = hk_pair_in_order(from);
    HK_TRY((adds ? check_sum : hk_check_same_axes)(into, from, tolerance));
    if (!adds)
        HK_TRY(check_has_labels(into, &pairing, op));
    for (size_t a = 0; FIRST_ROLES[op] && a < into->ndim; a++)
        HK_TRY(hk_check_has_labels(into->axes[a], from, a, FIRST_ROLES[op]));
    HK_TRY(hk_remember_names(into, from));
    HK_TRY(gain_categories(into, from, &aligned));
    if (!adds)
        return (op == DIVIDE ? hk_divide : hk_multiply)(into, &pairing);
    return accumulate(into, from, aligned, op == SUBTRACT);
}

static hist_status apply(hist_t *into, const hist_t *from, operation op, double tolerance) {
    if (op != ADD) {
        HK_TRY(hk_check_counts(into, VERBS[op]));
        HK_TRY(hk_check_counts(from, VERBS[op]));
    }
    /* A sum is a merge, where an axis that a part lacks is a mistake. */
    if (op == ADD || from->ndim >= into->ndim)
        return on_same_axes(into, from, op, tolerance);
    if (op == SUBTRACT) {
        hist_t *repeated = hk_broadcast(from, into);
        hist_status status = repeated ? on_same_axes(into, repeated, op, 0) : hist_last_status();
        hist_free(repeated);
        return status;
    }
    hk_pairing pairing;
    HK_TRY(hk_pair_by_name(into, from, &pairing));
    HK_TRY(check_has_labels(into, &pairing, op));
    return (op == DIVIDE ? hk_divide : hk_multiply)(into, &pairing);
}

static hist_status all_or_nothing(hist_t *into, const hist_t *from, operation op,
                                  double tolerance) {
    hk_growth before = hk_growth_of(into);
    hist_status status = apply(into, from, op, tolerance);
    if (status)
        hk_shrink_to(into, &before);
    return status;
}

static hist_status on_labelled_bins(hist_t *into, const hist_t *from, operation op,
                                    double tolerance) {
    hist_t *ours = hk_on_labelled_bins(into, from, FIRST_ROLES[op]);
    hist_t *theirs = ours ? hk_on_labelled_bins(from, into, SECOND_ROLES[op]) : NULL;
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
