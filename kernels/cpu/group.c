/* Runs the tasks of a group. Threads take them in order, and merge them in that order. */
#include "kernels/cpu/group.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "kernels/cpu/add_to_bins.h"
#include "kernels/cpu/exact_bins.h"
#include "kernels/cpu/threads.h"

enum { L1_BYTES = 32 << 10 }; /* of the smallest current processors */
/* These cells stay in L1 while each of their weights is merged. A short fill of 2,000 bins and 32
 * weights is 1.2 times as fast. */
enum { MERGED_AT_ONCE = 32 };

typedef struct team {
    const hk_group *group;
    char *scratch;
    pthread_mutex_t cells_lock; /* for exact cells */
    pthread_mutex_t lock;       /* held while merging */
    pthread_cond_t merged;
    size_t n_merged;
    atomic_size_t next_task;
} team;

typedef struct task {
    team *team;
    const hk_path *path;
    const hk_group_member *first, *stop;
    hk_layers layers;
    size_t first_entry, stop_entry;
    hk_entry_tile *tile;
    char *bins; /* by member, and then by region */
} task;

/* One member's entries in a tile. */
typedef struct located {
    hk_found found[HK_TILE_CHUNKS];
    hk_bits kept[HK_TILE_CHUNKS];    /* by the member's own masks */
    hk_bits addable[HK_TILE_CHUNKS]; /* and not dropped */
    const double *values[HK_TILE_CHUNKS];
    double room[HK_TILE_CHUNKS][HK_ROOM];
} located;

static task task_of(team *t, size_t number, size_t thread) {
    const hk_group *g = t->group;
    const hk_job *job = g->first->job;
    size_t part = number % g->n_parts, strip = (number /= g->n_parts) % g->n_strips;
    size_t range = (number /= g->n_strips) % g->n_ranges, batch = number / g->n_ranges;
    size_t region = range * g->range_regions, weight = strip * g->strip_weights;
    task k = {.team = t,
              .path = g->path,
              .first = g->first,
              .layers = {region, MIN(g->range_regions, job->n_regions - region), weight,
                         MIN(g->strip_weights, job->n_weights - weight)},
              .first_entry = job->first + hk_part_start(job->stop - job->first, part, g->n_parts),
              .stop_entry =
                  job->first + hk_part_start(job->stop - job->first, part + 1, g->n_parts),
              .tile = hk_at_line(t->scratch + g->scratch_bytes / g->threads * thread)};
    k.bins = (char *)(k.tile + 1);
    while (k.first->batch < batch)
        k.first = k.first->next;
    for (k.stop = k.first; k.stop && k.stop->batch == batch;)
        k.stop = k.stop->next;
    return k;
}

static size_t region_bytes(const task *k, const hk_group_member *m) {
    return hk_region_bytes(m, k->layers.n_weights);
}

/* For region r and weight w of the task. `bins` are that region's. */
static hk_bins bins_of(const task *k, const hk_group_member *m, char *bins, size_t r, size_t w) {
    const hk_job *job = m->job;
    size_t layer = (k->layers.first_region + r) * job->n_weights + k->layers.first_weight + w;
    void *cells = m->copies ? (void *)(bins + w * m->weight_bytes) : job->cells;
    return (hk_bins){job,
                     layer,
                     k->path,
                     m->type,
                     cells,
                     m->copies,
                     m->copies * hk_layer_cells(job),
                     &k->team->cells_lock};
}

static void locate(const task *k, const hk_group_member *m, located *at) {
    const hk_job *job = m->job;
    for (size_t c = 0; c < k->tile->n_chunks; c++) {
        const hk_chunk *chunk = &k->tile->chunks[c];
        hk_found *found = &at->found[c];
        hk_find_places(&m->locator, chunk, found, NULL);
        hk_chunk_bits(chunk, job->masks, job->n_masks, &at->kept[c]);
        at->addable[c] = at->kept[c];
        hk_remove_dropped(&m->locator, found, &at->addable[c]);
        for (size_t i = 0, n = hk_adds_rows(m) ? chunk->n : 0; i < n; i++)
            found->places[i] += k->tile->row_of[c][i];
        if (job->value.data)
            at->values[c] = hk_padded_doubles(chunk, &job->value, at->room[c]);
    }
}

