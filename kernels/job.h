/* One fill, checked and reduced to plain numbers and pointers.
 *
 * A layer is one region with one weight: region r and weight k make layer r * n_weights + k. A job
 * reaches one block for each layer and each combination of categories in its columns. To a kernel
 * those columns together are one axis, whose index is the number of the combination. */
#ifndef HK_JOB_H
#define HK_JOB_H

#include "kernels/cell.h"
#include "kernels/column.h"
#include "kernels/exact.h"
#include "kernels/lookup/ranks.h"
#include "kernels/lookup/tables.h"
#include "kernels/profile.h"

typedef struct hk_job_axis {
    hk_column column;
    const hk_tables *tables; /* NULL for categories */
    hk_ranks ranks;          /* for categories */
    uint32_t stride;         /* in cells */
} hk_job_axis;

typedef struct hk_weight {
    hk_column column;
    double constant; /* the weight where there is no column */
} hk_weight;

typedef struct hk_tally {
    uint64_t nentries, nfills;
} hk_tally;

static inline void hk_add_tally(hk_tally *to, hk_tally more) {
    to->nentries += more.nentries;
    to->nfills += more.nfills;
}

/* What a job's cells really are: hk_cell, hk_profile_cell, or words in the job's exact layout. */
typedef enum hk_cell_type { HK_SUMS_CELL, HK_PROFILE_CELL, HK_EXACT_CELL } hk_cell_type;

typedef struct hk_job {
    size_t first, stop; /* entries */
    size_t n_axes;      /* only the axes that have a column */
    hk_job_axis axes[HIST_MAX_AXES];
    size_t n_labels;       /* the first n_labels of those axes hold categories */
    hk_ranks combinations; /* ranks their joint keys; without such axes, n is 1 */
    size_t n_weights;      /* at least 1 */
    hk_weight *weights;
    hk_weight factor;   /* multiplies every weight; a constant 1 if there is none */
    size_t n_regions;   /* at least 1 */
    hk_column *regions; /* NULL if there is one, which keeps everything */
    size_t n_masks;
    hk_column masks[HIST_MAX_MASKS + 1]; /* the last is for hk_in_region */
    hk_column value;                     /* of a profile; one number for the call has stride 0 */

    hk_column offsets;
    size_t first_event, stop_event;
    int64_t first_offset; /* the offset of entry 0 */

    hk_cell *cells; /* in host or device memory, as are the axes' tables */
    hk_cell_type cell_type;
    hk_exact_layout exact; /* already wide enough for the job's weights */
    /* On a GPU, this and the strides count two flow bins on every axis, even if the axis has
     * none. */
    uint32_t block_cells;
    bool in_flow;      /* a coordinate with no column is outside its axis */
    bool dropped;      /* and has no flow bin there, so entries only count in nfills (CPU only) */
    uint32_t in_block; /* the offset in a block, from the coordinates with no column */
    /* The start of the block of layer l and combination j, at [l * combinations.n + j]. NULL if the
     * blocks follow each other in that order, as they always do on a GPU. */
    const uint32_t *starts;
    hk_tally *tally;
} hk_job;

static inline bool hk_is_one(const hk_weight *weight) {
    return !weight->column.data && weight->constant == 1;
}

static inline bool hk_is_unweighted(const hk_job *job) {
    return job->n_weights == 1 && hk_is_one(job->weights) && hk_is_one(&job->factor);
}

static inline bool hk_is_same_weight(const hk_weight *a, const hk_weight *b) {
    return a->column.data ? hk_is_same_column(&a->column, &b->column)
                          : !b->column.data && a->constant == b->constant;
}

/* Whether two jobs have the same weights and factor. */
static inline bool hk_share_weights(const hk_job *a, const hk_job *b) {
    bool same = a->n_weights == b->n_weights && hk_is_same_weight(&a->factor, &b->factor);
    for (size_t k = 0; same && k < a->n_weights; k++)
        same = hk_is_same_weight(&a->weights[k], &b->weights[k]);
    return same;
}

/* Whether n weights are neighbouring columns of one row-major matrix. */
static inline bool hk_are_in_rows(const hk_weight *weights, size_t n) {
    hk_column next = weights->column;
    for (size_t k = 0; k < n; k++, next.data += hk_type_size(next.type))
        if (!next.data || !hk_is_same_column(&next, &weights[k].column))
            return false;
    return true;
}

static inline size_t hk_count_layers(const hk_job *job) {
    return job->n_regions * job->n_weights;
}

/* The job with region r as one more mask, and no regions. Its cells are still the whole job's. */
static inline hk_job hk_in_region(const hk_job *job, size_t r) {
    hk_job narrow = *job;
    if (job->regions)
        narrow.masks[narrow.n_masks++] = job->regions[r];
    narrow.regions = NULL;
    narrow.n_regions = 1;
    return narrow;
}

static inline size_t hk_cell_bytes(const hk_job *job) {
    return job->cell_type == HK_SUMS_CELL      ? sizeof(hk_cell)
           : job->cell_type == HK_PROFILE_CELL ? sizeof(hk_profile_cell)
                                               : hk_exact_words(job->exact) * sizeof(uint32_t);
}

static inline size_t hk_block_start(const hk_job *job, size_t layer, size_t combination) {
    size_t i = layer * job->combinations.n + combination;
    return job->starts ? job->starts[i] : i * job->block_cells;
}

/* The ranks of an entry's categories, as the digits of one number. */
HK_SHARED int64_t hk_joint_key(const hk_job *job, size_t entry, size_t event) {
    int64_t key = 0;
    for (const hk_job_axis *axis = job->axes; axis < job->axes + job->n_labels; axis++)
        key = key * axis->ranks.n +
              hk_rank(&axis->ranks,
                      hk_integer_at(&axis->column, axis->column.per_event ? event : entry));
    return key;
}

/* hk_nth_column goes through all of a job's columns, of which some may have no data. The last three
 * here are the factor, the value and the offsets. */
static inline size_t hk_count_columns(const hk_job *job) {
    return job->n_axes + job->n_masks + job->n_weights + (job->regions ? job->n_regions : 0) + 3;
}

static inline hk_column *hk_nth_column(hk_job *job, size_t i) {
    if (i < job->n_axes)
        return &job->axes[i].column;
    i -= job->n_axes;
    if (i < job->n_masks)
        return &job->masks[i];
    i -= job->n_masks;
    if (i < job->n_weights)
        return &job->weights[i].column;
    i -= job->n_weights;
    return i == 0   ? &job->factor.column
           : i == 1 ? &job->value
           : i == 2 ? &job->offsets
                    : &job->regions[i - 3];
}

/* A pass over a job's unmasked entries, before anything is filled. It looks at their joint keys if
 * the job has columns of categories, and otherwise at its first axis's values. */
typedef struct hk_survey {
    /* With a limit, the survey collects the distinct integers, and stops soon after that many. With
     * 0, it finds the range and number of the finite values. */
    uint64_t limit;
    int64_t *values; /* in no order; the caller frees them, even on failure */
    uint64_t count;
    double min, max;
} hk_survey;

/* Bounds on the magnitudes of the weights that are finite and not 0. `most` is 0 if none are. */
typedef struct hk_weight_range {
    double least, most;
} hk_weight_range;

#endif
