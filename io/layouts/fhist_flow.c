/* The flow bins in FHist's layout: one list, in the order of a dense array without the visible. */
#include "io/layouts/layout.h"

static size_t count_flow_cells(const hist_t *h) {
    hk_box all = hk_box_of(h, HIST_FLOW), visible = hk_box_of(h, 0);
    return hk_box_size(h, &all) - hk_box_size(h, &visible);
}

/* An attribute is several times faster to read than a dataset, but has to be small. */
static bool is_attribute(size_t n_flow) {
    return n_flow * sizeof(hk_cell) <= HK_HEADER_BYTES;
}

/* A flow cell's place in the dense array, less the visible cells before it. */
static size_t place_in_list(const hist_t *h, const size_t *index) {
    size_t place = 0, visible = 0;
    bool inside = true;
    for (size_t a = 0; a < h->ndim; a++) {
        const hist_axis_t *axis = h->axes[a];
        place = place * hk_axis_extent(axis) + index[a];
        size_t before = index[a] < hk_underflow(axis) ? 0 : index[a] - hk_underflow(axis);
        visible = visible * axis->nbins + (inside ? before : 0);
        inside &= !hk_is_flow(axis, index[a]);
    }
    return place - visible;
}

typedef hist_status flow_handler(hist_t *h, const size_t *index, hk_cell *listed);

static hist_status for_each_flow_cell(hist_t *h, hk_run run, flow_handler *handle, hk_cell *list) {
    while (hk_next_run(&run)) {
        const hist_axis_t *along = h->axes[run.axis];
        bool all = hk_run_in_flow(&run);
        size_t index[HIST_MAX_AXES];
        memcpy(index, run.index, sizeof index);
        for (size_t i = 0; i < run.n; i++) {
            i += !all && i == hk_underflow(along) ? along->nbins : 0;
            index[run.axis] = i;
            if (i < run.n)
                HK_TRY(handle(h, index, &list[place_in_list(h, index)]));
        }
    }
    return HIST_OK;
}

static hist_status copy_out(hist_t *h, const size_t *index, hk_cell *listed) {
    *listed = hk_shown(h, hk_find_cell(&h->storage, index));
    return HIST_OK;
}

static hist_status copy_in(hist_t *h, const size_t *index, hk_cell *listed) {
    if (hk_is_zeros(listed, sizeof *listed))
        return HIST_OK;
    void *cell = hk_make_cell(&h->storage, index);
    if (!cell)
        return hist_last_status();
    hk_write_cells(&h->storage, cell, 1, HK_COUNTS, &listed->count, 1);
    hk_write_cells(&h->storage, cell, 1, HK_SUMW2, &listed->sumw2, 1);
    return HIST_OK;
}

static hist_status make_tile(void *list, const hk_tile *tile) {
    memcpy(tile->numbers, (hk_cell *)list + tile->start[0], tile->n * sizeof(double));
    return HIST_OK;
}

/* Zeros are not copied, so that the list's empty pages are never touched. */
static hist_status take_tile(void *list, const hk_tile *tile) {
    for (size_t i = 0; i < tile->n; i++) {
        const double *number = (const double *)tile->numbers + i;
        size_t row = tile->start[0] + i / tile->count[1];
        if (!hk_is_zeros(number, sizeof *number))
            ((double *)list)[2 * row + tile->start[1] + i % tile->count[1]] = *number;
    }
    return HIST_OK;
}

static hist_status write_list(hid_t group, const hist_t *h, const hsize_t *shape, hk_cell *list) {
    hk_box all = hk_box_of(h, HIST_FLOW);
    HK_TRY(for_each_flow_cell((hist_t *)h, hk_runs(h, &all), copy_out, list));
    if (is_attribute(shape[0]))
        return hk_write_attribute(group, "flow", H5T_NATIVE_DOUBLE, 2, shape, list);
    hk_tiling tiling = hk_row_tiling(2, shape);
    tiling.compressed = hk_is_sparse(h);
    return hk_write_tiles(group, "flow", H5T_NATIVE_DOUBLE, &tiling, make_tile, list);
}

hist_status hk_write_flow(hid_t group, const hist_t *h) {
    hsize_t shape[] = {count_flow_cells(h), 2};
    if (shape[0] == 0)
        return HIST_OK;
    hk_cell *list = hk_alloc(shape[0], sizeof *list);
    hist_status status = list ? write_list(group, h, shape, list) : HIST_ERROR_MEMORY;
    free(list);
    return status;
}

static hist_status read_list(const hk_array *array, hist_t *h, hk_cell *list) {
    HK_TRY(array->attribute ? hk_read_doubles(array, (double *)list)
                            : hk_read_tiles(array, H5T_NATIVE_DOUBLE, take_tile, list));
    hk_box all = hk_box_of(h, HIST_FLOW);
    return for_each_flow_cell(h, hk_all_runs(h, &all), copy_in, list);
}

hist_status hk_read_flow(hk_object group, hist_t *h) {
    hsize_t shape[] = {count_flow_cells(h), 2};
    if (shape[0] == 0)
        return HIST_OK;
    HK_ARRAY(array);
    HK_TRY((is_attribute(shape[0]) ? hk_open_attribute : hk_open_dataset)(group, "flow", &array));
    HK_TRY(hk_check_shape(&array, 2, shape));
    hk_cell *list = hk_alloc(shape[0], sizeof *list);
    hist_status status = list ? read_list(&array, h, list) : HIST_ERROR_MEMORY;
    free(list);
    return status;
}