static void add_rows(const task *k, const located *at, size_t r, double *sums,
                     const hk_upcoming *ahead) {
    const hk_entry_tile *tile = k->tile;
    _Alignas(64) uint32_t entries[HK_TILE_CHUNKS * HK_CHUNK + HK_LANES];
    size_t n = 0;
    for (size_t c = 0; c < tile->n_chunks; c++) {
        hk_bits chosen = hk_both(&tile->regions[r][c], &at->addable[c]);
        k->path->select_words(at->found[c].places, &chosen, tile->chunks[c].n, entries + n);
        n += k->path->count_bits(&chosen);
    }
    k->path->add_rows(entries, n, &tile->rows, tile->width, sums, ahead);
}

/* Turns places that assume contiguous blocks into the places where the cells are stored. */
static void find_stored(const hk_bins *bins, const uint32_t *places, size_t n, uint32_t *out) {
    const hk_job *job = bins->job;
    uint32_t step = hk_place_step(bins->type), block = job->block_cells * step;
    for (size_t i = 0; i < n; i++) {
        uint32_t j = job->n_labels ? places[i] / block : 0;
        out[i] = places[i] - j * block + (uint32_t)hk_block_start(job, bins->layer, j) * step;
    }
}

static void add_each_weight(const task *k, const hk_group_member *m, const located *at, size_t r,
                            char *region_bins) {
    enum { ROOM = HK_TILE_CHUNKS * HK_CHUNK + HK_LANES };
    _Alignas(64) uint32_t places[ROOM], rows[ROOM], stored[ROOM];
    _Alignas(64) double weights[ROOM], values[ROOM];
    const hk_entry_tile *tile = k->tile;
    const hk_streams none = {0};
    hk_adds adds = {m->copies ? places : stored, weights, values, .ahead = &none};
    for (size_t c = 0; c < tile->n_chunks; c++) {
        hk_bits chosen = hk_both(&tile->regions[r][c], &at->addable[c]);
        size_t all = tile->chunks[c].n;
        k->path->select_words(at->found[c].places, &chosen, all, places + adds.n);
        k->path->select_words(tile->row_of[c], &chosen, all, rows + adds.n);
        if (m->job->value.data)
            k->path->select_doubles(at->values[c], &chosen, all, values + adds.n);
        adds.n += k->path->count_bits(&chosen);
    }
    for (size_t w = 0; adds.n && w < k->layers.n_weights; w++) {
        hk_bins bins = bins_of(k, m, region_bins, r, w);
        hk_slice column = {tile->rows.data + w * hk_type_size(tile->rows.type), tile->rows.stride,
                           tile->rows.type, adds.n, rows};
        k->path->read_doubles(&column, weights);
        if (!m->copies)
            find_stored(&bins, places, adds.n, stored);
        hk_add_to_bins(&bins, &adds);
    }
}

/* Counts the entries for all the job's weights at once, so only the tasks of the first strip call
 * it. */
static void count_entries(const task *k, const hk_job *job, const located *at) {
    hk_tally tally = {0};
    for (size_t r = 0; r < k->layers.n_regions; r++)
        for (size_t c = 0; c < k->tile->n_chunks; c++) {
            hk_bits counted = hk_both(&k->tile->regions[r][c], &at->kept[c]);
            hk_count_entries(k->path, &at->found[c], &counted, &tally);
        }
    __atomic_fetch_add(&job->tally->nfills, tally.nfills * job->n_weights, __ATOMIC_RELAXED);
    __atomic_fetch_add(&job->tally->nentries, tally.nentries * job->n_weights, __ATOMIC_RELAXED);
}

/* Chooses what to prefetch while region r is added, which makes fills up to 1.6 times as fast. Wide
 * rows in several regions wait mostly for the next region's sums, and others for the columns. */
static void look_ahead(const task *k, const hk_group_member *m, size_t r, const char *bins,
                       hk_upcoming *ahead) {
    const hk_entry_tile *tile = k->tile;
    ahead->n = ahead->bytes = 0;
    if (r > 0 || (tile->width > HK_ROUND && k->layers.n_regions > 1)) {
        hk_will_read(ahead, bins + region_bytes(k, m), region_bytes(k, m));
        return;
    }
    const hk_job *next = m->next != k->stop ? m->next->job : k->first->job;
    if (next->n_axes)
        hk_will_read_column(ahead, tile, &next->axes[next->n_axes - 1].column, m->next == k->stop);
    if (m == k->first)
        hk_will_read_weights(ahead, tile, m->job, &k->layers);
}

static void fill_tile(const task *k, located *at) {
    char *bins = k->bins;
    for (const hk_group_member *m = k->first; m != k->stop; m = m->next) {
        locate(k, m, at);
        if (k->layers.first_weight == 0)
            count_entries(k, m->job, at);
        for (size_t r = 0; r < k->layers.n_regions; r++, bins += region_bytes(k, m)) {
            if (!hk_adds_rows(m)) {
                add_each_weight(k, m, at, r, bins);
                continue;
            }
            hk_upcoming ahead;
            look_ahead(k, m, r, bins, &ahead);
            add_rows(k, at, r, (double *)bins, &ahead);
        }
    }
}

