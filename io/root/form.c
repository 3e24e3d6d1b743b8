/* A histogram that was loaded from ROOT carries its form: the object that it was, without the bins.
 * On saving, a hash of the bins tells whether the class, the statistics and the fits still hold.
 *
 * The bytes, which pickles store, are the hash, had_squares, the key's name, a pointer to the
 * object, and any streamer records. */
#include <xxhash.h>

#include "io/root/th1.h"
#include "src/histogram.h"

uint64_t hk_th1_hash_bins(const hk_th1 *h) {
    uint64_t hash = 0;
    for (size_t i = 0; i <= hk_th1_weights(h) + 1; i++)
        hash = hk_mix(hash, XXH3_64bits(h->arrays[i].at, h->arrays[i].n * sizeof(double)));
    return hash;
}

/* Fits are left out if nothing describes their classes, or if they cannot be moved. */
static hist_status append_object(hk_buffer *out, hk_th1 *was, hk_span streamers) {
    size_t start = out->n;
    if (!streamers.n)
        hk_root_clear_list(&was->functions);
    hist_status status = hk_root_encode(&was->object, 0, out, NULL);
    if (status == HIST_ERROR_TYPE && streamers.n) {
        out->n = start;
        return append_object(out, was, (hk_span){0});
    }
    hk_append_bytes(out, streamers.bytes, streamers.n);
    return status ? status : hk_buffer_status(out);
}

hist_status hk_root_keep_form(hist_t *h, hk_root_form form) {
    hk_buffer out = {0};
    hk_append_be(&out, form.hash, 8);
    hk_append_be(&out, form.had_squares, 1);
    hk_append_string(&out, form.key_name);
    for (size_t i = 0; i < HK_N_TARRAYS; i++)
        hk_root_clear_array(&form.was->arrays[i]);
    hist_status status = append_object(&out, form.was, form.streamers);
    status = status ? status : hk_resize(&out.bytes, out.n, 1);
    h->root_form = out.bytes;
    h->root_form_size = out.n;
    return status;
}

hist_status hk_root_form_of(const hist_t *h, hk_root_form *form) {
    *form = (hk_root_form){0};
    if (!h->root_form)
        return HIST_OK;
    hk_cursor in = hk_cursor_over((hk_span){h->root_form, h->root_form_size});
    form->hash = hk_next_be(&in, 8);
    form->had_squares = hk_next_be(&in, 1);
    hk_span name = hk_next_string(&in);
    hk_tobject *was;
    HK_TRY(hk_root_decode(&(hk_tpayload){.plain = hk_rest_of(&in)}, &was));
    hk_next_bytes(&in, hk_next_be(&in, 4) ^ HK_COUNT_BIT);
    form->streamers = hk_rest_of(&in);
    if (was->class->ndim != h->ndim || was->class->is_profile != hk_is_profile(h)) {
        hk_root_free(was);
        return HIST_OK;
    }
    form->was = (hk_th1 *)was;
    form->key_name = hk_alloc(name.n + 1, 1);
    if (!form->key_name)
        return HIST_ERROR_MEMORY;
    memcpy(form->key_name, name.bytes, name.n);
    return hk_th1_check_axes(form->was);
}

void hk_root_free_form(hk_root_form *form) {
    hk_root_free(form->was);
    free(form->key_name);
}
