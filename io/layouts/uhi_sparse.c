#include "io/layouts/uhi_sparse.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "src/storage/algebra.h"

/* ---- Reading ---- */

typedef struct reading {
    hk_transfer to;
    const hk_array *index;
    uint64_t checksum;
} reading;

/* `at` is the cell's column of the index. A cell that is listed twice gets the sum of its counts.
 */
static hist_status add_listed(const hk_transfer *r, const int64_t *at, size_t stride,
                              double number) {
    size_t index[HIST_MAX_AXES] = {0};
    const hk_box *box = &r->cover->box;
    bool beyond = false;
    for (size_t a = 0; a < r->h->ndim; a++, at += stride) {
        if ((uint64_t)*at >= box->stop[a] - box->first[a])
            return hk_fail(HIST_ERROR_FORMAT, "index has %" PRId64 ", outside axis %zu", *at, a);
        index[a] = box->first[a] + (size_t)*at;
        beyond |= index[a] >= hk_axis_extent(r->h->axes[a]);
    }
    if (hk_follows_weights(r->member)) {
        void *weighted = beyond ? NULL : hk_find_cell(r->h->storage, index);
        if (weighted)
            hk_write_cells(r->h->storage, weighted, 1, r->member, &number, 1);
        return HIST_OK;
    }
    if (beyond || hk_is_zeros(&number, sizeof number))
        return number == 0 ? HIST_OK : hk_refuse_category_flow();
    void *cell = hk_make_cell(r->h->storage, index);
    if (!cell)
        return hist_last_status();
    double before = hk_number_in(r->h, cell, r->member);
    if (before != 0 && hk_is_profile(r->h))
        return hk_fail(HIST_ERROR_FORMAT, "index lists a cell twice, and means do not add");
    hk_write_cells(r->h->storage, cell, 1, r->member,
                   &(double){before == 0 ? number : before + number}, 1);
    return HIST_OK;
}

hist_status hk_take_listed(const hk_transfer *t, const int64_t *index, const double *numbers,
                           size_t n) {
    for (size_t i = 0; i < n; i++)
        HK_TRY(add_listed(t, index + i, n, numbers[i]));
    return HIST_OK;
}

static hist_status take_values(void *context, const hk_tile *values) {
    reading *r = context;
    size_t ndim = r->to.h->ndim;
    HK_FREED int64_t *at = NULL; /* the columns of the index that go with these values */
    HK_TRY(hk_resize(&at, ndim * values->n, sizeof *at));
    const hk_tile columns = {2, {0, values->start[0]}, {ndim, values->n}, ndim * values->n, at};
    HK_TRY(hk_read_tile(r->index, H5T_NATIVE_INT64, &columns, &r->checksum));
    return hk_take_listed(&r->to, at, values->numbers, values->n);
}

/* For an index of floats, whose fractions would be cut off when it is read as integers. */
static hist_status check_whole(HK_UNUSED void *context, const hk_tile *index) {
    for (const double *at = index->numbers, *end = at + index->n; at < end; at++)
        if (*at != floor(*at))
            return hk_fail(HIST_ERROR_FORMAT, "index has %s, which is no bin", hk_digits(*at).text);
    return HIST_OK;
}

hist_status hk_read_sparse(hk_object storage, const hk_array *values, hist_t *h,
                           const hk_cover *cover, hk_member member) {
    HK_ARRAY(index);
    HK_TRY(hk_open_dataset(storage, "index", &index));
    HK_TRY(hk_check_list(values, MIN(hk_box_size(h, &cover->box), UINT32_MAX)));
    HK_TRY(hk_check_shape(&index, 2, (hsize_t[]){h->ndim, values->n}));
    if (index.kind == H5T_FLOAT)
        HK_TRY(hk_read_tiles(&index, H5T_NATIVE_DOUBLE, check_whole, NULL));
    reading r = {{h, cover, member}, .index = &index};
    HK_TRY(hk_read_tiles(values, H5T_NATIVE_DOUBLE, take_values, &r));
    return hk_check_checksum(&index, r.checksum);
}

/* ---- Writing ---- */

/* Goes through the cells that are not empty. Each array, and each row of the index, is one pass. */
typedef struct cursor {
    const hist_t *h;
    hk_member member;
    hk_run run;
    size_t i; /* in the run */
} cursor;

static void rewind_cursor(cursor *c) {
    hk_box all = hk_box_of(c->h, HIST_FLOW);
    c->run = hk_runs(c->h, &all);
    c->i = c->run.n;
}

/* NULL after the last. */
static const void *next_cell(cursor *c) {
    size_t bytes = hk_kind_of(c->h->storage)->bytes;
    for (;;) {
        if (++c->i >= c->run.n) {
            c->i = 0;
            if (!hk_next_run(&c->run))
                return NULL;
        }
        const char *cell = (const char *)c->run.cells + c->i * bytes;
        if (!hk_is_zeros(cell, bytes))
            return cell;
    }
}

static hist_status make_index(void *context, const hk_tile *tile) {
    cursor *c = context;
    int64_t *at = tile->numbers;
    for (size_t a = tile->start[0]; a < tile->start[0] + tile->count[0]; a++) {
        if (tile->start[1] == 0)
            rewind_cursor(c);
        for (size_t i = 0; i < tile->count[1] && next_cell(c); i++)
            *at++ = (int64_t)(c->run.index[a] + (a == c->run.axis ? c->i : 0));
    }
    return HIST_OK;
}

static hist_status make_values(void *context, const hk_tile *tile) {
    cursor *c = context;
    if (tile->start[0] == 0)
        rewind_cursor(c);
    for (size_t i = 0; i < tile->n; i++)
        hk_read_cells(c->h->storage, next_cell(c), 1, c->member, (double *)tile->numbers + i, 1);
    return HIST_OK;
}

size_t hk_count_listed(const hist_t *h) {
    cursor c = {.h = h};
    size_t n = 0;
    for (rewind_cursor(&c); next_cell(&c);)
        n++;
    return n;
}

void hk_list_indices(const hist_t *h, int64_t *index, size_t n) {
    make_index(&(cursor){.h = h}, &(hk_tile){2, .count = {h->ndim, n}, .numbers = index});
}

void hk_list_numbers(const hist_t *h, hk_member member, double *numbers, size_t n) {
    make_values(&(cursor){.h = h, .member = member}, &(hk_tile){1, .n = n, .numbers = numbers});
}

hist_status hk_write_sparse_index(hid_t storage, const hist_t *h) {
    cursor c = {.h = h};
    hk_tiling list = hk_row_tiling(1, &(hsize_t){hk_count_listed(h)});
    hk_tiling index = {2, {h->ndim, list.shape[0]}, {1, list.tile[0]}, .compressed = true};
    return hk_write_tiles(storage, "index", H5T_NATIVE_INT64, &index, make_index, &c);
}

hist_status hk_write_sparse(hid_t storage, const char *name, const hist_t *h, hk_member member) {
    cursor c = {.h = h, .member = member};
    hk_tiling list = hk_row_tiling(1, &(hsize_t){hk_count_listed(h)});
    return hk_write_tiles(storage, name, H5T_NATIVE_DOUBLE, &list, make_values, &c);
}
