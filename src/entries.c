/* The counts of entries. */
#include <inttypes.h>

#include "src/histogram.h"
#include "src/storage/device.h"

hk_entries hk_entries_of(const hist_t *h) {
    return (hk_entries){h->nentries_unknown ? HIST_UNKNOWN : h->nentries,
                        h->nfills_unknown ? HIST_UNKNOWN : h->nfills};
}

hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills) {
    HK_TRY(hk_given(h));
    hk_tally more = {0};
    hk_lock(h);
    hist_status status = h->lost ? hk_check_whole(h) : hk_peek_tally(h->storage, &more);
    hk_entries entries = hk_entries_of(h);
    hk_unlock(h);
    HK_TRY(status);
    if (nentries)
        *nentries = entries.nentries + (entries.nentries == HIST_UNKNOWN ? 0 : more.nentries);
    if (nfills)
        *nfills = entries.nfills + (entries.nfills == HIST_UNKNOWN ? 0 : more.nfills);
    return HIST_OK;
}

hist_status hk_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    if (nentries > nfills && nentries != HIST_UNKNOWN)
        return hk_fail(HIST_ERROR_VALUE,
                       "nentries (%" PRIu64 ") cannot exceed nfills (%" PRIu64 ")", nentries,
                       nfills);
    h->nentries_unknown = nentries == HIST_UNKNOWN;
    h->nfills_unknown = nfills == HIST_UNKNOWN;
    h->nentries = h->nentries_unknown ? 0 : nentries;
    h->nfills = h->nfills_unknown ? h->nentries : nfills;
    return HIST_OK;
}

hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills) {
    HK_TRY(hk_lock_to_change(h));
    return hk_unlock_changed(h, hk_set_entries(h, nentries, nfills));
}
