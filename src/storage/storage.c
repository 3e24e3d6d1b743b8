#include "src/storage/storage.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/storage/fields.h"

enum { HUGE_PAGES_FROM = 4 << 20 /* bytes; page faults are most of the cost of a large copy */ };

#define MOST_BLOCKS ((size_t)INT32_MAX)

hist_status hk_check_extents(hist_axis_t *const *axes, size_t ndim, const size_t *extents) {
    double block = 1, all = 1;
    for (size_t a = 0; a < ndim; a++) {
        /* An empty category axis counts as one bin here, so that its first category fits. */
        all *= extents[a] ? (double)extents[a] : 1;
        block *= hk_has_categories(axes[a]) ? 1 : (double)extents[a];
    }
    if (block > HIST_MAX_BINS)
        return hk_fail(HIST_ERROR_VALUE, "%s bins, flow included, are past the limit of %d",
                       hk_digits(block).text, HIST_MAX_BINS);
    if (all > (double)HIST_MAX_ALL_BINS)
        return hk_fail(HIST_ERROR_VALUE, "%s bins over all categories are past the limit of 2^48",
                       hk_digits(all).text);
    return HIST_OK;
}

hist_status hk_check_size(hist_axis_t *const *axes, size_t ndim) {
    size_t extents[HIST_MAX_AXES];
    for (size_t a = 0; a < ndim; a++)
        extents[a] = hk_axis_extent(axes[a]);
    return hk_check_extents(axes, ndim, extents);
}

/* The advice covers the whole allocation. Advice on a part would split its mapping, and realloc
 * would then have to copy the cells instead of remapping them. */
static void ask_for_huge_pages(const hk_storage *s) {
    if (s->capacity * hk_block_bytes(s) < HUGE_PAGES_FROM)
        return;
    size_t before = (uintptr_t)s->cells % (size_t)getpagesize();
    madvise(s->cells - before, before + malloc_usable_size(s->cells), MADV_HUGEPAGE);
}

/* Returns s, unless `status` is a failure: then it frees s. */
static hk_storage *unless(hist_status status, hk_storage *s) {
    if (!status)
        return s;
    hk_free_storage(s);
    return NULL;
}

static hist_status lay_out(hk_storage *s, const hk_cell_kind *kind, hist_axis_t *const *axes,
                           size_t ndim) {
    HK_TRY(hk_check_size(axes, ndim));
    *s = (hk_storage){.kind = *kind, .block_cells = 1, .sorted = true};
    for (size_t a = 0; a < ndim; a++)
        if (hk_has_categories(axes[a]))
            s->key_axes[s->key_length++] = (uint8_t)a;
    for (size_t a = ndim; a-- > 0;)
        if (!hk_has_categories(axes[a])) {
            s->stride[a] = s->block_cells;
            s->block_cells *= (uint32_t)hk_axis_extent(axes[a]);
        }
    if (s->key_length)
        return HIST_OK;
    s->cells = hk_alloc(s->block_cells, kind->bytes);
    if (!s->cells)
        return HIST_ERROR_MEMORY;
    s->n_blocks = s->capacity = 1;
    ask_for_huge_pages(s);
    return HIST_OK;
}

hk_storage *hk_new_storage(const hk_cell_kind *kind, hist_axis_t *const *axes, size_t ndim) {
    hk_storage *s = hk_alloc(1, sizeof *s);
    return s ? unless(lay_out(s, kind, axes, ndim), s) : NULL;
}

static hist_status duplicate(void *pointer, const void *array, size_t n, size_t size) {
    if (!array || !n)
        return HIST_OK;
    HK_TRY(hk_resize(pointer, n, size));
    memcpy(*(void **)pointer, array, n * size);
    return HIST_OK;
}

static hist_status copy_blocks(hk_storage *s, const hk_storage *from, const hk_cell_kind *kind) {
    size_t n = from->n_blocks;
    *s = *from;
    s->kind = *kind;
    s->host_used = true;
    s->devices = NULL;
    s->cells = NULL;
    s->keys = s->order = s->index.slots = NULL;
    s->capacity = n;
    HK_TRY(duplicate(&s->keys, from->keys, n, s->key_length * sizeof *s->keys));
    HK_TRY(duplicate(&s->order, from->order, n, sizeof *s->order));
    HK_TRY(duplicate(&s->index.slots, from->index.slots, s->index.size, sizeof *s->index.slots));
    if (!n)
        return HIST_OK;
    HK_TRY(hk_resize(&s->cells, n, hk_block_bytes(s)));
    ask_for_huge_pages(s);
    return HIST_OK;
}

