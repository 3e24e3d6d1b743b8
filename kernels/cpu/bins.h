/* What a thread adds the entries of one layer to: the stored cells, or private bins of a quicker
 * kind that are merged into those at the end. */
#ifndef HK_BINS_H
#define HK_BINS_H

#include <pthread.h>

#include "kernels/cpu/path.h"

enum {
    HK_MOST_CPU_SCRATCH = 256 << 20, /* bytes, for all threads together */
    /* Successive entries go to different copies of a few bins, so that an add need not wait for the
     * last one to the same bin. That makes a weighted fill of 5 bins 2.4 times as fast. */
    HK_COPIES = 4,
    HK_CACHED_BYTES = 2560 << 10 /* up to this many bytes of cells mostly stay in the caches */
};

typedef enum hk_bins_type {
    HK_SUMS_BINS, /* the three kinds of stored cell */
    HK_PROFILE_BINS,
    HK_EXACT_BINS,
    HK_COUNTERS,      /* for no weights: 1.3 times as fast as sums */
    HK_PROFILE_LINES, /* 1.5 times as fast as a profile's cells */
    HK_ACCUMULATORS   /* 8 times as fast as exact cells */
} hk_bins_type;

hk_bins_type hk_stored_type(const hk_job *job);
hk_bins_type hk_private_type(const hk_job *job);

static inline size_t hk_layer_cells(const hk_job *job) {
    return (size_t)job->combinations.n * job->block_cells;
}

static inline void *hk_stored_cell(const hk_job *job, size_t cell) {
    return (char *)job->cells + cell * hk_cell_bytes(job);
}

/* The classes that the job's weights can be in, except at the extremes of the range of doubles. */
hk_classes hk_classes_of(const hk_job *job);
/* A cell has one bin, or an accumulator for each class of weights. The bytes are those of one
 * bin. */
size_t hk_bin_bytes(const hk_job *job, hk_bins_type type);
size_t hk_bins_per_cell(const hk_job *job, hk_bins_type type);
/* For how many private copies of a layer the job has enough entries to repay clearing and
 * merging. */
size_t hk_copies_repaid(const hk_job *job, hk_bins_type type);

/* A cell's place is its number times this. The place of an hk_cell counts doubles, because x86
 * addressing multiplies an index by 8 for free, but not by 16. */
static inline uint32_t hk_place_step(hk_bins_type type) {
    return type == HK_SUMS_BINS ? 2 : 1;
}

typedef struct hk_bins {
    const hk_job *job;
    size_t layer;
    const hk_path *path;
    hk_bins_type type;
    /* The job's own cells, or private copies of the layer's blocks and then any spare cells. */
    void *cells;
    size_t copies;         /* 0 if `cells` are the job's own */
    size_t n_cells;        /* of private cells, including the spare ones */
    pthread_mutex_t *lock; /* guards the job's cells, to which accumulators add at any time */
} hk_bins;

#endif
