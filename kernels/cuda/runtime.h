/* What the host side of the CUDA code shares. */
#ifndef HK_RUNTIME_H
#define HK_RUNTIME_H

#include <cuda_runtime_api.h>
#include <pthread.h>

#include "kernels/cuda/device/kernels.h"
#include "kernels/cuda/gpu.h"
#include "kernels/cuda/plan/plan.h"

/* Errors of our own, beside CUDA's positive ones. */
enum { HK_FORKED = -1, HK_NO_HOST_MEMORY = -2 };

#define HK_CUDA(call)                                                                              \
    do {                                                                                           \
        hk_gpu_error hk_error = (call);                                                            \
        if (hk_error)                                                                              \
            return hk_error;                                                                       \
    } while (0)

enum {
    HK_MOST_COPIERS = 16, /* threads; enough to saturate PCIe 5 from pageable memory */
    HK_STAGES = 2,        /* for each copier: one is filled while the other is sent */
    HK_STAGE_SIZE = 4 << 20
};

/* A staging buffer: pinned memory, as much on the device, and the stream that orders their use. */
typedef struct hk_stage {
    char *pinned, *device;
    char *scratch; /* on the device; allocated for the first fill of several layers */
    cudaStream_t stream;
} hk_stage;

/* What a process keeps for one device. Each part is made on first use. */
typedef struct hk_context {
    hk_card card;
    cudaStream_t service; /* for our own copies; it waits for no other stream */
    pthread_mutex_t buffer_lock;
    char *buffer; /* pinned, for those copies */
    pthread_mutex_t stages_lock;
    hk_stage stages[HK_MOST_COPIERS][HK_STAGES];
    pthread_mutex_t survey_lock;
    hk_survey_state *survey;
    pthread_mutex_t ranks_lock;
    char *ranks; /* the tables of the categories in one call */
    size_t ranks_size;
    pthread_mutex_t scratch_lock;
    hk_scratch scratch;
    cudaEvent_t scratch_free; /* recorded after the latest use of the scratch */
} hk_context;

/* Starts CUDA, unless this process was forked from one that had. */
hk_gpu_error hk_gpu_start(void);

/* Queues jobs whose columns are all on the device. Sets *started at its first launch. */
typedef hk_gpu_error hk_launcher(const hk_gpu_scope *scope, const hk_job *jobs, size_t n,
                                 void *argument, bool *started);

/* Sends a plan's launches to a stream. */
typedef struct hk_sender {
    cudaStream_t stream;
    char *scratch;
    bool *started;
} hk_sender;
hk_launch_taker hk_send_launch;

/* NULL if there is no such kernel. */
const void *hk_find_kernel(hk_kernel kernel);

/* Runs `launch` on the jobs: once if all their columns are on the device, and otherwise for each
 * slice as it arrives there. */
hk_gpu_error hk_feed(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                     hk_launcher *launch, void *argument, bool *started);

/* Uploads the jobs' tables of ranks and then calls hk_feed. If there are any tables, it waits for
 * the work to end, since the next call reuses their memory. */
hk_gpu_error hk_feed_with_ranks(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                                hk_launcher *launch, void *argument, bool *started);

#endif