hk_storage *hk_copy_blocks(const hk_storage *from, const hk_cell_kind *kind) {
    hk_storage *s = hk_alloc(1, sizeof *s);
    return s ? unless(copy_blocks(s, from, kind), s) : NULL;
}

hk_storage *hk_copy_storage(const hk_storage *from) {
    hk_storage *s = hk_copy_blocks(from, &from->kind);
    if (s && s->cells)
        memcpy(s->cells, from->cells, s->n_blocks * hk_block_bytes(s));
    return s;
}

static void free_blocks(hk_storage *s) {
    free(s->cells);
    free(s->keys);
    free(s->order);
    free(s->index.slots);
    s->cells = NULL;
    s->keys = s->order = NULL;
    s->index = (hk_hash_index){0};
    s->n_blocks = s->capacity = 0;
}

static void free_devices(hk_storage *s) {
    while (s->devices) {
        hk_device_cells *d = s->devices;
        s->devices = d->next;
        hk_gpu_free_mark(&d->mark);
        hk_gpu_free(d->memory);
        free(d->blocks);
        free(d->slots);
        free(d);
    }
}

void hk_free_storage(hk_storage *s) {
    if (!s)
        return;
    free_devices(s);
    free_blocks(s);
    free(s);
}

void hk_clear_storage(hk_storage *s) {
    for (hk_device_cells *d = s->devices; d; d = d->next)
        hk_forget_device_cells(d);
    if (!s->host_used)
        return;
    s->host_used = false;
    if (s->key_length)
        free_blocks(s);
    else
        memset(s->cells, 0, hk_block_bytes(s));
    s->sorted = true;
}

/* ---- Keys ---- */

hk_key hk_key_at(const hk_storage *s, const size_t *index) {
    hk_key key = {0};
    for (size_t k = 0; k < s->key_length; k++)
        key.bins[k] = (uint32_t)index[s->key_axes[k]];
    return key;
}

static uint64_t hash_of(const hk_storage *s, const uint32_t *key) {
    uint64_t hash = 0;
    for (size_t k = 0; k < s->key_length; k++)
        hash = hk_mix(hash, key[k]);
    return hash;
}

static uint64_t hash_of_block(const void *s, size_t block) {
    return hash_of(s, hk_block_key(s, block));
}

static int compare_keys(const hk_storage *s, const uint32_t *a, const uint32_t *b) {
    for (size_t k = 0; k < s->key_length; k++)
        if (a[k] != b[k])
            return a[k] < b[k] ? -1 : 1;
    return 0;
}

static bool has_key(const void *s, size_t block, const void *key) {
    return compare_keys(s, hk_block_key(s, block), key) == 0;
}

static int compare_blocks(const void *a, const void *b, void *s) {
    return compare_keys(s, hk_block_key(s, *(const uint32_t *)a),
                        hk_block_key(s, *(const uint32_t *)b));
}

const uint32_t *hk_sorted_blocks(const hk_storage *s) {
    static const uint32_t ONLY = 0;
    hk_storage *changing = (hk_storage *)s;
    if (!s->sorted && s->n_blocks) {
        for (size_t block = 0; block < s->n_blocks; block++)
            changing->order[block] = (uint32_t)block;
        qsort_r(changing->order, s->n_blocks, sizeof *s->order, compare_blocks, changing);
    }
    changing->sorted = true;
    return s->order ? s->order : &ONLY;
}

/* ---- Blocks ---- */

ptrdiff_t hk_find_block(const hk_storage *s, const hk_key *key) {
    if (!s->key_length)
        return 0;
    return hk_index_find(&s->index, hash_of(s, key->bins), has_key, s, key->bins);
}

