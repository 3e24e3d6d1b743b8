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

/* All but the weights, and the coordinates that the passes which locate them fetch. */
static void follow_others(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job) {
    for (size_t a = 0; a < job->n_axes; a++)
        follow_if_copied(ahead, chunk, &job->axes[a].column);
    follow_column(ahead, chunk, &job->value);
    follow(ahead, stream_of(chunk, &job->offsets, true, lead_of(&job->offsets)));
    for (size_t m = 0; m < job->n_masks; m++)
        follow_column(ahead, chunk, &job->masks[m]);
}

/* The columns of a row-major matrix share their cache lines, so each fetches a part of the rows. */
static hk_stream weights_ahead(const hk_chunk *chunk, const hk_job *job, size_t k) {
    const hk_column *column = &job->weights[k].column;
    size_t n = job->n_weights; /* several make a chunk last long enough */
    hk_stream stream =
        stream_of(chunk, column, column->per_event, n > 2 ? HK_CHUNK : lead_of(column));
    size_t size = hk_type_size(column->type), rows = column->per_event ? chunk->n_events : HK_CHUNK;
    if (stream.at && (size_t)column->stride == size * n)
        return (hk_stream){stream.at + k * (rows - 1) * size, stream.step / (ptrdiff_t)n};
    return stream;
}

void hk_look_ahead(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t k) {
    ahead->n = 0;
    follow(ahead, weights_ahead(chunk, job, k));
    if (k == 0)
        follow_others(ahead, chunk, job);
}

void hk_look_ahead_abreast(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t k,
                           size_t n) {
    hk_look_ahead(ahead, chunk, job, k);
    for (size_t j = k + 1; j < k + n; j++)
        follow(ahead, weights_ahead(chunk, job, j));
}

void hk_look_further(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, size_t n) {
    hk_look_ahead(ahead, chunk, job, 0);
    for (hk_stream *s = ahead->streams; s < ahead->streams + ahead->n; s++)
        *s = (hk_stream){s->at + s->step * (ptrdiff_t)(n / HK_RUN),
                         s->step * (ptrdiff_t)(HK_CHUNK - n) / HK_CHUNK};
}

void hk_look_ahead_of_pass(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job) {
    ahead->n = 0;
    follow_if_copied(ahead, chunk, &job->weights->column);
    follow_others(ahead, chunk, job);
}