static void fill_task(const task *k) {
    size_t bytes = 0;
    for (const hk_group_member *m = k->first; m != k->stop; m = m->next)
        bytes += k->layers.n_regions * region_bytes(k, m);
    /* Bins that stay in L1 need no long tile, and a short one leaves room there for the rows. One
     * histogram of many weights then fills up to 1.3 times as fast. */
    hk_start_tile(k->tile, bytes && bytes <= L1_BYTES ? 1 : HK_TILE_CHUNKS,
                  k->first->next != k->stop || k->layers.n_regions > 1);
    memset(k->bins, 0, bytes);
    located at;
    for (size_t c = 0; c < HK_TILE_CHUNKS; c++)
        at.found[c].pass = (hk_pass){0};
    const hk_job *job = k->first->job;
    hk_chunk chunk;
    hk_chunk_start(&chunk, job, k->path, k->first_entry);
    while (hk_advance_tile(k->tile, &chunk, job, &k->layers, k->stop_entry))
        fill_tile(k, &at);
}

/* `bins` is for the strip's first weight. */
static void merge_rows(const hk_bins *bins, size_t n_weights) {
    const hk_job *job = bins->job;
    const double *sums = bins->cells;
    size_t width = hk_row_width(n_weights), each = job->combinations.n;
    for (size_t block = 0; block < bins->copies * each; block++)
        for (size_t first = 0, n; first < job->block_cells; first += n, sums += n * 2 * width) {
            n = MIN(job->block_cells - first, MERGED_AT_ONCE);
            for (size_t w = 0; w < n_weights; w++) {
                hk_cell *to =
                    job->cells + hk_block_start(job, bins->layer + w, block % each) + first;
                for (size_t i = 0; i < n; i++)
                    *(hk_pair *)&to[i] +=
                        (hk_pair){sums[i * 2 * width + w], sums[(i * 2 + 1) * width + w]};
            }
        }
}

static void merge_region(const task *k, const hk_group_member *m, char *region_bins, size_t r) {
    for (size_t w = 0; w < k->layers.n_weights; w++) {
        hk_bins bins = bins_of(k, m, region_bins, r, w);
        if (hk_adds_rows(m)) {
            merge_rows(&bins, k->layers.n_weights);
            return;
        }
        if (m->type == HK_ACCUMULATORS) {
            hk_empty_accumulators(&bins, true);
        } else { /* another task may be adding stray weights to the same exact histogram */
            pthread_mutex_lock(bins.lock);
            hk_merge_bins(&bins, 0, m->job->block_cells);
            pthread_mutex_unlock(bins.lock);
        }
    }
}

static void merge_in_turn(const task *k, size_t number) {
    team *t = k->team;
    pthread_mutex_lock(&t->lock);
    while (t->n_merged != number)
        pthread_cond_wait(&t->merged, &t->lock);
    char *bins = k->bins;
    for (const hk_group_member *m = k->first; m != k->stop; m = m->next)
        for (size_t r = 0; r < k->layers.n_regions; r++, bins += region_bytes(k, m))
            merge_region(k, m, bins, r);
    t->n_merged++;
    pthread_cond_broadcast(&t->merged);
    pthread_mutex_unlock(&t->lock);
}

static void run_tasks(void *context, size_t thread) {
    team *t = context;
    const hk_group *g = t->group;
    size_t n = g->n_batches * g->n_ranges * g->n_strips * g->n_parts;
    for (size_t number; (number = t->next_task++) < n;) {
        task k = task_of(t, number, thread);
        fill_task(&k);
        if (g->first->copies)
            merge_in_turn(&k, number);
    }
}

void hk_fill_group(const hk_group *g, void *scratch) {
    for (hk_group_member *m = g->first; m; m = m->next) {
        hk_numbering numbering = {hk_adds_rows(m) ? 1 << HK_ROW_BITS : hk_place_step(m->type),
                                  (uint32_t)MAX(m->copies, 1), .spare = false};
        hk_start_locator(&m->locator, m->job, g->path, numbering);
    }
    team t = {g, scratch, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
              .merged = PTHREAD_COND_INITIALIZER};
    hk_in_parallel(g->threads, run_tasks, &t);
    pthread_cond_destroy(&t.merged);
    for (const hk_group_member *m = g->first; m; m = m->next)
        hk_end_locator(&m->locator);
}
