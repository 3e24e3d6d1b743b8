/* One call that fills any number of histograms: prepare, then run.
 *
 * Preparing checks the columns, admits new categories, makes blocks, plans and reserves memory. It
 * is all that can fail, short of a device fault, and changes no bin. */
#ifndef HK_FILL_H
#define HK_FILL_H

#include "kernels/cpu/cpu.h"
#include "src/fill/steps.h"

/* One of the distinct histograms in a call. */
typedef struct hk_target {
    hist_t *h;
    hk_growth before;
    hk_device_cells *device_cells;
    const hk_tables *device_tables;
} hk_target;

/* One input, and what its job needs. */
typedef struct hk_request {
    hist_input input;
    hk_target *target;
    hk_weight only_weight; /* spares the usual fill an allocation */
    hk_reach reach;
    size_t first_slot; /* on a GPU */
    hk_tally tally;    /* on the CPU */
} hk_request;

typedef struct hk_fill {
    hk_call call;
    size_t n, n_targets;
    hk_request *requests;
    hk_job *jobs;
    hk_target *targets; /* locked, and in address order */
    hk_cpu_work *work;  /* on the CPU */
    bool started;       /* bins may have changed */
} hk_fill;

/* On failure the caller takes back what the histograms gained. */
hist_status hk_prepare_fill(hk_fill *fill, const hist_input *inputs);
void hk_free_fill(hk_fill *fill);

/* Reserving is the last step of hk_prepare_fill. */
hist_status hk_reserve_on_cpu(hk_fill *fill);
void hk_run_on_cpu(hk_fill *fill);
hist_status hk_reserve_on_gpu(hk_fill *fill);
hist_status hk_run_on_gpu(hk_fill *fill);

/* Says which of several fills failed. */
static inline hist_status hk_in_fill(const hk_fill *fill, size_t i, hist_status status) {
    return status && fill->n > 1 ? hk_fail(status, "fill %zu: %s", i, hist_last_error()) : status;
}

#endif
