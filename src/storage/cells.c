/* A storage's shape, and the way to its cells. */
#include "src/storage/fields.h"
#include "src/storage/storage.h"

const hk_cell_kind *hk_kind_of(const hk_storage *s) {
    return &s->kind;
}

size_t hk_count_blocks(const hk_storage *s) {
    return s->n_blocks;
}

size_t hk_cells_per_block(const hk_storage *s) {
    return s->block_cells;
}

size_t hk_block_bytes(const hk_storage *s) {
    return (size_t)s->block_cells * s->kind.bytes;
}

size_t hk_stride(const hk_storage *s, size_t axis) {
    return s->stride[axis];
}

size_t hk_key_length(const hk_storage *s) {
    return s->key_length;
}

size_t hk_key_axis(const hk_storage *s, size_t part) {
    return s->key_axes[part];
}

const uint32_t *hk_block_key(const hk_storage *s, size_t block) {
    return s->keys + block * s->key_length;
}

void *hk_block_cells(const hk_storage *s, size_t block) {
    ((hk_storage *)s)->host_used = true;
    return hk_host_block(s, block);
}

size_t hk_count_stored(const hk_storage *s) {
    return s->n_blocks * s->block_cells;
}

void *hk_cell_after(const hk_storage *s, const void *cell, size_t n) {
    return (char *)cell + n * s->kind.bytes;
}

void hk_add_cells(const hk_storage *s, void *to, size_t step, const void *cells, size_t n) {
    s->kind.methods->add(&s->kind, to, step, cells, n);
}

void hk_read_cells(const hk_storage *s, const void *cells, size_t n, hk_member member,
                   double *numbers, size_t stride) {
    s->kind.methods->read(&s->kind, cells, n, member, numbers, stride);
}

void hk_write_cells(const hk_storage *s, void *cells, size_t n, hk_member member,
                    const double *numbers, size_t stride) {
    s->kind.methods->write(&s->kind, cells, n, member, numbers, stride);
}

void hk_clear_cells(const hk_storage *s, void *cells, size_t n) {
    memset(cells, 0, n * s->kind.bytes);
}
