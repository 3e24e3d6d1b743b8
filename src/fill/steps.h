/* The steps of a fill, in order. All that can fail comes before any bin changes. */
#ifndef HK_STEPS_H
#define HK_STEPS_H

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
 * input's weights, and for one at least. */
hist_status hk_read_input(const hist_t *h, const hist_input *input, hk_job *job);

/* For a GPU call: finds where each column is, and enters the device that they or the options name.
 * The call must be ended even if this fails. */
hist_status hk_begin(hk_call *call, hk_job *jobs, size_t n);
void hk_end(const hk_call *call);

/* Checks that a jagged job's offsets rise and span its entries. */
hist_status hk_check_offsets(hk_call *call, hk_job *job);
/* Surveys the job's axis number `axis`, on the side where its data is. */
hist_status hk_run_survey(const hk_call *call, const hk_job *job, size_t axis, hk_survey *survey);

/* Gives h the categories that the input names. If h grows, *before, unless it is set already,
 * becomes a histogram that holds h's old bins. */
hist_status hk_admit_categories(const hk_call *call, hist_t *h, const hist_input *input,
                                const hk_job *job, hist_t **before);

/* Points the job at h's tables and cells, on the CPU or on the entered GPU. */
hist_status hk_bind(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job);

static inline bool hk_is_array(const hist_column *column) {
    return column->per == HIST_PER_ENTRY || column->per == HIST_PER_EVENT;
}

hk_column hk_column_of(const hist_column *column);
/* Element i of a host column that names categories. */
hk_category hk_category_in(const hist_column *column, size_t i);

#endif
