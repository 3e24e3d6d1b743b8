/* The content at given coordinates. Points go in chunks, one axis at a time, through the tables
 * that fills use. Columns of categories repeat a few values, so caches spare most hashing. */
#include "src/operations/lookup.h"

#include "histkit/operations.h"
#include "src/fill/steps.h"
#include "src/storage/dense.h"
#include "src/tables.h"

enum { CHUNK = 256 /* points; their arrays stay in the first-level cache */, CACHE_BITS = 6 };

/* An entry of a direct-mapped cache, from a label to its bin or from a combination to its block. */
typedef struct memo {
    uint64_t question;
    ptrdiff_t answer;
    bool known;
} memo;

typedef struct search {
    const hist_t *h;
    bool clamp;
    size_t n;                    /* points in this chunk */
    uint32_t cell[CHUNK];        /* within the block */
    uint64_t combination[CHUNK]; /* of categories, the first axis slowest */
    bool outside[CHUNK];
    memo bins[HIST_MAX_AXES][1 << CACHE_BITS], blocks[1 << CACHE_BITS];
} search;

static memo *memo_for(memo *cache, uint64_t question) {
    memo *slot = &cache[hk_hash(question, CACHE_BITS)];
    slot->known &= slot->question == question;
    slot->question = question;
    return slot;
}

/* ---- Reading columns ---- */

static hk_column from_row(const hist_column *given, size_t row) {
    hk_column column = hk_column_of(given);
    column.data = hk_element(&column, row);
    return column;
}

static double number_at(const hk_column *column, size_t row) {
    const char *at = hk_element(column, row);
    double wide;
    float narrow;
    if (column->type == HIST_F64)
        return *(double *)memcpy(&wide, at, sizeof wide);
    if (column->type == HIST_F32)
        return *(float *)memcpy(&narrow, at, sizeof narrow);
    return hk_read_double(at, column->type);
}

/* ---- One axis of a chunk ---- */

hk_visible hk_visible_bins(const hist_t *h, size_t a, bool clamp) {
    const hist_axis_t *axis = h->axes[a];
    return (hk_visible){h->axis_tables[a].f64, clamp ? -INFINITY : axis->edges[0],
                        clamp ? INFINITY : nextafter(axis->edges[axis->nbins], -INFINITY),
                        (uint32_t)axis->nbins};
}

static void locate_numbers(search *s, size_t a, hk_column column) {
    const hk_visible visible = hk_visible_bins(s->h, a, s->clamp);
    const uint32_t first = hk_underflow(s->h->axes[a]), stride = hk_stride(s->h->storage, a);
    for (size_t i = 0, n = s->n; i < n; i++) {
        double x = number_at(&column, i);
        s->cell[i] += (first + hk_nearest_bin(&visible, x)) * stride;
        s->outside[i] |= hk_is_outside(&visible, x);
    }
}

static ptrdiff_t bin_of_integer(search *s, size_t a, const hk_column *column, size_t row) {
    int64_t integer;
    if (!hk_label_at(column, row, &integer))
        return -1;
    memo *bin = memo_for(s->bins[a], (uint64_t)integer);
    if (!bin->known)
        bin->answer = hk_category_find(s->h->axes[a], (hk_category){.integer = integer});
    bin->known = true;
    return bin->answer;
}

static void locate_categories(search *s, size_t a, hk_column column) {
    const hist_axis_t *axis = s->h->axes[a];
    ptrdiff_t bin = -1;
    if (column.type == HIST_STRING)
        bin = hk_category_find(axis, (hk_category){.string = *(const char *const *)column.data});
    for (size_t i = 0, n = s->n; i < n; i++) {
        if (column.type != HIST_STRING)
            bin = bin_of_integer(s, a, &column, i);
        s->combination[i] = s->combination[i] * axis->nbins + (uint64_t)bin;
        s->outside[i] |= bin < 0;
    }
}

/* ---- The cells of a chunk ---- */

static ptrdiff_t block_of(search *s, uint64_t combination) {
    const hk_storage *storage = s->h->storage;
    memo *block = memo_for(s->blocks, combination);
    if (!block->known) {
        hk_key key = {0};
        for (size_t k = hk_key_length(storage); k-- > 0;) {
            size_t nbins = s->h->axes[hk_key_axis(storage, k)]->nbins;
            key.bins[k] = (uint32_t)(combination % nbins);
            combination /= nbins;
        }
        block->answer = hk_find_block(storage, &key);
    }
    block->known = true;
    return block->answer;
}

