/* One fill, checked and reduced to plain numbers and pointers. */
#ifndef HK_JOB_H
#define HK_JOB_H

#include "kernels/cell.h"
#include "kernels/column.h"
#include "kernels/lookup/tables.h"

typedef struct hk_job_axis {
    hk_column column;
    const hk_tables *tables;
    uint32_t stride; /* in cells */
} hk_job_axis;

typedef struct hk_weight {
    hk_column column;
    double constant; /* the weight where there is no column */
    uint32_t cell;   /* what the coordinates that have no column add to an entry's cell */
} hk_weight;

typedef struct hk_tally {
    uint64_t nentries, nfills;
} hk_tally;

typedef struct hk_job {
    size_t first, stop; /* entries */
    size_t n_axes;      /* those with a column */
    hk_job_axis axes[HIST_MAX_AXES];
    size_t n_weights; /* at least 1 */
    hk_weight *weights;
    size_t n_masks;
    hk_column masks[HIST_MAX_MASKS];

    hk_column offsets;
    size_t first_event, stop_event;
    int64_t first_offset; /* that of entry 0 */

    hk_cell *cells; /* on the side that runs the job, as are the axis_tables' tables */
    size_t n_cells;
    hk_tally *tally;
    bool in_flow; /* a coordinate with no column is outside its axis */
} hk_job;

static inline bool hk_is_unweighted(const hk_job *job) {
    return job->n_weights == 1 && !job->weights->column.data && job->weights->constant == 1;
}

/* All of a job's columns, in turn. Some may have no data. */
static inline size_t hk_count_columns(const hk_job *job) {
    return job->n_axes + job->n_masks + job->n_weights + 1;
}

static inline hk_column *hk_nth_column(hk_job *job, size_t i) {
    if (i < job->n_axes)
        return &job->axes[i].column;
    i -= job->n_axes;
    if (i < job->n_masks)
        return &job->masks[i];
    i -= job->n_masks;
    return i < job->n_weights ? &job->weights[i].column : &job->offsets;
}

/* A pass over the unmasked values of a job's first axis, before anything is filled. */
typedef struct hk_survey {
    /* With `categories`, it collects the distinct integers there, stopping soon after
     * HIST_MAX_CATEGORIES. Without, it finds the range and number of the finite values. */
    int64_t *categories;
    uint64_t count;
    double min, max;
} hk_survey;

/* The size of `categories`, and of the hash set behind it, which is thus never half full. */
enum { HK_SURVEY_BITS = 18, HK_SURVEY_SIZE = 1 << HK_SURVEY_BITS };

HK_SHARED uint32_t hk_hash(uint64_t value, unsigned bits) {
    return (uint32_t)(value * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

#endif
