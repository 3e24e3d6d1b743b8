/* Unweighted fills from one column of 8 or 16 bits.
 *
 * Idea: count how often each bit pattern occurs, and then look up each pattern once. That serves
 * every such type and every kind of axis, and is 1.6 to 2.2 times as fast as looking up each entry.
 * The counts are integers, so nothing is rounded. */
#include <sys/param.h>

#include "kernels/cpu/plain.h"

enum {
    /* Successive entries go to different tables, so that an add to a frequent value need not wait
     * for the previous one. Values of 16 bits have one table, since more would overflow the
     * cache. */
    BYTE_TABLES = 8,
    PADDING = 16,           /* keeps a value's counters in different sets of the cache */
    ENTRIES_PER_VALUE = 8,  /* fewer do not repay clearing and reading the tables */
    MOST_AT_ONCE = 1 << 30, /* entries: counters have 32 bits */
};

static size_t width_of(const hk_job *job) {
    return hk_type_size(job->axes->column.type);
}

static size_t table_size(size_t width) {
    return (width == 1 ? 1 << 8 : 1 << 16) + PADDING;
}

static size_t count_tables(const hk_job *job) {
    return width_of(job) == 1 ? BYTE_TABLES : 1;
}

size_t hk_value_table_bytes(const hk_job *job, size_t entries) {
    if (job->n_axes != 1 || job->axes->column.per_event || width_of(job) > 2 ||
        entries < ENTRIES_PER_VALUE * table_size(width_of(job)))
        return 0;
    return count_tables(job) * table_size(width_of(job)) * sizeof(uint32_t);
}

HK_INLINE size_t pattern_at(const char *at, size_t width) {
    return width == 1 ? *(const uint8_t *)at : *(uint16_t *)memcpy(&(uint16_t){0}, at, 2);
}

HK_INLINE void count_each(uint32_t *counts, hk_slice s, const uint8_t *kept, size_t width,
                          size_t tables) {
    size_t i = 0;
    for (; i + HK_ROUND <= s.n; i += HK_ROUND, s.data += HK_ROUND * s.stride) {
        hk_prefetch_to_l2(s.data + s.stride * 2 * HK_AHEAD);
        size_t patterns[HK_ROUND];
        for (size_t j = 0; j < HK_ROUND; j++)
            patterns[j] = pattern_at(s.data + (ptrdiff_t)j * s.stride, width);
        atomic_signal_fence(memory_order_seq_cst); /* as in hk_read_four */
        for (size_t j = 0; j < HK_ROUND; j++)
            (counts + j % tables * table_size(width))[patterns[j]] += kept ? kept[i + j] : 1;
    }
    for (; i < s.n; i++, s.data += s.stride)
        counts[pattern_at(s.data, width)] += kept ? kept[i] : 1;
}

/* Each case is compiled with constants, which counts masked bytes 1.25 times as fast. */
HK_INLINE void count_slice(uint32_t *counts, hk_slice s, const uint8_t *kept, size_t width,
                           size_t tables) {
    const hk_slice contiguous = {s.data, (ptrdiff_t)width, .n = s.n};
    if (s.stride == contiguous.stride && !kept)
        count_each(counts, contiguous, NULL, width, tables);
    else if (s.stride == contiguous.stride)
        count_each(counts, contiguous, kept, width, tables);
    else if (!kept)
        count_each(counts, s, NULL, width, tables);
    else
        count_each(counts, s, kept, width, tables);
}

/* Whether all the values are equal, as in sorted data. Bytes are then counted 5 times as fast. */
static bool is_one_value(const hk_slice *s, size_t width) {
    return (size_t)s->stride == width &&
           pattern_at(s->data, width) == pattern_at(s->data + (s->n - 1) * width, width) &&
           memcmp(s->data, s->data + width, (s->n - 1) * width) == 0;
}

static void count_values(uint32_t *counts, hk_chunk *chunk, const hk_job *job, size_t stop) {
    size_t width = width_of(job);
    uint8_t room[HK_CHUNK], *kept = job->n_masks ? room : NULL;
    while (hk_chunk_next(chunk, job, stop)) {
        hk_slice slice = hk_slice_of(chunk, &job->axes->column);
        if (kept)
            hk_chunk_kept(chunk, job, kept);
        if (is_one_value(&slice, width)) {
            uint16_t n = kept ? 0 : (uint16_t)slice.n;
            for (size_t i = 0; kept && i < slice.n; i++)
                n += kept[i];
            counts[pattern_at(slice.data, width)] += n;
        } else if (width == 1) {
            count_slice(counts, slice, kept, 1, BYTE_TABLES);
        } else {
            count_slice(counts, slice, kept, 2, 1);
        }
    }
}

/* `counts` has one for each entry of the chunk, whose column holds the patterns. */
static void add_counts(const hk_part *part, const hk_locator *locator, const hk_chunk *chunk,
                       const uint32_t *counts, hk_tally *tally) {
    hk_found found = {0};
    hk_find_places(locator, chunk, &found, NULL);
    uint64_t *counters = part->bins.cells, all = 0, outside = 0;
    for (size_t i = 0; i < chunk->n; i++) {
        counters[found.places[i]] += counts[i];
        all += counts[i];
    }
    for (size_t i = 0; i < chunk->n; i += 64)
        for (uint64_t bits = found.outside.words[i / 64]; bits; bits &= bits - 1)
            outside += counts[i + (size_t)__builtin_ctzll(bits)];
    tally->nfills += all;
    tally->nentries += all - outside;
}

static void add_tables(const hk_part *part, uint32_t *counts, hk_tally *tally) {
    hk_job job = *part->bins.job;
    size_t size = table_size(width_of(&job)), n = size - PADDING;
    for (size_t t = 1; t < count_tables(&job); t++)
        for (size_t i = 0; i < n; i++)
            counts[i] += counts[t * size + i];
    uint16_t patterns[HK_CHUNK];
    job.axes->column.data = (const char *)patterns;
    job.axes->column.stride = sizeof *patterns;
    hk_locator locator = *part->locator;
    locator.job = &job;
    const hk_chunk chunk = {.n = MIN(n, HK_CHUNK), .path = part->bins.path};
    for (size_t first = 0; first < n; first += HK_CHUNK, counts += HK_CHUNK) {
        if (counts[0] == 0 && memcmp(counts, counts + 1, (chunk.n - 1) * sizeof *counts) == 0)
            continue;
        for (size_t i = 0; i < chunk.n; i++)
            patterns[i] = (uint16_t)(first + i);
        add_counts(part, &locator, &chunk, counts, tally);
    }
}

hk_tally hk_fill_by_value(const hk_part *part, uint32_t *tables) {
    const hk_job *job = part->bins.job;
    hk_tally tally = {0};
    for (size_t first = part->first; first < part->stop; first += MOST_AT_ONCE) {
        hk_chunk chunk;
        hk_chunk_start(&chunk, job, part->bins.path, first);
        memset(tables, 0, hk_value_table_bytes(job, SIZE_MAX));
        count_values(tables, &chunk, job, MIN(first + MOST_AT_ONCE, part->stop));
        add_tables(part, tables, &tally);
    }
    return tally;
}
