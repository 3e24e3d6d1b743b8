/* Comparing two histograms. */
#include "src/operations/match.h"

/* Whether each block of `a` equals its partner in `b`, or is empty where there is none. */
static bool blocks_match(const hist_t *a, const hist_t *b, bool only_unpaired) {
    const hk_storage *s = &a->storage;
    for (size_t block = 0; block < s->n_blocks; block++) {
        const hk_cell *ours = hk_block_cells(s, block), *theirs = hk_partner_of(a, block, b);
        for (size_t i = 0; !(theirs && only_unpaired) && i < s->block_cells; i++) {
            hk_cell other = theirs ? theirs[i] : (hk_cell){0, 0};
            if (ours[i].count != other.count || ours[i].sumw2 != other.sumw2)
                return false;
        }
    }
    return true;
}

static bool same(const hist_t *a, const hist_t *b) {
    if (a->ndim != b->ndim || a->flags != b->flags || a->nentries != b->nentries)
        return false;
    for (size_t i = 0; i < a->ndim; i++)
        if (!hk_same_bins(a->axes[i], b->axes[i]))
            return false;
    return blocks_match(a, b, false) && blocks_match(b, a, true);
}

hist_status hist_equal(const hist_t *a, const hist_t *b, bool *equal) {
    HK_TRY(hk_given(equal));
    HK_TRY(hk_lock_pair(a, b));
    *equal = same(a, b);
    hk_unlock_pair(a, b);
    return HIST_OK;
}
