/* The CPU's hot loop: find the cells of a chunk with vector code, and add in scalar code.
 *
 * Successive entries go to different copies of a small histogram, so that adding to a busy bin does
 * not wait for the previous add. Every sum is a plain sum of doubles, in an order that depends on
 * neither the instruction set nor the layout of the columns. */
#include "kernels/cpu/share.h"

#include "kernels/cpu/add.h"
#include "kernels/cpu/find.h"

enum { CACHED_BYTES = 1 << 20 }; /* the cells of larger histograms are fetched before the adds */

static hk_stream stream_of(const hk_chunk *chunk, const hk_column *column) {
    if (!column->data || column->per_event)
        return (hk_stream){(const char *)chunk, 0};
    return (hk_stream){hk_element(column, chunk->first + HK_AHEAD), column->stride};
}

/* The columns of a row-major matrix share their cache lines, so each fetches a part of the rows. */
static hk_stream weights_ahead(const hk_chunk *chunk, const hk_job *job, size_t k) {
    const hk_column *column = &job->weights[k].column;
    hk_stream stream = stream_of(chunk, column);
    ptrdiff_t size = hk_type_size(column->type);
    if (stream.step == size * (ptrdiff_t)job->n_weights)
        stream = (hk_stream){stream.at + k * (HK_CHUNK - 1) * (size_t)size, size};
    return stream;
}

/* The weights of the n entries to add, as hk_add_weights takes them. */
static hk_column read_weights(hk_workspace *w, const hk_weight *weight, size_t n) {
    hk_column column = weight->column;
    if (!column.data)
        return (hk_column){.data = (const char *)&weight->constant, .type = HIST_F64};
    if (n == w->chunk.n && hk_is_aligned_float(&column)) {
        column.data = hk_element(&column, w->chunk.first);
        return column;
    }
    hk_chunk_doubles(&w->chunk, &column, w->values);
    for (size_t i = 0; n < w->chunk.n && i < n; i++)
        w->values[i] = w->values[w->chosen[i]];
    return (hk_column){.data = (const char *)w->values, .stride = sizeof(double), .type = HIST_F64};
}

static void fetch_cells(const uint32_t *cells, size_t n, const uint64_t *bins) {
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(bins + cells[i], 1, 2);
}

static bool is_scattered(const hk_job *job, const hk_share *share) {
    return job->starts && !share->is_private;
}

static void *bins_for(const hk_workspace *w, const hk_job *job, const hk_share *share, size_t k) {
    size_t cell = is_scattered(job, share) ? job->weights[k].cell % job->block_cells
                                           : hk_first_cell(job, share, k, 0);
    return (uint64_t *)share->cells + cell * w->words;
}

/* The places were found as if the blocks followed each other. This moves each to its own block. */
static const uint32_t *scatter(hk_workspace *w, const hk_job *job, size_t k, size_t n) {
    const uint32_t *starts = job->starts + k * job->combinations.n;
    for (size_t i = 0; i < n; i++) {
        uint32_t j = w->combinations[n < w->chunk.n ? w->chosen[i] : i];
        w->scattered[i] = w->places[i] + (starts[j] - j * job->block_cells) * w->words;
    }
    return w->scattered;
}

static bool is_cached(const hk_workspace *w, const hk_job *job) {
    return hk_cells_reached(job) * w->words * sizeof(uint64_t) <= CACHED_BYTES;
}

static void add(hk_workspace *w, const hk_job *job, const hk_share *share, size_t n,
                bool one_cell) {
    hk_adds adds = {.places = w->places, .n = n, .one_cell = one_cell};
    for (size_t s = 1; s < HK_STREAMS; s++)
        adds.ahead[s] = stream_of(&w->chunk, &job->axes[s - 1].column);
    for (size_t k = 0; k < job->n_weights; k++) {
        void *bins = bins_for(w, job, share, k);
        if (is_scattered(job, share))
            adds.places = scatter(w, job, k, n);
        adds.ahead[0] = weights_ahead(&w->chunk, job, k);
        if (!is_cached(w, job))
            fetch_cells(adds.places, n, bins);
        if (share->counters) {
            hk_add_ones(&adds, bins);
        } else {
            hk_column weights = read_weights(w, &job->weights[k], n);
            hk_add_weights(&adds, bins, &weights);
        }
    }
}

/* Whether the pass over the last axis can do the adding too. */
static bool can_add_in_pass(const hk_workspace *w, const hk_job *job, const hk_share *share) {
    if (!job->n_axes || job->n_weights > 1 || !is_cached(w, job) || is_scattered(job, share))
        return false;
    const hk_job_axis *last = &job->axes[job->n_axes - 1];
    const hk_column *weights = &job->weights->column;
    return hk_is_plain(&last->column) &&
           (share->counters ||
            (weights->data && hk_is_plain(weights) && weights->type == last->column.type));
}

/* As in sorted data. */
static bool are_all_equal(const uint32_t *places, size_t n) {
    return n > HK_RUN && places[0] == places[n - 1] &&
           memcmp(places, places + 1, (n - 1) * sizeof *places) == 0;
}

hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share) {
    hk_workspace w;
    w.path = path;
    w.words = share->counters ? 1 : 2;
    for (uint32_t i = 0; i < HK_CHUNK; i++)
        w.copy_start[i] = w.places[i] =
            (i & (uint32_t)(share->copies - 1)) * (uint32_t)hk_cells_reached(job) * w.words;
    bool all = !job->n_masks && share->n_owners <= 1,
         plain = all && can_add_in_pass(&w, job, share);
    hk_tally tally = {0};
    hk_chunk_start(&w.chunk, job, share->first);
    /* A chunk's entries are expected to share one cell if those of the last did. */
    for (bool expected = false; hk_chunk_next(&w.chunk, job, share->stop);) {
        size_t n = w.chunk.n;
        bool in_pass = plain && n % HK_LANES == 0 && !expected;
        hk_find_places(&w, job, in_pass ? bins_for(&w, job, share, 0) : NULL);
        if (all)
            hk_tally_all(&w, &tally);
        else
            n = hk_choose_entries(&w, job, share, &tally);
        bool one_cell = are_all_equal(w.places, n);
        if (!in_pass)
            add(&w, job, share, n, expected && one_cell);
        expected = one_cell;
    }
    return (hk_tally){tally.nentries * job->n_weights, tally.nfills * job->n_weights};
}
