#include "io/layouts/fhist_flow.h"

#include "io/layouts/arrays.h"

static size_t count_flow_cells(const hist_t *h) {
    hk_box all = hk_box_of(h, HIST_FLOW), visible = hk_box_of(h, 0);
    return hk_box_size(h, &all) - hk_box_size(h, &visible);
}

/* An attribute is several times faster to read than a dataset, but has to be small. */
static bool is_attribute(size_t n_flow) {
    return n_flow * sizeof(hk_cell) <= HK_HEADER_BYTES;
}

typedef struct flow_list {
    hist_t *h;
    size_t spanned[HIST_MAX_AXES]; /* the cells that one bin of this axis spans on the later axes */
    size_t listed[HIST_MAX_AXES];  /* the flow cells among those */
} flow_list;

static flow_list list_of(const hist_t *h) {
    flow_list list = {.h = (hist_t *)h};
    for (size_t a = h->ndim, all = 1, visible = 1; a-- > 0;) {
        list.spanned[a] = all;
        list.listed[a] = all - visible;
        all *= hk_axis_extent(h->axes[a]);
        visible *= h->axes[a]->nbins;
    }
    return list;
}

/* Finds the cell that a row of the list stands for. Under a flow bin of one axis, the list has all
 * cells of the later axes; under a visible bin, only their flow cells. */
static void find_index(const flow_list *list, size_t row, size_t *index) {
    bool in_flow = false;
    for (size_t a = 0; a < list->h->ndim; a++) {
        const hist_axis_t *axis = list->h->axes[a];
        size_t under = hk_underflow(axis) * list->spanned[a];
        size_t visible = axis->nbins * list->listed[a];
        if (in_flow || row < under) {
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with no cells there is no row */
            index[a] = row / list->spanned[a];
            row %= list->spanned[a];
            in_flow = true;
        } else if (row - under < visible) {
            index[a] = hk_underflow(axis) + (row - under) / list->listed[a];
            row = (row - under) % list->listed[a];
        } else {
            index[a] = hk_underflow(axis) + axis->nbins;
            row -= under + visible;
            in_flow = true;
        }
    }
}

static hist_status make_tile(void *context, const hk_tile *tile) {
    const flow_list *list = context;
    for (size_t i = 0, index[HIST_MAX_AXES]; i < tile->count[0]; i++) {
        find_index(list, tile->start[0] + i, index);
        const void *cell = hk_find_cell(list->h->storage, index);
        ((hk_cell *)tile->numbers)[i] = cell ? hk_shown(list->h, cell) : (hk_cell){0};
    }
    return HIST_OK;
}

/* Zeros are left out, so that they make no block. */
static hist_status take_tile(void *context, const hk_tile *tile) {
    const flow_list *list = context;
    hk_storage *s = list->h->storage;
    for (size_t i = 0, index[HIST_MAX_AXES]; i < tile->n; i++) {
        const double *number = (const double *)tile->numbers + i;
        if (hk_is_zeros(number, sizeof *number))
            continue;
        find_index(list, tile->start[0] + i / tile->count[1], index);
        void *cell = hk_make_cell(s, index);
        if (!cell)
            return hist_last_status();
        hk_write_cells(s, cell, 1, tile->start[1] + i % tile->count[1] ? HK_SUMW2 : HK_COUNTS,
                       number, 1);
    }
    return HIST_OK;
}

hist_status hk_write_flow(hid_t group, const hist_t *h) {
    size_t n = count_flow_cells(h);
    if (n == 0)
        return HIST_OK;
    flow_list list = list_of(h);
    if (!is_attribute(n)) {
        hk_tiling tiling = hk_row_tiling(2, (hsize_t[]){n, 2});
        tiling.compressed = hk_is_sparse(h);
        return hk_write_tiles(group, "flow", H5T_NATIVE_DOUBLE, &tiling, make_tile, &list);
    }
    HK_FREED hk_cell *cells = hk_alloc(n, sizeof *cells);
    const hk_tile all = {2, .count = {n, 2}, .numbers = cells};
    HK_TRY(cells ? make_tile(&list, &all) : HIST_ERROR_MEMORY);
    return hk_write_attribute(group, "flow", H5T_NATIVE_DOUBLE, 2, all.count, cells);
}

hist_status hk_read_flow(hk_object group, hist_t *h) {
    size_t n = count_flow_cells(h);
    if (n == 0)
        return HIST_OK;
    flow_list list = list_of(h);
    HK_ARRAY(array);
    HK_TRY((is_attribute(n) ? hk_open_attribute : hk_open_dataset)(group, "flow", &array));
    HK_TRY(hk_check_shape(&array, 2, (hsize_t[]){n, 2}));
    return hk_read_tiles(&array, H5T_NATIVE_DOUBLE, take_tile, &list);
}
