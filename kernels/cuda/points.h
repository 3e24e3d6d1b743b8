/* Looking up a table's contents at many points on a GPU, as an addition to gpu.h. */
#ifndef HK_GPU_POINTS_H
#define HK_GPU_POINTS_H

#ifdef __cplusplus
extern "C" {
#endif

#include "kernels/cuda/gpu.h"
#include "kernels/lookup/point.h"

enum { HK_POINT_THREADS = 512, HK_THREAD_POINTS = 8 };

typedef struct hk_label_bin {
    int64_t label, bin;
} hk_label_bin;

/* One axis. Its tables are given as byte offsets into hk_points.tables. */
typedef struct hk_point_axis {
    hk_column column;
    hk_visible visible; /* for categories, only nbins is set */
    uint32_t stride;
    size_t edges, slots; /* 0 where there are none */
    size_t labels;       /* an array of hk_label_bin, sorted by label */
} hk_point_axis;

typedef struct hk_points {
    size_t n, n_axes;
    hk_point_axis axes[HIST_MAX_AXES];
    hk_column offsets; /* no data unless some column is per event */
    size_t n_events;
    int64_t first_offset;
    const char *tables; /* the bin contents, and then the axes' tables */
    size_t table_bytes;
    double *counts;
} hk_points;

/* Queues the lookup. Every pointer in `points` is to device memory. */
hk_gpu_error hk_gpu_look_up(const hk_gpu_scope *scope, const hk_points *points);
/* The kernel's parameter is the hk_points. With `shared`, it copies the tables to shared memory. */
const void *hk_points_kernel(bool shared);

#ifdef __cplusplus
}
#endif

#endif
