/* A histogram's lock, and the fetch that work on the host needs. */
#include "src/fork_gate.h"
#include "src/histogram.h"
#include "src/storage/device.h"

/* Locking and fetching change nothing that a caller can see, so they take const histograms. */
void hk_lock(const hist_t *h) {
    hk_hold_forks();
    pthread_mutex_lock(&((hist_t *)h)->lock);
    ((hist_t *)h)->push = NULL;
}

void hk_unlock(const hist_t *h) {
    pthread_mutex_unlock(&((hist_t *)h)->lock);
    hk_allow_forks();
}

hist_status hk_check_whole(const hist_t *h) {
    if (h->lost)
        return hk_fail(HIST_ERROR_GPU, "a GPU fault lost some of this histogram's entries; "
                                       "it cannot be used until it is reset");
    return HIST_OK;
}

hist_status hk_fetch(const hist_t *h) {
    HK_TRY(hk_check_whole(h));
    hist_t *fetching = (hist_t *)h;
    hk_tally tally = {0};
    hist_status status = hk_fetch_cells(h->storage, &tally, &fetching->lost);
    fetching->nentries += tally.nentries;
    fetching->nfills += tally.nfills;
    return status;
}

hist_status hk_lock_current(const hist_t *h) {
    if (!h)
        return hk_fail(HIST_ERROR_VALUE, "the histogram is NULL");
    hk_lock(h);
    hist_status status = hk_fetch(h);
    if (status)
        hk_unlock(h);
    return status;
}

hist_status hk_lock_to_change(hist_t *h) {
    HK_TRY(hk_lock_current(h));
    h->revision++;
    h->when_locked = hk_growth_of(h);
    return HIST_OK;
}

hist_status hk_unlock_changed(hist_t *h, hist_status status) {
    if (status)
        hk_shrink_to(h, &h->when_locked);
    hk_unlock(h);
    return status;
}

hist_status hk_lock_pair(const hist_t *a, const hist_t *b) {
    /* Always in address order, or a += b beside b += a would deadlock. */
    bool a_first = (uintptr_t)a < (uintptr_t)b;
    HK_TRY(hk_lock_current(a_first ? a : b));
    hist_status status = a == b ? HIST_OK : hk_lock_current(a_first ? b : a);
    if (status)
        hk_unlock(a_first ? a : b);
    return status;
}

void hk_unlock_pair(const hist_t *a, const hist_t *b) {
    hk_unlock(a);
    if (a != b)
        hk_unlock(b);
}
