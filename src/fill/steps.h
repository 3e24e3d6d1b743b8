/* The steps of a fill, in order. All that can fail comes before any bin changes. */
#ifndef HK_STEPS_H
#define HK_STEPS_H

#include "histkit/fill.h"
#include "src/device.h"

/* What the steps of one call share. */
typedef struct hk_call {
    hist_fill_options options;
    bool on_gpu; /* the device has been entered */
    hk_gpu_scope scope;
    const hk_job *checked; /* the latest whose offsets passed */
} hk_call;

hist_status hk_read_options(hk_call *call, const hist_fill_options *options);

/* Checks types and lengths, and gives the job its columns. job->weights must have room for the
 * input's weights, and for one at least; job->regions likewise, or be NULL if it has none. */
hist_status hk_read_input(const hist_t *h, const hist_input *input, hk_job *job);

hist_status hk_read_offsets(const hist_column *offsets, hk_job *job);

/* For a GPU call: finds where each column is, and enters the device that they or the options name.
 * The call must be ended even if this fails. */
hist_status hk_begin(hk_call *call, hk_job *jobs, size_t n);
void hk_end(const hk_call *call);
/* Refuses a column, named `what`, that is not aligned memory on *device. HIST_GPU becomes its GPU.
 */
hist_status hk_check_on_device(const hk_column *column, const char *what, int *device);

/* Checks that a jagged job's offsets rise and span its entries. */
hist_status hk_check_offsets(hk_call *call, hk_job *job);
/* Surveys the job's axis number `axis`, or HK_JOINT_KEY, on the side where the data is.
 * It heeds the masks, but not the regions. */
#define HK_JOINT_KEY SIZE_MAX
hist_status hk_run_survey(const hk_call *call, const hk_job *job, size_t axis, hk_survey *survey);

/* The blocks that a job reaches. It starts zeroed, and must not move. */
typedef struct hk_reach {
    uint32_t *blocks; /* that of layer l and combination j is at [l * combinations.n + j] */
    uint32_t only_block;
    size_t first_slot;                     /* on a GPU, where they lie side by side */
    const void *tables[HIST_MAX_AXES + 1]; /* behind the job's ranks */
} hk_reach;

/* Gives h the categories that the input names and the blocks that it fills, and gives the job its
 * ranks. On failure the caller takes back what h gained. */
hist_status hk_find_reach(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job,
                          hk_reach *reach);
void hk_free_reach(hk_reach *reach);

/* Points the job at h's tables and cells. This comes after every job has found its reach, since
 * making a block may move the others. It uses up reach->blocks. */
hist_status hk_bind_on_cpu(hist_t *h, const hist_input *input, hk_job *job, hk_reach *reach);
/* On a GPU it takes three steps, each for the whole call: start each histogram's plan, plan the
 * slots of each job, and bind each job. */
hist_status hk_start_slots(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums **sums);
hist_status hk_plan_slots(const hist_t *h, hk_gpu_sums *sums, hk_job *job, hk_reach *reach);
hist_status hk_bind_on_gpu(const hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums *sums,
                           const hist_input *input, hk_job *job, const hk_reach *reach);

/* The strides within a block if every axis with edges had both flow bins, as on a GPU. Returns the
 * cells of such a block. */
size_t hk_padded_strides(const hist_t *h, uint32_t *strides);

/* Kernels count cells, and their halves, in 32 bits. */
#define HK_MOST_REACHED ((size_t)1 << 31)
hist_status hk_check_reach(size_t n_blocks, size_t block_cells);

static inline bool hk_is_array(const hist_column *column) {
    return column->per == HIST_PER_ENTRY || column->per == HIST_PER_EVENT;
}

hk_column hk_column_of(const hist_column *column);
/* Element i of a host column that names categories. */
hk_category hk_category_in(const hist_column *column, size_t i);

#endif
