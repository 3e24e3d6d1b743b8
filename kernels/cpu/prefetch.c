#include "kernels/cpu/prefetch.h"

static void follow(hk_streams *ahead, hk_stream stream) {
    if (stream.step && ahead->n < HK_STREAMS)
        ahead->streams[ahead->n++] = stream;
}

static bool is_read_in_place(const hk_column *column) {
    return column->type <= HIST_F32 && !column->per_event &&
           (size_t)column->stride == hk_type_size(column->type);
}

/* Entries by which fetching leads. More than a chunk of each column would crowd the bins out of L1,
 * but one that is copied is read at the very start of its chunk, and needs a little more. */
static size_t lead_of(const hk_column *column) {
    return is_read_in_place(column) ? HK_CHUNK : HK_CHUNK + HK_CHUNK / 4;
}

/* A column's rows from `lead` entries on. Their events are taken to be as long as this chunk's. */
static hk_stream stream_of(const hk_chunk *chunk, const hk_column *column, bool per_event,
                           size_t lead) {
    if (!column->data || (per_event && (!chunk->by_event || chunk->n_events > HK_CHUNK)))
        return (hk_stream){0};
    if (!per_event)
        return (hk_stream){hk_element(column, chunk->first + lead), column->stride * HK_RUN};
    size_t n = chunk->n_events;
    return (hk_stream){hk_element(column, chunk->first_event + lead * n / HK_CHUNK),
                       column->stride * (ptrdiff_t)(n + HK_CHUNK / HK_RUN) / (HK_CHUNK / HK_RUN)};
}

static void follow_column(hk_streams *ahead, const hk_chunk *chunk, const hk_column *column) {
    follow(ahead, stream_of(chunk, column, column->per_event, lead_of(column)));
}

static void follow_if_copied(hk_streams *ahead, const hk_chunk *chunk, const hk_column *column) {
    if (!is_read_in_place(column))
        follow_column(ahead, chunk, column);
}

/* The passes that locate fetch the coordinates that they read in place. */
void hk_look_ahead(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, bool in_pass) {
    ahead->n = 0;
    if (in_pass)
        follow_if_copied(ahead, chunk, &job->weights->column);
    else
        follow_column(ahead, chunk, &job->weights->column);
    for (size_t a = 0; a < job->n_axes; a++)
        follow_if_copied(ahead, chunk, &job->axes[a].column);
    follow_column(ahead, chunk, &job->value);
    follow(ahead, stream_of(chunk, &job->offsets, true, lead_of(&job->offsets)));
    for (size_t m = 0; m < job->n_masks; m++)
        follow_column(ahead, chunk, &job->masks[m]);
}
