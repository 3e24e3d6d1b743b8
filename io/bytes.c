/* Packing to and from the caller's memory. pack.c has the format. */
#include "histkit/file.h"
#include "io/pack.h"
#include "src/storage/algebra.h"

static hist_status measure(void *size, const void *bytes, size_t n) {
    (void)bytes;
    *(size_t *)size += n;
    return HIST_OK;
}

static hist_status copy_out(void *cursor, const void *bytes, size_t n) {
    *(char **)cursor = mempcpy(*(char **)cursor, bytes, n);
    return HIST_OK;
}

static hist_status copy_in(void *cursor, void *bytes, size_t n) {
    memcpy(bytes, *(const char **)cursor, n);
    *(const char **)cursor += n;
    return HIST_OK;
}

hist_status hist_pack_piece(const hist_t *h, size_t piece, size_t n, void *bytes, size_t size,
                            size_t *needed) {
    HK_TRY(hk_given(needed));
    if (piece >= n)
        return hk_fail(HIST_ERROR_VALUE, "there is no piece %zu of %zu: pieces count from 0", piece,
                       n);
    HK_TRY(hk_lock_current(h));
    *needed = 0;
    hist_status status = hk_pack(h, piece, n, &(hk_byte_sink){measure, needed});
    if (!status && bytes && size >= *needed)
        status = hk_pack(h, piece, n, &(hk_byte_sink){copy_out, &bytes});
    hk_unlock(h);
    return status;
}

hist_status hist_pack(const hist_t *h, void *bytes, size_t size, size_t *needed) {
    HK_TRY(hk_given(needed));
    return hist_pack_piece(h, 0, 1, bytes, size, needed);
}

/* Any failure but a lack of memory means damaged bytes, and so do bytes that are left over. */
static hist_status check_unpacked(hist_status status, const hk_byte_source *source) {
    if (!status && source->left)
        return hk_fail(HIST_ERROR_FORMAT, "%zu more bytes follow the packed histogram",
                       source->left);
    if (status && status != HIST_ERROR_MEMORY)
        return hk_fail(HIST_ERROR_FORMAT, "%s", hist_last_error());
    return status;
}

hist_t *hist_unpack(const void *bytes, size_t size) {
    if (hk_given(bytes))
        return NULL;
    hk_byte_source source = {copy_in, &bytes, size};
    hist_t *h = hk_unpack(&source);
    return hk_unless_failed(check_unpacked(h ? HIST_OK : hist_last_status(), &source), h);
}

static hist_status add_blocks(hist_t *h, const hist_t *piece) {
    hk_storage *s = h->storage;
    const hk_storage *from = piece->storage;
    HK_TRY(hk_widen_for(h, piece));
    size_t first = hk_count_blocks(s);
    for (size_t i = 0, block; i < hk_count_blocks(from); i++) {
        hk_key key = {0};
        memcpy(key.bins, hk_block_key(from, i), hk_key_length(from) * sizeof *key.bins);
        HK_TRY(hk_make_block(s, &key, &block));
        if (block != first + i)
            return hk_fail(HIST_ERROR_FORMAT, "the histogram already has a block of this piece");
        if (hk_is_exact(h))
            hk_combine_cells(h, hk_block_cells(s, block), 1, piece, hk_block_cells(from, i),
                             hk_cells_per_block(s), false);
        else /* adding would drop the sign of a zero */
            memcpy(hk_block_cells(s, block), hk_block_cells(from, i), hk_block_bytes(s));
    }
    return HIST_OK;
}

/* The piece is read into a storage of its own, since its exact cells may have other digits. */
static hist_status add_piece(hist_t *h, hk_byte_source *source, hist_t *piece) {
    memcpy(piece->axes, h->axes, sizeof h->axes);
    const hk_cell_kind *kind = hk_is_exact(h) ? &HK_EXACT : hk_kind_of(h->storage);
    piece->storage = hk_new_storage(kind, h->axes, h->ndim);
    if (!piece->storage)
        return hist_last_status();
    HK_TRY(check_unpacked(hk_take_bins(source, piece), source));
    if (hk_key_length(h->storage))
        return add_blocks(h, piece);
    if (!hk_is_empty_block(piece->storage, 0))
        return hk_fail(HIST_ERROR_FORMAT, "with no category axis, piece 0 has the only block");
    return HIST_OK;
}

hist_status hist_unpack_piece(hist_t *h, const void *bytes, size_t size) {
    HK_TRY(hk_given(bytes));
    HK_TRY(hk_lock_to_change(h));
    hist_t piece = {.ndim = h->ndim, .flags = h->flags};
    hist_status status = add_piece(h, &(hk_byte_source){copy_in, &bytes, size}, &piece);
    hk_free_storage(piece.storage);
    return hk_unlock_changed(h, status);
}
