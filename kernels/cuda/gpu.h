/* Filling on a GPU. This header needs no CUDA, and absent.c stands in where there is none. */
#ifndef HK_GPU_H
#define HK_GPU_H

#include "kernels/job.h"

/* 0 is success. */
typedef int hk_gpu_error;
hist_status hk_gpu_status(hk_gpu_error error);
const char *hk_gpu_message(hk_gpu_error error);
/* Whether it says that the card cannot run our kernels at all. */
bool hk_gpu_is_unfit(hk_gpu_error error);

hk_gpu_error hk_gpu_count(int *count);
/* Here and below, a negative device is the current one. */
hk_gpu_error hk_gpu_name(int device, char *name, size_t size);
/* Which kind of memory this is. *device is set for memory that belongs to one GPU. */
hk_gpu_error hk_gpu_place(const void *pointer, uint8_t *place, int *device);

/* A device made current, which the calls below need. Leaving restores the caller's device. */
typedef struct hk_gpu_scope {
    int device, previous;
    void *stream;
    struct hk_context *context;
} hk_gpu_scope;
hk_gpu_error hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream);
void hk_gpu_leave(const hk_gpu_scope *scope);
/* Whether the device can run our kernels, which only loading them tells. */
hk_gpu_error hk_gpu_check(int device);
hk_gpu_error hk_gpu_wait(const hk_gpu_scope *scope);

hk_gpu_error hk_gpu_alloc(void **memory, size_t bytes);
void hk_gpu_free(void *memory);

/* Waits for it. */
hk_gpu_error hk_gpu_upload(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes);

/* What a histogram has on one device: its tables, and the sums of the fills since the last fold.
 * Those lie in slots, each of which stands for one of its blocks. Slots that are not in use hold
 * zeros. */
typedef struct hk_gpu_sums {
    struct hk_gpu_sums *next;
    int device;
    hk_tally *tally; /* one allocation starts here, and holds the tables too */
    hk_tables axis_tables[HIST_MAX_AXES];
    hk_cell *cells;
    size_t block_cells, capacity; /* of a slot; in slots */
    void *queued;                 /* an event after the latest asynchronous fill */
    bool filled;                  /* since the last fold */

    /* Kept by src/fill/slots.c, on the host. */
    size_t n_slots, n_planned; /* in use; with those of the call that is being prepared */
    uint32_t *blocks;          /* of each slot */
    uint32_t *slots;           /* of each block, a guess that `blocks` must confirm */
    size_t blocks_size, slots_size;
} hk_gpu_sums;

hk_gpu_error hk_sums_create(const hk_gpu_scope *scope, hk_gpu_sums *sums,
                            const hk_tables *axis_tables, size_t ndim, size_t block_cells);
/* Makes room for n_planned slots, which may move the cells. */
hk_gpu_error hk_sums_reserve(const hk_gpu_scope *scope, hk_gpu_sums *sums);
/* Makes folding wait for what is now on the scope's stream. */
hk_gpu_error hk_sums_mark_queued(const hk_gpu_scope *scope, hk_gpu_sums *sums);
/* Adds the slots to their blocks among the host's cells, and frees them for other blocks. */
hk_gpu_error hk_sums_fold(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_cell *cells,
                          hk_tally *tally);
/* These two enter the device themselves. */
bool hk_sums_busy(const hk_gpu_sums *sums);
void hk_sums_destroy(hk_gpu_sums *sums);
/* Queues a copy of the visible counts in slot 0 to a device array. */
hk_gpu_error hk_sums_extract(const hk_gpu_scope *scope, const hk_gpu_sums *sums, size_t ndim,
                             double *counts, size_t n);

/* Queues the jobs on the scope's stream, or runs them to the end if any column is on the host.
 * *started tells whether a failure may have left some of them half done. */
hk_gpu_error hk_gpu_fill(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                         bool *started);

/* As their twins in cpu.h. They wait for the result. */
hk_gpu_error hk_gpu_survey(const hk_gpu_scope *scope, hk_job *job, hk_survey *survey);
hk_gpu_error hk_gpu_first_fall(const hk_gpu_scope *scope, const hk_column *offsets, size_t n_events,
                               size_t *event);
/* One element of an integer column, wherever it is. */
hk_gpu_error hk_gpu_integer_at(const hk_gpu_scope *scope, const hk_column *column, size_t row,
                               int64_t *value);

#endif
