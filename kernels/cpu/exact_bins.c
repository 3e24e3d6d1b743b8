#include "kernels/cpu/exact_bins.h"

#include <sys/param.h>

/* The stored cell behind a private one; NULL for a spare one. */
static uint32_t *cell_of(const hk_bins *bins, size_t i) {
    const hk_job *job = bins->job;
    if (i >= bins->copies * hk_layer_cells(job))
        return NULL;
    size_t block = i / job->block_cells % job->combinations.n;
    return hk_stored_cell(job, hk_block_start(job, bins->layer, block) + i % job->block_cells);
}

/* Adds a batch that is short, or has weights in no class. Those go straight to the job's cells, and
 * the batch is filled up with weights of 0. */
static void add_odd_batch(const hk_bins *bins, hk_exact_adds adds, size_t first) {
    double weights[HK_EXACT_BATCH] = {0};
    uint32_t places[HK_EXACT_BATCH] = {0};
    size_t n = MIN(adds.n - first, HK_EXACT_BATCH);
    bool locked = false;
    for (size_t i = 0; i < HK_EXACT_BATCH; i++) {
        places[i] = i < n ? adds.places[first + i] : places[i - n];
        double w = i < n ? adds.weights[first + i] : 0;
        if (hk_class_of(w, adds.classes) < adds.classes.n) {
            weights[i] = w;
            continue;
        }
        locked = locked || pthread_mutex_lock(bins->lock) == 0;
        uint32_t *cell = cell_of(bins, places[i]);
        if (cell)
            hk_add_exactly(cell, bins->job->exact, w);
    }
    if (locked)
        pthread_mutex_unlock(bins->lock);
    const hk_streams none = {0};
    adds = (hk_exact_adds){bins->cells, adds.classes,   adds.span, places,
                           weights,     HK_EXACT_BATCH, &none};
    bins->path->accumulate(&adds, 0);
}

void hk_accumulate(const hk_bins *bins, const hk_adds *given) {
    const hk_exact_adds adds = {bins->cells,   hk_classes_of(bins->job), (uint32_t)bins->n_cells,
                                given->places, given->weights,           given->n,
                                given->ahead};
    for (size_t i = 0; (i = bins->path->accumulate(&adds, i)) < adds.n; i += HK_EXACT_BATCH)
        add_odd_batch(bins, adds, i);
}

/* Adds x times 2^bit to three digits of 32 bits. */
static void spread(int64_t *digits, int64_t x, int bit) {
    int64_t *at = digits + bit / 32, upper = x >> (32 - bit % 32);
    at[0] += (uint32_t)((uint64_t)x << bit % 32);
    at[1] += (uint32_t)upper;
    at[2] += upper >> 32;
}

/* Both digits go together, since only their total is sure to fit the cell's window. */
static void add_total(uint32_t *cell, hk_exact_layout layout, const hk_accumulator *accumulator,
                      int class) {
    for (int sum = 0; sum < 2; sum++) {
        int exponent = class * HK_CLASS_BINADES, bit = (sum ? 2 * exponent - 1023 : exponent) - 1;
        int64_t digits[5] = {0};
        spread(digits, (int64_t)(*accumulator)[2 * sum], bit % 32);
        spread(digits, (int64_t)(*accumulator)[2 * sum + 1], bit % 32 + HK_LOW_BITS);
        hk_add_digits(cell, layout, sum, bit / 32, digits, 5);
    }
}

static bool must_empty(const hk_accumulator *accumulator, bool all) {
    hk_accumulator s = *accumulator;
    if (!all)
        s = (s + (UINT64_C(1) << 62)) >> 63;
    return s[0] | s[1] | s[2] | s[3];
}

void hk_empty_accumulators(const hk_bins *bins, bool all) {
    hk_classes classes = hk_classes_of(bins->job);
    hk_accumulator *accumulator = bins->cells;
    for (uint32_t class = classes.first; class < classes.first + classes.n; class ++) {
        bool locked = false;
        for (size_t i = 0; i < bins->n_cells; i++, accumulator++) {
            uint32_t *cell = must_empty(accumulator, all) ? cell_of(bins, i) : NULL;
            if (!cell)
                continue;
            locked = locked || pthread_mutex_lock(bins->lock) == 0;
            add_total(cell, bins->job->exact, accumulator, (int)class);
            *accumulator = (hk_accumulator){0};
        }
        if (locked)
            pthread_mutex_unlock(bins->lock);
    }
}
