/* Finds the cell of each entry, and sorts entries by cell. */
#include <sys/param.h>

#include "kernels/cpu/binned.h"
#include "kernels/cpu/chunk.h"
#include "kernels/cpu/threads.h"

typedef struct search {
    const hk_binned *b;
    const hk_job *job;
    uint32_t *const *label_bins;
    uint32_t fixed;
    size_t threads;
} search;

static void add_labels(const hk_chunk *chunk, const hk_job_axis *axis, const uint32_t *bins,
                       const uint8_t *kept, uint32_t *cells) {
    int64_t room[HK_ROOM];
    const int64_t *labels = hk_chunk_integers(chunk, &axis->column, room);
    for (size_t i = 0; i < chunk->n; i++)
        if (kept[i])
            cells[i] += bins[hk_rank(&axis->ranks, labels[i])] * axis->stride;
}

static void add_numbers(const hk_chunk *chunk, const hk_job_axis *axis, uint8_t *kept,
                        uint32_t *cells) {
    double room[HK_ROOM];
    const double *x = hk_chunk_doubles(chunk, &axis->column, room);
    const hk_tables tables = *axis->tables;
    const uint32_t first = tables.no_underflow, last = tables.nbins + !tables.no_overflow;
    for (size_t i = 0, n = chunk->n; i < n; i++) {
        uint32_t index = hk_index_f64(&tables.f64, x[i]);
        kept[i] &= (index >= first) & (index <= last);
        cells[i] += (index - first) * axis->stride;
    }
}

static void find_in_chunk(const search *s, const hk_chunk *chunk) {
    const hk_job *job = s->job;
    uint32_t *cells = s->b->cells + chunk->first;
    _Alignas(64) uint8_t kept[HK_ROOM];
    hk_chunk_kept(chunk, job, kept);
    for (size_t c = 0; c < job->n_labels; c++)
        add_labels(chunk, &job->axes[c], s->label_bins[c], kept, cells);
    for (size_t c = job->n_labels; c < job->n_axes; c++)
        add_numbers(chunk, &job->axes[c], kept, cells);
    for (size_t i = 0; i < chunk->n; i++)
        cells[i] = kept[i] ? cells[i] + s->fixed : (uint32_t)s->b->n_cells;
}

static void find_in_share(void *context, size_t thread) {
    const search *s = context;
    size_t n = s->b->n_entries;
    hk_chunk chunk;
    hk_chunk_start(&chunk, s->job, hk_path_for_reading(), n * thread / s->threads);
    while (hk_chunk_next(&chunk, s->job, n * (thread + 1) / s->threads))
        find_in_chunk(s, &chunk);
}

void hk_find_cells(const hk_binned *b, const hk_job *job, uint32_t *const *label_bins,
                   uint32_t fixed, size_t threads) {
    search s = {b, job, label_bins, fixed, hk_useful_threads(b->n_entries, threads)};
    hk_in_parallel(s.threads, find_in_share, &s);
    for (size_t event = 0, entry = 0; b->events && event < job->stop_event; event++)
        for (size_t stop = (size_t)(hk_integer_at(&job->offsets, event + 1) - job->first_offset);
             entry < stop; entry++)
            b->events[entry] = (uint32_t)event;
}

void hk_count_cells(const hk_binned *b, size_t first, size_t stop, uint32_t *starts) {
    memset(starts, 0, (b->n_cells + 2) * sizeof *starts);
    for (size_t i = first; i < stop; i++)
        starts[b->cells[i] + 1]++;
    for (size_t cell = 0; cell < b->n_cells; cell++)
        starts[cell + 1] += starts[cell];
}

void hk_sort_entries(const hk_binned *b, size_t first, size_t stop, uint32_t *starts,
                     uint32_t *order) {
    /* Placing a cell's entries advances its start to the next cell's. So the starts are first
     * shifted up by one, and end where they began. */
    hk_count_cells(b, first, stop, starts);
    memmove(starts + 1, starts, b->n_cells * sizeof *starts);
    for (size_t i = first; i < stop; i++)
        if (b->cells[i] < b->n_cells)
            order[starts[b->cells[i] + 1]++] = (uint32_t)i;
}
