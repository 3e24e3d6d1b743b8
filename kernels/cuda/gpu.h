/* Filling on a GPU. This header needs no CUDA, and absent.c stands in where there is none. */
#ifndef HK_GPU_H
#define HK_GPU_H

#include "kernels/cuda/copies.h"
#include "kernels/job.h"

/* 0 is success. */
typedef int hk_gpu_error;
hist_status hk_gpu_status(hk_gpu_error error);
const char *hk_gpu_message(hk_gpu_error error);
/* Whether the error means that the card cannot run our kernels at all. */
bool hk_gpu_is_unfit(hk_gpu_error error);

hk_gpu_error hk_gpu_count(int *count);
/* Here and below, a negative device is the current one. */
hk_gpu_error hk_gpu_name(int device, char *name, size_t size);
/* Which kind of memory this is. *device is set for memory that belongs to one GPU. */
hk_gpu_error hk_gpu_place(const void *pointer, uint8_t *place, int *device);

/* Makes a device current, as the calls below need. Leaving restores the caller's device. */
typedef struct hk_gpu_scope {
    int device, previous;
    void *stream;
    struct hk_context *context;
    char *stage_scratch; /* set only while host columns are fed through a stage */
} hk_gpu_scope;
hk_gpu_error hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream);
void hk_gpu_leave(const hk_gpu_scope *scope);
/* Fails if the device cannot run our kernels, which only loading them can tell. */
hk_gpu_error hk_gpu_check(int device);
hk_gpu_error hk_gpu_wait(const hk_gpu_scope *scope);

/* Memory on the current device, from a pool. It may be freed while any stream still uses it. */
hk_gpu_error hk_gpu_alloc(void **memory, size_t bytes);
void hk_gpu_free(void *memory);
/* Frees the scratch memory that fills keep, for when a histogram needs the room. */
void hk_gpu_release_scratch(const hk_gpu_scope *scope);

/* Both wait for the copy. */
hk_gpu_error hk_gpu_upload(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes);
hk_gpu_error hk_gpu_download(const hk_gpu_scope *scope, void *to, const void *from, size_t bytes);

/* Copies `rows` pieces of `bytes` within the device, from one pitch to another, and waits. */
hk_gpu_error hk_gpu_copy_rows(const hk_gpu_scope *scope, void *to, size_t to_pitch,
                              const void *from, size_t from_pitch, size_t bytes, size_t rows);
/* Queues the clearing. */
hk_gpu_error hk_gpu_clear(const hk_gpu_scope *scope, void *memory, size_t bytes);
/* A copy of the scope that uses the library's own stream, which waits for no other. */
hk_gpu_scope hk_gpu_aside(const hk_gpu_scope *scope);

/* Collects small copies in a list, so that many histograms share one launch. A list starts with n =
 * 0, and holds either uploads or clears. */
hk_gpu_error hk_gpu_gather(const hk_gpu_scope *scope, hk_copies *copies, hk_copy copy);
/* Queues the list and empties it. It waits for uploads, but not for clears. */
hk_gpu_error hk_gpu_send(const hk_gpu_scope *scope, hk_copies *copies);

/* A histogram's memory on a device starts with its hk_tally. Its cells start at this byte. */
enum { HK_CELLS_AT = 32 };
/* Downloads the tally and n_cells cells of `size` bytes each. `take` gets the cells in pieces: n of
 * them, from number `first` on. */
typedef void hk_cell_taker(const void *cells, size_t first, size_t n, void *argument);
hk_gpu_error hk_gpu_read(const hk_gpu_scope *scope, const char *memory, hk_tally *tally,
                         size_t n_cells, size_t size, hk_cell_taker *take, void *argument);
/* Queues the copy. */
hk_gpu_error hk_gpu_export(const hk_gpu_scope *scope, const hk_export *job);

/* An event that marks the end of the work queued on some memory. It starts zeroed. */
typedef struct hk_gpu_mark {
    void *event;
    bool pending;    /* that work may not have run yet */
    bool on_default; /* it is on the default stream, whose later work follows it anyway */
} hk_gpu_mark;
/* The first makes the scope's stream wait for the mark. The second moves the mark to the end of
 * that stream. */
hk_gpu_error hk_gpu_follow(const hk_gpu_scope *scope, const hk_gpu_mark *mark);
hk_gpu_error hk_gpu_set_mark(const hk_gpu_scope *scope, hk_gpu_mark *mark);
/* These three need no scope. */
hk_gpu_error hk_gpu_await(hk_gpu_mark *mark);
bool hk_gpu_is_pending(const hk_gpu_mark *mark);
void hk_gpu_free_mark(hk_gpu_mark *mark);

/* Queues the jobs on the scope's stream, or runs them to the end if any column is on the host.
 * *started tells whether a failure may have left some of them half done. */
hk_gpu_error hk_gpu_fill(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                         bool *started);

/* These do what the functions of the same names in cpu.h do, and wait for the result. */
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
