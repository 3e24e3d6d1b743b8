/* UHI's storages as arrays in memory, for bindings. An array is passed as a single tile to the code
 * that reads and writes files, so both follow the same rules. */
#include "histkit/uhi.h"
#include "io/layouts/uhi_entries.h"
#include "io/layouts/uhi_sparse.h"
#include "io/layouts/uhi_storage.h"

static hist_status check_shape(const hist_t *h, const size_t *shape, hk_cover *cover) {
    for (size_t a = 0; a < h->ndim; a++) {
        cover->box.stop[a] = shape[a];
        if (shape[a] - hk_axis_extent(h->axes[a]) > hk_has_categories(h->axes[a]))
            return hk_fail(HIST_ERROR_VALUE, "%s has %zu bins with flow, not %zu",
                           hk_axis_tag(h->axes[a], a).text, hk_axis_extent(h->axes[a]), shape[a]);
    }
    return HIST_OK;
}

static hist_status set_storage(hist_t *h, const hk_uhi_storage *type, const size_t *shape,
                               const double *const *arrays, const int64_t *index, size_t n) {
    hk_cover cover = {0};
    HK_TRY(check_shape(h, shape, &cover));
    if (!index && n != hk_box_size(h, &cover.box))
        return hk_fail(HIST_ERROR_VALUE, "the shape has %zu bins, not %zu",
                       hk_box_size(h, &cover.box), n);
    hk_tile tile = {.rank = (int)h->ndim, .n = n};
    for (size_t a = 0; a < h->ndim; a++)
        tile.count[a] = shape[a];
    for (size_t i = 0; n && i < type->n; i++) {
        HK_TRY(hk_given(arrays[i]));
        tile.numbers = (double *)arrays[i];
        hk_transfer t = {h, &cover, type->arrays[i].read_as};
        HK_TRY(index ? hk_take_listed(&t, index, arrays[i], n) : hk_take_tile(&t, &tile));
        hk_complete_uhi_array(h, type, i);
    }
    return HIST_OK;
}

static hist_status check_empty(const hist_t *h, const hk_uhi_storage *type) {
    if ((h->flags & (HIST_PROFILE | HIST_EXACT)) != type->flags)
        return hk_fail(HIST_ERROR_TYPE, "\"%s\" storage needs %s", type->type,
                       type->flags ? "a profile" : "a plain histogram");
    if (hk_count_filled_blocks(h->storage))
        return hk_fail(HIST_ERROR_VALUE, "the histogram is not empty");
    return HIST_OK;
}

hist_status hist_uhi_set_storage(hist_t *empty, const char *type, const size_t *shape,
                                 const double *const *arrays, const int64_t *index, size_t n) {
    if (hk_given(type) || hk_given(shape) || hk_given(arrays))
        return HIST_ERROR_VALUE;
    const hk_uhi_storage *found = hk_uhi_storage_named(type);
    if (!found)
        return hk_fail(HIST_ERROR_VALUE, "histkit has no \"%.40s\" storage", type);
    HK_TRY(hk_lock_to_change(empty));
    hist_status status = check_empty(empty, found);
    if (!status) {
        status = set_storage(empty, found, shape, arrays, index, n);
        if (status)
            hk_clear_storage(empty->storage);
    }
    hk_unlock(empty);
    /* What would be a file's fault is here the caller's. */
    return status == HIST_ERROR_FORMAT ? hk_fail(HIST_ERROR_VALUE, "%s", hist_last_error())
                                       : status;
}

static hist_status get_storage(const hist_t *h, double *const *arrays, int64_t *index, size_t n) {
    hk_box box = {0};
    if (!index)
        HK_TRY(hk_whole_box(h, n, HIST_FLOW, &box));
    else if (n != hk_count_listed(h))
        return hk_fail(HIST_ERROR_VALUE, "%zu bins are filled, not %zu", hk_count_listed(h), n);
    else
        hk_list_indices(h, index, n);
    hk_dense dense = hk_dense_over(h, &box, false);
    const hk_uhi_storage *type = hk_uhi_storage_for(h);
    for (size_t i = 0; n && i < type->n; i++) {
        HK_TRY(hk_given(arrays[i]));
        if (index)
            hk_list_numbers(h, type->arrays[i].written_from, arrays[i], n);
        else
            hk_read_dense(h, &dense, type->arrays[i].written_from, arrays[i]);
    }
    return HIST_OK;
}

hist_status hist_uhi_get_storage(const hist_t *h, double *const *arrays, int64_t *index, size_t n) {
    HK_TRY(hk_given(arrays));
    HK_TRY(hk_lock_current(h));
    hist_status status = get_storage(h, arrays, index, n);
    hk_unlock(h);
    return status;
}

hist_status hist_uhi_count_filled(const hist_t *h, size_t *n) {
    HK_TRY(hk_given(n));
    HK_TRY(hk_lock_current(h));
    *n = hk_count_listed(h);
    hk_unlock(h);
    return HIST_OK;
}

hist_status hist_uhi_fingerprint(const hist_t *h, uint64_t *fingerprint) {
    HK_TRY(hk_given(fingerprint));
    HK_TRY(hk_lock_current(h));
    *fingerprint = hk_fingerprint(h);
    hk_unlock(h);
    return HIST_OK;
}
