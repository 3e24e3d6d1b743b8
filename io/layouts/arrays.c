/* Moving bins between a histogram's storage and an array in a file. */
#include <stdlib.h>

#include "io/layouts/layout.h"

/* The histogram's axis for a dimension of the array. */
static size_t axis_of(const hist_t *h, const hk_block *block, size_t dimension) {
    return block->reversed ? h->ndim - 1 - dimension : dimension;
}

size_t hk_block_shape(const hist_t *h, const hk_block *block, hsize_t *shape) {
    size_t n = 1;
    for (size_t d = 0; d < h->ndim; d++) {
        shape[d] = block->count[axis_of(h, block, d)];
        n *= shape[d];
    }
    return n;
}

/* Walks the array row by row, a row being its fastest dimension. */
typedef struct row {
    size_t index[HIST_MAX_AXES]; /* in the block, for each axis */
    size_t length;
    size_t stored;       /* how many of its elements have a cell */
    size_t cell, stride; /* where those are */
} row;

static void locate(const hist_t *h, const hk_block *block, row *r) {
    size_t fastest = axis_of(h, block, h->ndim - 1), stride = 1;
    r->length = r->stored = block->count[fastest];
    r->cell = 0;
    for (size_t a = h->ndim; a-- > 0;) {
        size_t extent = hk_axis_extent(h->axes[a]), at = block->first[a] + r->index[a];
        if (at >= extent)
            r->stored = 0;
        else if (a == fastest && r->stored > extent - at)
            r->stored = extent - at;
        if (a == fastest)
            r->stride = stride;
        r->cell += at * stride;
        stride *= extent;
    }
}

static void advance(const hist_t *h, const hk_block *block, row *r) {
    for (size_t d = h->ndim - 1; d-- > 0;) {
        size_t a = axis_of(h, block, d);
        if (++r->index[a] < block->count[a])
            return;
        r->index[a] = 0;
    }
}

static double *element(const hist_t *h, const row *r, size_t i, hk_member member) {
    hk_cell *cell = &h->cells[r->cell + i * r->stride];
    return member == HK_COUNTS ? &cell->count : &cell->sumw2;
}

hist_status hk_store_block(hist_t *h, const hk_block *block, hk_member member, const double *data) {
    hsize_t shape[HIST_MAX_AXES];
    const double *end = data + hk_block_shape(h, block, shape);
    for (row r = {0}; data < end; data += r.length, advance(h, block, &r)) {
        locate(h, block, &r);
        for (size_t i = 0; i < r.stored; i++)
            *element(h, &r, i, member) = data[i];
        for (size_t i = r.stored; i < r.length; i++)
            if (data[i] != 0)
                return hk_fail(HIST_ERROR_FORMAT, "a category axis has entries in its flow bin, "
                                                  "and histkit's category axes have none");
    }
    return HIST_OK;
}

hist_status hk_read_block(const hk_array *array, hist_t *h, const hk_block *block,
                          hk_member member) {
    hsize_t shape[HIST_MAX_AXES];
    size_t n = hk_block_shape(h, block, shape);
    HK_TRY(hk_check_shape(array, (int)h->ndim, shape));
    double *data = hk_alloc(n, sizeof *data);
    hist_status status = data ? hk_read_doubles(array, data) : HIST_ERROR_MEMORY;
    if (!status)
        status = hk_store_block(h, block, member, data);
    free(data);
    return status;
}

hist_status hk_write_block(hid_t group, const char *name, const hist_t *h, const hk_block *block,
                           hk_member member) {
    hsize_t shape[HIST_MAX_AXES];
    size_t n = hk_block_shape(h, block, shape), done = 0;
    double *data = hk_alloc(n, sizeof *data);
    if (!data)
        return HIST_ERROR_MEMORY;
    for (row r = {0}; done < n; done += r.length, advance(h, block, &r)) {
        locate(h, block, &r);
        for (size_t i = 0; i < r.stored; i++)
            data[done + i] = *element(h, &r, i, member);
    }
    hist_status status =
        hk_write_dataset(group, name, H5T_NATIVE_DOUBLE, (int)h->ndim, shape, data);
    free(data);
    return status;
}
