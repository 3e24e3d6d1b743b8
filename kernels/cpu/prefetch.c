#include "kernels/cpu/prefetch.h"

static void follow(hk_streams *ahead, hk_stream stream) {
    if (stream.step && ahead->n < HK_STREAMS)
        ahead->streams[ahead->n++] = stream;
}

static bool is_read_in_place(const hk_column *column) {
    return column->type <= HIST_F32 && !column->per_event &&
           (size_t)column->stride == hk_type_size(column->type);
}

/* A column's rows in the next chunk, which is assumed to have as many events as this one. */
static hk_stream stream_of(const hk_chunk *chunk, const hk_column *column, bool per_event) {
    if (!column->data || (per_event && (!chunk->by_event || chunk->n_events > HK_CHUNK)))
        return (hk_stream){0};
    if (!per_event)
        return (hk_stream){hk_element(column, chunk->first + HK_CHUNK), column->stride * HK_ROUND};
    size_t n = chunk->n_events;
    return (hk_stream){hk_element(column, chunk->first_event + n),
                       column->stride * (ptrdiff_t)(n + HK_CHUNK / HK_ROUND) /
                           (HK_CHUNK / HK_ROUND)};
}

static void follow_column(hk_streams *ahead, const hk_chunk *chunk, const hk_column *column) {
    follow(ahead, stream_of(chunk, column, column->per_event));
}

static void follow_if_copied(hk_streams *ahead, const hk_chunk *chunk, const hk_column *column) {
    if (!is_read_in_place(column))
        follow_column(ahead, chunk, column);
}

/* Coordinates that are read in place are prefetched by the passes that find their cells. */
void hk_choose_streams(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, bool in_pass) {
    ahead->n = 0;
    if (in_pass)
        follow_if_copied(ahead, chunk, &job->weights->column);
    else
        follow_column(ahead, chunk, &job->weights->column);
    for (size_t a = 0; a < job->n_axes; a++)
        follow_if_copied(ahead, chunk, &job->axes[a].column);
    follow_column(ahead, chunk, &job->value);
    follow(ahead, stream_of(chunk, &job->offsets, true));
    for (size_t m = 0; m < job->n_masks; m++)
        follow_column(ahead, chunk, &job->masks[m]);
}
