/* Plain kernels that look at input before a fill, or copy counts out after one. */
#include "kernels/cuda/plan/task.h"

#define EACH_IN_GRID(i, first, stop)                                                               \
    for (size_t i = (first) + blockIdx.x * blockDim.x + threadIdx.x; i < (stop);                   \
         i += gridDim.x * blockDim.x)

static __device__ size_t event_of(const hk_job &job, size_t entry) {
    return job.offsets.data ? hk_find_event(&job.offsets, job.first_event, job.stop_event,
                                            job.first_offset + entry)
                            : 0;
}

/* The element of the job's first axis, or NULL if the entry is masked. */
static __device__ const char *kept_element(const hk_job &job, size_t entry, size_t event) {
    for (const hk_column *mask = job.masks; mask < job.masks + job.n_masks; mask++)
        if (!hk_integer_at(mask, mask->per_event ? event : entry))
            return nullptr;
    return hk_element(&job.axes[0].column, job.axes[0].column.per_event ? event : entry);
}

/* Whether this thread is the first to meet the value. */
static __device__ bool is_new(hk_survey_state *state, unsigned bits, unsigned long long value) {
    if (value == 0)
        return !*(volatile unsigned long long *)&state->has_zero &&
               !atomicExch(&state->has_zero, 1);
    unsigned long long *set = reinterpret_cast<unsigned long long *>(state + 1);
    for (uint32_t at = hk_hash(value, bits);; at = (at + 1) & ((1U << bits) - 1)) {
        unsigned long long there = *(volatile unsigned long long *)&set[at];
        if (!there)
            there = atomicCAS(&set[at], 0, value);
        if (!there || there == value)
            return !there;
    }
}

/* Once the list is full, each thread adds one value more at most, which the set has room for. */
static __global__ void collect(const __grid_constant__ hk_job job, hk_survey_state *state,
                               unsigned bits) {
    const unsigned long long room = hk_survey_room(bits);
    int64_t *list = reinterpret_cast<int64_t *>(state + 1) + (1ULL << bits);
    if (*(volatile unsigned long long *)&state->count > room)
        return;
    EACH_IN_GRID(entry, job.first, job.stop) {
        size_t event = event_of(job, entry);
        const char *at = kept_element(job, entry, event);
        if (!at)
            continue;
        int64_t value = job.n_labels ? hk_joint_key(&job, entry, event)
                                     : hk_read_integer(at, job.axes[0].column.type);
        if (!is_new(state, bits, value))
            continue;
        unsigned long long position = atomicAdd(&state->count, 1);
        if (position >= room)
            return;
        list[position] = value;
    }
}

static __device__ unsigned long long ordered_bits(double x) {
    long long bits = __double_as_longlong(x);
    return bits < 0 ? ~bits : bits | 1ULL << 63;
}

static __global__ void find_range(const __grid_constant__ hk_job job, hk_survey_state *state,
                                  unsigned) {
    double low = INFINITY, high = -INFINITY;
    unsigned long long count = 0;
    EACH_IN_GRID(entry, job.first, job.stop) {
        const char *at = kept_element(job, entry, event_of(job, entry));
        double x = at ? hk_read_double(at, job.axes[0].column.type) : NAN;
        if (isfinite(x)) {
            low = fmin(low, x);
            high = fmax(high, x);
            count++;
        }
    }
    if (count) {
        atomicAdd(&state->count, count);
        atomicMax(&state->max, ordered_bits(high));
        atomicMax(&state->negated_min, ordered_bits(-low));
    }
}

static __global__ void find_fall(hk_column offsets, size_t n_events, unsigned long long *from_end) {
    EACH_IN_GRID(i, 0, n_events) {
        if (hk_integer_at(&offsets, i) > hk_integer_at(&offsets, i + 1)) {
            atomicMax(from_end, n_events - i);
            return;
        }
    }
}

static __global__ void extract(const __grid_constant__ hk_shape shape, const hk_cell *cells,
                               double *counts, size_t n) {
    EACH_IN_GRID(i, 0, n) {
        uint32_t rest = i, cell = 0, stride = 1;
        for (uint32_t a = shape.ndim; a-- > 0;) {
            cell += (rest % shape.nbins[a] + shape.flow[a]) * stride;
            rest /= shape.nbins[a];
            stride *= shape.nbins[a] + 2 * shape.flow[a];
        }
        counts[i] = cells[cell].count;
    }
}

const void *hk_survey_kernel(bool distinct) {
    return reinterpret_cast<const void *>(distinct ? collect : find_range);
}

const void *hk_fall_kernel(void) {
    return reinterpret_cast<const void *>(find_fall);
}

const void *hk_extract_kernel(void) {
    return reinterpret_cast<const void *>(extract);
}