static void read_counts(search *s, double *counts) {
    const hk_storage *storage = s->h->storage;
    const bool plain = hk_is_plain_sums(s->h), keyed = hk_key_length(storage);
    for (size_t i = 0, n = s->n; i < n; i++) {
        ptrdiff_t block = s->outside[i] ? -1 : keyed ? block_of(s, s->combination[i]) : 0;
        size_t at = (size_t)block * hk_cells_per_block(storage) + s->cell[i];
        if (block < 0)
            counts[i] = s->outside[i] ? NAN : 0;
        else if (plain)
            counts[i] = ((const hk_cell *)hk_block_cells(storage, 0))[at].count;
        else
            hk_read_cells(storage, hk_cell_after(storage, hk_block_cells(storage, 0), at), 1,
                          HK_COUNTS, &counts[i], 1);
    }
}

static void look_up(search *s, const hist_column *coords, size_t row, double *counts) {
    memset(s->cell, 0, sizeof s->cell);
    memset(s->combination, 0, sizeof s->combination);
    memset(s->outside, 0, sizeof s->outside);
    for (size_t a = 0; a < s->h->ndim; a++)
        if (hk_has_categories(s->h->axes[a]))
            locate_categories(s, a, from_row(&coords[a], row));
        else
            locate_numbers(s, a, from_row(&coords[a], row));
    read_counts(s, counts);
}

/* ---- The calls ---- */

static hist_status check_column(const hist_t *h, size_t a, const hist_column *column, size_t n,
                                const hist_column *offsets) {
    const hist_axis_t *axis = h->axes[a];
    bool string = column->type == HIST_STRING, single = column->per == HIST_PER_CALL;
    bool per_event = offsets && offsets->length && column->per == HIST_PER_EVENT;
    size_t length = single ? 1 : per_event ? offsets->length - 1 : n;
    if (!string && !hk_is_number(column->type))
        return hk_fail(HIST_ERROR_TYPE, "there is no element type %u", column->type);
    if (string != hk_has_strings(axis))
        return hk_fail(HIST_ERROR_TYPE, "the lookup has %s, but %s holds %s",
                       string ? "a string" : "numbers", hk_axis_tag(axis, a).text,
                       string ? "numbers" : "strings");
    if (!single && (string || (column->per != HIST_PER_ENTRY && !per_event)))
        return hk_fail(HIST_ERROR_VALUE, "the column for %s must be HIST_PER_CALL%s",
                       hk_axis_tag(axis, a).text, string ? "" : " or HIST_PER_ENTRY");
    if (column->length != length)
        return hk_fail(HIST_ERROR_VALUE, "the column for %s has %zu elements, not %zu",
                       hk_axis_tag(axis, a).text, column->length, length);
    if (n && (!column->data || (string && !*(const char *const *)column->data)))
        return hk_fail(HIST_ERROR_VALUE, "the column for %s is NULL", hk_axis_tag(axis, a).text);
    return HIST_OK;
}

hist_status hk_prepare_lookup(const hist_t *h, const hist_column *coords, size_t n,
                              const hist_column *offsets) {
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(check_column(h, a, &coords[a], n, offsets));
    return hk_make_tables((hist_t *)h); /* a cache, so h counts as unchanged */
}

hist_status hist_lookup_columns(const hist_t *h, const hist_column *coords, size_t n,
                                double *counts, bool *inside, unsigned flags) {
    if (hk_check_flags(flags, HIST_CLAMP) || hk_given(coords) || (n && hk_given(counts)))
        return HIST_ERROR_VALUE;
    HK_TRY(hk_lock_current(h));
    hist_status status = hk_prepare_lookup(h, coords, n, NULL);
    search s = {.h = h, .clamp = flags & HIST_CLAMP};
    for (size_t row = 0; !status && row < n; row += CHUNK) {
        s.n = n - row < CHUNK ? n - row : CHUNK;
        look_up(&s, coords, row, counts + row);
        for (size_t i = 0; inside && i < s.n; i++)
            inside[row + i] = !s.outside[i];
    }
    hk_unlock(h);
    return status;
}

hist_status hist_lookup(const hist_t *h, const double *points, size_t n, double *counts,
                        bool *inside) {
    if (n && (hk_given(points) || hk_given(counts)))
        return HIST_ERROR_VALUE;
    hist_column coords[HIST_MAX_AXES] = {0};
    for (size_t a = 0, ndim = hist_ndim(h); n && a < ndim; a++)
        coords[a] = (hist_column){points + a, n, .stride = (ptrdiff_t)(ndim * sizeof *points)};
    return hist_lookup_columns(h, coords, n, counts, inside, 0);
}