hist_status hk_reserve_blocks(hk_storage *s, size_t n) {
    if (n <= s->capacity || !s->key_length)
        return HIST_OK;
    HK_TRY(hk_resize(&s->keys, n, s->key_length * sizeof *s->keys));
    HK_TRY(hk_resize(&s->order, n, sizeof *s->order));
    HK_TRY(hk_resize(&s->cells, n, hk_block_bytes(s)));
    s->capacity = n;
    ask_for_huge_pages(s);
    return HIST_OK;
}

/* Growing by an eighth keeps the time linear and the spare room small. */
static hist_status make_room(hk_storage *s) {
    if (s->n_blocks == MOST_BLOCKS)
        return hk_fail(HIST_ERROR_VALUE,
                       "the filled combinations of categories are past the "
                       "limit of %zu",
                       MOST_BLOCKS);
    HK_TRY(hk_index_reserve(&s->index, s->n_blocks + 1, hash_of_block, s, s->n_blocks));
    if (s->n_blocks < s->capacity)
        return HIST_OK;
    return hk_reserve_blocks(s, s->capacity + s->capacity / 8 + 1);
}

hist_status hk_make_block(hk_storage *s, const hk_key *key, size_t *block) {
    ptrdiff_t found = hk_find_block(s, key);
    *block = found >= 0 ? (size_t)found : s->n_blocks;
    if (found >= 0)
        return HIST_OK;
    HK_TRY(make_room(s));
    memset(hk_host_block(s, *block), 0, hk_block_bytes(s));
    memcpy(s->keys + *block * s->key_length, key->bins, s->key_length * sizeof *s->keys);
    hk_index_add(&s->index, hash_of(s, key->bins), s->n_blocks++);
    s->order[*block] = (uint32_t)*block;
    s->sorted = s->sorted &&
                (*block == 0 || compare_blocks(&s->order[*block - 1], &s->order[*block], s) < 0);
    return HIST_OK;
}

hist_status hk_make_next_block(hk_storage *s, const hk_key *key, size_t *block) {
    ++*block;
    if (*block < s->n_blocks && (!s->key_length || has_key(s, *block, key->bins)))
        return HIST_OK;
    return hk_make_block(s, key, block);
}

void hk_truncate_blocks(hk_storage *s, size_t n) {
    while (s->n_blocks > n) {
        size_t last = --s->n_blocks;
        hk_index_remove_last(&s->index, hash_of_block(s, last), last);
        s->sorted = false;
    }
}

bool hk_same_blocks(const hk_storage *a, const hk_storage *b) {
    size_t n = a->n_blocks * a->key_length;
    return a->n_blocks == b->n_blocks && (!n || memcmp(a->keys, b->keys, n * sizeof *a->keys) == 0);
}

bool hk_is_empty_block(const hk_storage *s, size_t block) {
    return hk_is_zeros(hk_host_block(s, block), hk_block_bytes(s));
}

size_t hk_count_filled_blocks(const hk_storage *s) {
    size_t n = 0;
    for (size_t block = 0; block < s->n_blocks; block++)
        n += !hk_is_empty_block(s, block);
    return n;
}

uint32_t *hk_list_filled_blocks(const hk_storage *s, size_t *n) {
    uint32_t *filled = hk_alloc(s->n_blocks, sizeof *filled);
    const uint32_t *order = hk_sorted_blocks(s);
    *n = 0;
    for (size_t i = 0; filled && i < s->n_blocks; i++)
        if (!hk_is_empty_block(s, order[i]))
            filled[(*n)++] = order[i];
    return filled;
}

/* ---- Single cells ---- */

static void *cell_in(const hk_storage *s, size_t block, const size_t *index) {
    size_t at = 0;
    for (size_t a = 0; a < HIST_MAX_AXES; a++)
        at += s->stride[a] ? index[a] * s->stride[a] : 0;
    return (char *)hk_block_cells(s, block) + at * s->kind.bytes;
}

void *hk_find_cell(const hk_storage *s, const size_t *index) {
    hk_key key = hk_key_at(s, index);
    ptrdiff_t block = hk_find_block(s, &key);
    return block < 0 ? NULL : cell_in(s, (size_t)block, index);
}

void *hk_make_cell(hk_storage *s, const size_t *index) {
    hk_key key = hk_key_at(s, index);
    size_t block;
    return hk_make_block(s, &key, &block) ? NULL : cell_in(s, block, index);
}
