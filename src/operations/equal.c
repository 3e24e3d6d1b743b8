/* Comparing two histograms. */
#include "histkit/operations.h"
#include "src/operations/match.h"
#include "src/operations/pairing.h"

enum { AT_ONCE = 256 };

/* Compares one member in a run and in its partner, which counts as empty if it is missing. */
static bool members_match(const hk_run *run, const hk_partner *partner, hk_member member) {
    const hk_storage *s = run->h->storage;
    for (size_t first = 0; first < run->n; first += AT_ONCE) {
        size_t n = run->n - first < AT_ONCE ? run->n - first : AT_ONCE;
        double ours[AT_ONCE], theirs[AT_ONCE];
        hk_read_cells(s, hk_cell_after(s, run->cells, first), n, member, ours, 1);
        if (partner->cells)
            hk_read_cells(partner->h->storage, hk_partner_cell(partner, first), n, member, theirs,
                          1);
        for (size_t i = 0; i < n; i++)
            if (ours[i] != (partner->cells ? theirs[i] : 0))
                return false;
    }
    return true;
}

/* Whether each block of `a` equals that of `b`, or is empty where `b` has none. */
static bool blocks_match(const hist_t *a, const hist_t *b, bool only_unpaired) {
    const hk_pairing pairing = hk_pair_in_order(b);
    const hk_box all = hk_box_of(a, HIST_FLOW);
    hk_member last = hk_is_profile(a) ? HK_SQUARED_WEIGHTS : HK_SUMW2;
    for (hk_run run = hk_runs(a, &all); hk_next_run(&run);) {
        const hk_partner partner = hk_partner_run(&run, &pairing);
        if (partner.cells && only_unpaired)
            continue;
        for (hk_member member = HK_COUNTS; member <= last; member++)
            if (!members_match(&run, &partner, member))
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
