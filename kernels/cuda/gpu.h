/* Filling on a GPU. This header needs no CUDA, and absent.c stands in where there is none. */
#ifndef HK_GPU_H
#define HK_GPU_H

#include "kernels/cpu/weight_range.h"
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

/* Both wait for the copy. */
hk_gpu_error hk_gpu_upload(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes);
hk_gpu_error hk_gpu_download(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes);

/* What a histogram has on one device: its tables, and the sums of the fills since the last fold.
 * Those lie in slots, each of which stands for one of its blocks. Slots that are not in use hold
 * zeros. */
typedef struct hk_gpu_sums {
    struct hk_gpu_sums *next;
    int device;
    hk_tally *tally; /* one allocation starts here, and holds the tables too */
    /* Those that point into the device, and from HK_HOST_TWIN on the histogram's own. */
    hk_tables axis_tables[2 * HIST_MAX_AXES];
    void *cells;
    hk_cell_type cell_type;
    hk_exact_layout digits;       /* of exact cells, whose words have 64 bits here */
    size_t block_cells, capacity; /* of a slot, which has every flow bin; in slots */
    void *queued;                 /* an event after the latest asynchronous fill */
    bool filled;                  /* since the last fold */

    /* Kept by src/fill/slots.c, on the host. */
    size_t n_slots, n_planned; /* in use; with those of the call that is being prepared */
    hk_exact_layout planned_digits;
    const hk_gpu_scope *scope; /* of that call */
    uint32_t *blocks;          /* of each slot */
    uint32_t *slots;           /* of each block, a guess that `blocks` must confirm */
    size_t blocks_size, slots_size;
} hk_gpu_sums;

static inline size_t hk_gpu_cell_size(hk_cell_type type, hk_exact_layout digits) {
    return type == HK_SUMS_CELL      ? sizeof(hk_cell)
           : type == HK_PROFILE_CELL ? sizeof(hk_profile_cell)
                                     : hk_exact_words(digits) * sizeof(int64_t);
}

hk_gpu_error hk_sums_create(const hk_gpu_scope *scope, hk_gpu_sums *sums,
                            const hk_tables *axis_tables, size_t ndim);
/* Makes room for the planned slots and digits, which may move the cells. */
hk_gpu_error hk_sums_reserve(const hk_gpu_scope *scope, hk_gpu_sums *sums);
/* Makes folding wait for what is now on the scope's stream. */
hk_gpu_error hk_sums_mark_queued(const hk_gpu_scope *scope, hk_gpu_sums *sums);
/* Fetches the cells of the slots in use, a few at a time: n of them, from number `first` on. */
typedef void hk_cell_taker(const void *cells, size_t first, size_t n, void *argument);
hk_gpu_error hk_sums_read(const hk_gpu_scope *scope, const hk_gpu_sums *sums, hk_cell_taker *take,
                          void *argument);
/* Fetches the entry counts, and frees the slots for other blocks. */
hk_gpu_error hk_sums_empty(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_tally *tally);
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
/* This also gives the first and the last offset. */
hk_gpu_error hk_gpu_first_fall(const hk_gpu_scope *scope, const hk_column *offsets, size_t n_events,
                               size_t *event, int64_t ends[2]);
/* Widens the range to the job's weights that are on the device. */
hk_gpu_error hk_gpu_weight_range(const hk_gpu_scope *scope, const hk_job *job,
                                 hk_weight_range *range);
/* One element of an integer column, wherever it is. */
hk_gpu_error hk_gpu_integer_at(const hk_gpu_scope *scope, const hk_column *column, size_t row,
                               int64_t *value);

#endif
