/* Axes of integers, and flow bins that are left out. */
#include <inttypes.h>

#include "src/axis/axis.h"

#define LARGEST_EXACT ((int64_t)1 << 53)

hist_axis_t *hist_axis_integer_range(int64_t start, int64_t stop) {
    if (start >= stop || start < -LARGEST_EXACT || stop > LARGEST_EXACT) {
        hk_record(HIST_ERROR_VALUE,
                  "an axis of integers needs start below stop, both within 2^53, "
                  "not %" PRId64 " and %" PRId64,
                  start, stop);
        return NULL;
    }
    hist_axis_t *axis = hk_axis_alloc((size_t)(stop - start));
    for (size_t i = 0; axis && i <= axis->nbins; i++)
        axis->edges[i] = (double)(start + (int64_t)i);
    if (axis)
        axis->flags = HIST_INTEGER;
    return axis;
}

hist_status hist_axis_set_flow(hist_axis_t *axis, bool underflow, bool overflow) {
    HK_TRY(hk_given(axis));
    if (hk_has_categories(axis))
        return hk_fail(HIST_ERROR_TYPE, "a category axis has no flow bins");
    axis->flags &= ~(unsigned)HIST_NO_FLOW;
    axis->flags |= (underflow ? 0 : HIST_NO_UNDERFLOW) | (overflow ? 0 : HIST_NO_OVERFLOW);
    return HIST_OK;
}

static bool counts_integers(const hist_axis_t *axis) {
    for (size_t i = 0; i < axis->nbins; i++)
        if (axis->edges[i + 1] - axis->edges[i] != 1)
            return false;
    return axis->edges[0] == floor(axis->edges[0]);
}

void hk_inherit_traits(hist_axis_t *axis, const hist_axis_t *like) {
    axis->flags = like->flags & HIST_NO_FLOW;
    if (hk_is_discrete(like) && counts_integers(axis))
        axis->flags |= HIST_INTEGER;
}

static unsigned possible_flags(const hist_axis_t *axis, unsigned wanted) {
    if (!hk_has_categories(axis))
        return HIST_NO_FLOW | (wanted & HIST_INTEGER && counts_integers(axis) ? HIST_INTEGER : 0);
    bool two =
        axis->integers && axis->nbins == 2 && axis->integers[0] == 0 && axis->integers[1] == 1;
    return wanted & HIST_GROW || !two ? HIST_GROW : HIST_BOOLEAN;
}

hist_status hk_restore_flags(hist_axis_t *axis, unsigned flags) {
    if (flags & ~possible_flags(axis, flags))
        return hk_fail(HIST_ERROR_FORMAT, "an axis is said to be of a kind that its bins are not");
    axis->flags = flags;
    return HIST_OK;
}
