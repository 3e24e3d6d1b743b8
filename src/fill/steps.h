/* The steps that prepare one job of a fill, in order. */
#ifndef HK_STEPS_H
#define HK_STEPS_H

#include "histkit/fill.h"
#include "src/device.h"

/* What the steps of one call share. */
typedef struct hk_call {
    hist_fill_options options;
    bool on_gpu; /* the device has been entered */
    hk_gpu_scope scope;
    const hk_job *checked; /* the latest job whose offsets passed their check */
} hk_call;

hist_status hk_read_options(hk_call *call, const hist_fill_options *options);

/* Checks types and lengths, and gives the job its columns. job->weights must have room for the
 * input's weights, and for one at least; job->regions likewise, or be NULL if it has none. */
hist_status hk_read_input(const hist_t *h, const hist_input *input, hk_job *job);

/* The part of that which checks the offsets column. */
hist_status hk_read_offsets(const hist_column *offsets, hk_job *job);

/* For a GPU call: finds where each column is, and enters the device that they or the options name.
 * The call must be ended even if this fails. */
hist_status hk_begin(hk_call *call, hk_job *jobs, size_t n);
void hk_end(const hk_call *call);
/* Refuses a column that is not aligned memory on *device. If that is HIST_GPU, it is set to the GPU
 * that holds the column. `what` names the column in messages. */
hist_status hk_check_on_device(const hk_column *column, const char *what, int *device);

/* Checks that a jagged job's offsets rise and span its entries. */
hist_status hk_check_offsets(hk_call *call, hk_job *job);
/* Surveys the job's axis number `axis`, or all its categories together with HK_JOINT_KEY. It runs
 * on the GPU if a column is there. It applies the masks, but not the regions. */
#define HK_JOINT_KEY SIZE_MAX
hist_status hk_run_survey(const hk_call *call, const hk_job *job, size_t axis, hk_survey *survey);

/* The blocks that a job reaches. It starts zeroed, and must not move. */
typedef struct hk_reach {
    uint32_t *blocks; /* for layer l and combination j, at [l * combinations.n + j] */
    uint32_t only_block;
    const void *tables[HIST_MAX_AXES + 1]; /* the memory of the job's ranks */
} hk_reach;

/* Gives h the categories that the input names and the blocks that it fills, and gives the job its
 * ranks. On failure the caller takes back what h gained. */
hist_status hk_find_reach(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job,
                          hk_reach *reach);
void hk_free_reach(hk_reach *reach);

/* Gives the job its axes' tables and strides, and finds the bins of the coordinates that are per
 * call. `device_tables` is NULL on the CPU. On a GPU the strides are those of a slot. */
void hk_bind_axes(const hist_t *h, const hk_tables *device_tables, const hist_input *input,
                  hk_job *job);

static inline hk_cell_type hk_cell_type_of(const hist_t *h) {
    return hk_is_profile(h) ? HK_PROFILE_CELL : hk_is_exact(h) ? HK_EXACT_CELL : HK_SUMS_CELL;
}

static inline bool hk_is_array(const hist_column *column) {
    return column->per == HIST_PER_ENTRY || column->per == HIST_PER_EVENT;
}

hk_column hk_column_of(const hist_column *column);
/* Element i of a host column that names categories. */
hk_category hk_category_in(const hist_column *column, size_t i);

#endif
