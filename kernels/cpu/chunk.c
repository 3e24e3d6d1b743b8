#include "kernels/cpu/chunk.h"

void hk_chunk_start(hk_chunk *chunk, const hk_job *job, size_t first) {
    chunk->first = first;
    chunk->n = 0;
    chunk->event = job->offsets.data ? hk_find_event(&job->offsets, 0, job->stop_event,
                                                     job->first_offset + (int64_t)first)
                                     : 0;
}

static void find_events(hk_chunk *chunk, const hk_job *job) {
    int64_t start = job->first_offset + (int64_t)chunk->first;
    int64_t end = hk_integer_at(&job->offsets, chunk->event + 1) - start;
    for (size_t i = 0; i < chunk->n; i++) {
        while (end <= (int64_t)i)
            end = hk_integer_at(&job->offsets, ++chunk->event + 1) - start;
        chunk->events[i] = chunk->event;
    }
}

bool hk_chunk_next(hk_chunk *chunk, const hk_job *job, size_t stop) {
    chunk->first += chunk->n;
    chunk->n = stop - chunk->first < HK_CHUNK ? stop - chunk->first : HK_CHUNK;
    if (chunk->n && job->offsets.data)
        find_events(chunk, job);
    return chunk->n > 0;
}

static const char *element(const hk_chunk *chunk, const hk_column *column, size_t i) {
    return hk_element(column, column->per_event ? chunk->events[i] : chunk->first + i);
}

/* A loop of its own for each common type, and for contiguous data, which compilers vectorise. */
#define READ_AS(tag, type, into)                                                                   \
    case tag: {                                                                                    \
        type value;                                                                                \
        if (from.stride == sizeof value && !from.per_event)                                        \
            for (size_t i = 0; i < n; i++)                                                         \
                out[i] = (into) * (type *)memcpy(&value, start + i * sizeof value, sizeof value);  \
        else                                                                                       \
            for (size_t i = 0; i < n; i++)                                                         \
                out[i] = (into) * (type *)memcpy(&value, element(chunk, &from, i), sizeof value);  \
        return;                                                                                    \
    }

#define READ_INTEGERS(into)                                                                        \
    READ_AS(HIST_I64, int64_t, into)                                                               \
    READ_AS(HIST_I32, int32_t, into)                                                               \
    READ_AS(HIST_U32, uint32_t, into)                                                              \
    READ_AS(HIST_I16, int16_t, into)                                                               \
    READ_AS(HIST_U16, uint16_t, into)                                                              \
    READ_AS(HIST_U8, uint8_t, into)

void hk_chunk_doubles(const hk_chunk *chunk, const hk_column *column, double *restrict out) {
    const hk_column from = *column;
    const char *start = element(chunk, column, 0);
    size_t n = chunk->n;
    switch (from.type) {
        READ_AS(HIST_F64, double, double)
        READ_AS(HIST_F32, float, double)
        READ_INTEGERS(double)
    default:
        for (size_t i = 0; i < n; i++)
            out[i] = hk_read_double(element(chunk, column, i), from.type);
    }
}

void hk_chunk_integers(const hk_chunk *chunk, const hk_column *column, int64_t *restrict out) {
    const hk_column from = *column;
    const char *start = element(chunk, column, 0);
    size_t n = chunk->n;
    switch (from.type) {
        READ_INTEGERS(int64_t)
    default:
        for (size_t i = 0; i < n; i++)
            out[i] = hk_read_integer(element(chunk, column, i), from.type);
    }
}

void hk_chunk_joint_keys(const hk_chunk *chunk, const hk_job *job, int64_t *restrict values,
                         int64_t *restrict keys) {
    for (size_t a = 0; a < job->n_labels; a++) {
        const hk_ranks ranks = job->axes[a].ranks;
        hk_chunk_integers(chunk, &job->axes[a].column, values);
        for (size_t i = 0; i < chunk->n; i++)
            keys[i] = (a ? keys[i] * ranks.n : 0) + hk_rank(&ranks, values[i]);
    }
}

void hk_chunk_kept(const hk_chunk *chunk, const hk_job *job, uint8_t *restrict kept) {
    size_t n = chunk->n;
    memset(kept, 1, n);
    for (size_t m = 0; m < job->n_masks; m++) {
        const hk_column mask = job->masks[m];
        bool inverted = hk_plain_type(mask.type) == HIST_NOT_BOOL;
        const char *start = element(chunk, &mask, 0);
        if (mask.stride == 1 && !mask.per_event)
            for (size_t i = 0; i < n; i++)
                kept[i] &= (start[i] != 0) != inverted;
        else
            for (size_t i = 0; i < n; i++)
                kept[i] &= (*element(chunk, &mask, i) != 0) != inverted;
    }
}
