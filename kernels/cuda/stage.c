#include "kernels/cuda/stage.h"

/* The device has no long double. */
static uint16_t staged_type(unsigned type) {
    return hk_plain_type(type) == HIST_LONG_DOUBLE ? HIST_F64 : (uint16_t)type;
}

static bool is_same(const hk_piece *a, const hk_piece *b) {
    return a->from.data == b->from.data && a->from.stride == b->from.stride &&
           a->from.type == b->from.type && a->count == b->count;
}

/* Makes the column read rows [first, stop) from the stage. */
static void stage_column(hk_stage_slice *slice, hk_column *column, size_t first, size_t stop,
                         const hk_stage *stage) {
    hk_piece wanted = {*column, column->stride ? stop - first : 1, slice->size};
    wanted.from.data = hk_element(column, first);
    size_t size = hk_type_size(staged_type(column->type)), i = 0;
    while (i < slice->n_pieces && !is_same(&slice->pieces[i], &wanted))
        i++;
    if (i == slice->n_pieces) {
        slice->pieces[slice->n_pieces++] = wanted;
        slice->size += (wanted.count * size / HK_PIECE_ALIGNMENT + 1) * HK_PIECE_ALIGNMENT;
    }
    column->type = staged_type(column->type);
    column->stride = column->stride ? (ptrdiff_t)size : 0;
    column->data = stage->device + slice->pieces[i].at - (ptrdiff_t)first * column->stride;
    column->place = HK_ON_DEVICE;
}

/* The entry at a fraction of the rows. It may lie inside an event, so no event is too large. */
static hk_gpu_error entry_at(const hk_gpu_scope *scope, const hk_job *job, double fraction,
                             size_t *entry) {
    size_t rows = job->offsets.data ? job->stop_event : job->stop;
    double position = fraction * (double)rows;
    size_t row = (size_t)position;
    *entry = row < rows ? row : job->stop;
    if (!job->offsets.data || row >= rows)
        return 0;
    int64_t start, end;
    HK_CUDA(hk_gpu_integer_at(scope, &job->offsets, row, &start));
    HK_CUDA(hk_gpu_integer_at(scope, &job->offsets, row + 1, &end));
    *entry = (size_t)(start - job->first_offset) +
             (size_t)((position - (double)row) * (double)(end - start));
    return 0;
}

static hk_gpu_error cut_job(hk_stage_slice *slice, const hk_gpu_scope *scope, const hk_job *whole,
                            hk_job *job, double from, double to, const hk_stage *stage) {
    HK_CUDA(entry_at(scope, whole, from, &job->first));
    HK_CUDA(entry_at(scope, whole, to, &job->stop));
    if (job->first == job->stop)
        return 0;
    /* A jagged job needs the event in which the slice ends. A flat job takes that extra row too, so
     * that the two can share a piece. */
    bool jagged = job->offsets.data != NULL;
    size_t rows = jagged ? whole->stop_event : whole->stop;
    size_t first_row = (size_t)(from * (double)rows), stop_row = (size_t)(to * (double)rows) + 1;
    stop_row = stop_row < rows ? stop_row : rows;
    job->first_event = jagged ? first_row : 0;
    job->stop_event = jagged ? stop_row : 0;
    for (size_t i = 0; i < hk_count_columns(job); i++) {
        hk_column *column = hk_nth_column(job, i);
        bool is_offsets = column == &job->offsets;
        if (!hk_on_host(column))
            continue;
        if (jagged && !column->per_event && !is_offsets)
            stage_column(slice, column, job->first, job->stop, stage);
        else
            stage_column(slice, column, first_row, stop_row + is_offsets, stage);
    }
    return 0;
}

hk_gpu_error hk_cut_slice(hk_stage_slice *slice, const hk_gpu_scope *scope, const hk_job *jobs,
                          size_t n, double from, double to, const hk_stage *stage) {
    slice->n_pieces = slice->size = 0;
    hk_weight *weights = slice->weights;
    hk_column *regions = slice->regions;
    for (size_t i = 0; i < n; i++) {
        slice->jobs[i] = jobs[i];
        slice->jobs[i].weights =
            memcpy(weights, jobs[i].weights, jobs[i].n_weights * sizeof *weights);
        weights += jobs[i].n_weights;
        if (jobs[i].regions) {
            slice->jobs[i].regions =
                memcpy(regions, jobs[i].regions, jobs[i].n_regions * sizeof *regions);
            regions += jobs[i].n_regions;
        }
        HK_CUDA(cut_job(slice, scope, &jobs[i], &slice->jobs[i], from, to, stage));
    }
    return 0;
}

/* Inlined with a constant size, each copy is one move. */
static inline void gather(char *to, hk_column from, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, hk_element(&from, i), size);
}

static void pack(char *to, const hk_piece *piece) {
    size_t size = hk_type_size(piece->from.type);
    if (hk_plain_type(piece->from.type) == HIST_LONG_DOUBLE)
        for (size_t i = 0; i < piece->count; i++)
            ((double *)to)[i] = hk_read_double(hk_element(&piece->from, i), piece->from.type);
    else if (piece->from.stride == (ptrdiff_t)size)
        memcpy(to, piece->from.data, piece->count * size);
    else if (size == 8)
        gather(to, piece->from, piece->count, 8);
    else if (size == 4)
        gather(to, piece->from, piece->count, 4);
    else
        gather(to, piece->from, piece->count, size);
}

hk_gpu_error hk_send_slice(const hk_stage_slice *slice, const hk_stage *stage) {
    for (const hk_piece *piece = slice->pieces; piece < slice->pieces + slice->n_pieces; piece++) {
        const hk_column *column = &piece->from;
        size_t size = hk_type_size(staged_type(column->type));
        bool direct = column->place == HK_PINNED && column->stride == (ptrdiff_t)size &&
                      column->type == staged_type(column->type);
        if (!direct)
            pack(stage->pinned + piece->at, piece);
        HK_CUDA(cudaMemcpyAsync(stage->device + piece->at,
                                direct ? column->data : stage->pinned + piece->at,
                                piece->count * size, cudaMemcpyHostToDevice, stage->stream));
    }
    return 0;
}
