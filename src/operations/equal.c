/* Comparing two histograms. */
#include "histkit/operations.h"
#include "src/operations/match.h"
#include "src/storage/algebra.h"

enum { AT_ONCE = 256 };

/* Compares one member in up to AT_ONCE cells of two blocks. `theirs` is NULL for an empty one. */
static bool members_match(const hist_t *a, const char *ours, const hist_t *b, const char *theirs,
                          hk_member member, size_t first) {
    size_t n = hk_cells_per_block(a->storage) - first < AT_ONCE
                   ? hk_cells_per_block(a->storage) - first
                   : AT_ONCE;
    double left[AT_ONCE], right[AT_ONCE];
    hk_read_cells(a->storage, hk_cell_after(a->storage, ours, first), n, member, left, 1);
    if (theirs)
        hk_read_cells(b->storage, hk_cell_after(b->storage, theirs, first), n, member, right, 1);
    for (size_t i = 0; i < n; i++)
        if (left[i] != (theirs ? right[i] : 0))
            return false;
    return true;
}

/* Whether each block of `a` equals its partner in `b`, or is empty where there is none. */
static bool blocks_match(const hist_t *a, const hist_t *b, bool only_unpaired) {
    const hk_storage *s = a->storage;
    int last = (int)hk_stored_members(a).first + 1; /* what they show, and their weights */
    for (size_t block = 0; block < hk_count_blocks(s); block++) {
        const char *ours = hk_block_cells(s, block), *theirs = hk_partner_of(a, block, b);
        for (size_t i = 0; !(theirs && only_unpaired) && i < hk_cells_per_block(s); i += AT_ONCE)
            for (int member = HK_COUNTS; member <= last; member++)
                if (!members_match(a, ours, b, theirs, (hk_member)member, i))
                    return false;
    }
    return true;
}

static bool same(const hist_t *a, const hist_t *b) {
    if (a->ndim != b->ndim || a->flags != b->flags)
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
