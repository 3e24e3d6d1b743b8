/* Checking the kind of a histogram, and converting between plain and exact. */
#include "src/histogram.h"
#include "src/storage/exact.h"

hist_status hk_check_counts(const hist_t *h, const char *what) {
    if (h && hk_is_profile(h))
        return hk_fail(HIST_ERROR_TYPE, "%s needs counts, but a profile holds means", what);
    return HIST_OK;
}

hist_status hk_check_profile(const hist_t *h) {
    if (h && !hk_is_profile(h))
        return hk_fail(HIST_ERROR_TYPE, "the histogram is not a profile");
    return HIST_OK;
}

hist_t *hist_copy_as(const hist_t *h, unsigned flags) {
    if (hk_check_flags(flags, HIST_EXACT) || hk_check_counts(h, "a plain or exact copy") ||
        hk_lock_current(h))
        return NULL;
    hist_t *copy = hk_copy_as(h, flags & HIST_EXACT);
    hk_unlock(h);
    return copy;
}

hist_status hk_convert_cells(hist_t *h, const hk_storage *from, bool exact) {
    hk_storage *converted = hk_convert_storage(from, exact);
    if (!converted)
        return hist_last_status();
    hk_free_storage(h->storage);
    h->storage = converted;
    return HIST_OK;
}

hist_status hk_convert(hist_t *h, bool exact) {
    HK_TRY(hk_convert_cells(h, h->storage, exact));
    h->flags ^= HIST_EXACT;
    return HIST_OK;
}
