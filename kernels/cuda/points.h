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

/* Its tables are named by where they start in the call's one array of tables, in bytes. */
typedef struct hk_point_axis {
    hk_column column;
    hk_visible visible; /* of categories, only their number */
    uint32_t stride;
    size_t edges, slots; /* 0 where there are none */
    size_t labels;       /* as hk_label_bin, rising */
} hk_point_axis;

typedef struct hk_points {
    size_t n, n_axes;
    hk_point_axis axes[HIST_MAX_AXES];
    hk_column offsets; /* no data unless some column is per event */
    size_t n_events;
    int64_t first_offset;
    const char *tables; /* the contents come first */
    size_t table_bytes;
    double *counts;
} hk_points;

/* Queues the lookup. All that it points to is on the device. */
hk_gpu_error hk_gpu_look_up(const hk_gpu_scope *scope, const hk_points *points);
/* It takes the hk_points. With `shared`, it copies the tables to shared memory. */
const void *hk_points_kernel(bool shared);

#ifdef __cplusplus
}
#endif

#endif
