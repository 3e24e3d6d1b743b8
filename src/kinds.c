/* Between plain histograms, exact ones and profiles. */
#include "histkit/operations.h"
#include "src/fill/tables.h"
#include "src/storage/exact.h"

hist_status hk_check_counts(const hist_t *h, const char *what) {
    if (h && hk_is_profile(h))
        return hk_fail(HIST_ERROR_TYPE, "%s needs counts, but a profile holds means", what);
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

hist_t *hist_weights(const hist_t *profile) {
    if (hk_lock_current(profile))
        return NULL;
    hist_t *weights = hk_is_profile(profile) ? hk_copy_as(profile, false) : NULL;
    if (!hk_is_profile(profile))
        hk_record(HIST_ERROR_TYPE, "the histogram is not a profile");
    hk_unlock(profile);
    return weights;
}

static hist_status replace_storage(hist_t *h, hk_storage *storage) {
    if (!storage)
        return hist_last_status();
    hk_free_storage(h->storage);
    h->storage = storage;
    return HIST_OK;
}

hist_status hk_convert(hist_t *h, bool exact) {
    HK_TRY(replace_storage(h, hk_convert_storage(h->storage, exact)));
    h->flags ^= HIST_EXACT;
    hk_drop_tables(h);
    return HIST_OK;
}

/* A copy or a slice inherits its parent's bound on the sums, however little it holds. Adding such
 * a part back would double the bound each time, so where it would rise, the part is measured. */
hist_status hk_widen_for(hist_t *into, const hist_t *from) {
    if (!hk_is_exact(into))
        return HIST_OK;
    const long double *ours = hk_kind_of(into->storage)->range.bound;
    hk_exact_range range = hk_kind_of(from->storage)->range;
    if (ilogbl(ours[0] + range.bound[0]) > ilogbl(ours[0]) ||
        ilogbl(ours[1] + range.bound[1]) > ilogbl(ours[1]))
        range = hk_range_in_use(from->storage);
    return hk_widen(into->storage, &range);
}

/* h itself is not made plain meanwhile, since other threads read its flags without the lock. The
 * plain twin borrows h's axes. */
hist_status hk_on_rounded(hist_t *h, hk_plain_operation *operation, const void *argument) {
    if (!hk_is_exact(h))
        return operation(h, argument);
    hist_t twin = {.ndim = h->ndim, .flags = h->flags & ~(unsigned)HIST_EXACT};
    memcpy(twin.axes, h->axes, sizeof twin.axes);
    twin.storage = hk_convert_storage(h->storage, false);
    hist_status status = twin.storage ? operation(&twin, argument) : hist_last_status();
    if (!status)
        status = replace_storage(h, hk_convert_storage(twin.storage, true));
    hk_free_storage(twin.storage);
    return status;
}
