/* Plain kernels that look at input before a fill. */
#include "kernels/cuda/device/warp.cuh"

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

static __device__ unsigned long long ordered_bits(double x) {
    long long bits = __double_as_longlong(x);
    return bits < 0 ? ~bits : bits | 1ULL << 63;
}

/* Widens the state's range to the finite numbers among read(i), and counts them. */
template <typename Read>
static __device__ void find_extremes(size_t first, size_t stop, hk_survey_state *state, Read read) {
    double low = INFINITY, high = -INFINITY;
    unsigned long long count = 0;
    EACH_IN_GRID(i, first, stop) {
        double x = read(i);
        if (isfinite(x)) {
            low = fmin(low, x);
            high = fmax(high, x);
            count++;
        }
    }
    for (int distance = 16; distance; distance /= 2) {
        low = fmin(low, __shfl_xor_sync(ALL_LANES, low, distance));
        high = fmax(high, __shfl_xor_sync(ALL_LANES, high, distance));
    }
    count = warp_sum(count);
    if (count && lane() == 0) {
        atomicAdd(&state->count, count);
        atomicMax(&state->max, ordered_bits(high));
        atomicMax(&state->negated_min, ordered_bits(-low));
    }
}

static __global__ void find_range(const __grid_constant__ hk_job job, hk_survey_state *state) {
    find_extremes(job.first, job.stop, state, [&](size_t entry) {
        const char *at = kept_element(job, entry, event_of(job, entry));
        return at ? hk_read_double(at, job.axes[0].column.type) : NAN;
    });
}

static __global__ void find_magnitudes(hk_column column, size_t n, hk_survey_state *state) {
    find_extremes(0, n, state, [&](size_t row) {
        const char *at = hk_element(&column, row);
        double x = column.type == HIST_F32   ? *reinterpret_cast<const float *>(at)
                   : column.type == HIST_F64 ? *reinterpret_cast<const double *>(at)
                                             : hk_read_double(at, column.type);
        return x == 0 ? NAN : fabs(x);
    });
}

/* The first event of this thread whose offsets fall, or n_events. It does not stop there, so that N
 * pairs of loads can be in flight. For the reader of any type, N must be 1: with 4, nvcc 13.0
 * compiles for many minutes. */
template <int N, typename Read>
static __device__ size_t first_fall(size_t n_events, Read read) {
    size_t fall = n_events;
    const size_t tile = N * blockDim.x;
    for (size_t i = blockIdx.x * tile + threadIdx.x; i < n_events; i += gridDim.x * tile) {
        decltype(read(0)) starts[N], ends[N];
        auto event = [&](int u) { return min(i + u * blockDim.x, n_events - 1); };
        EACH_ITEM {
            starts[u] = read(event(u));
            ends[u] = read(event(u) + 1);
        }
        EACH_ITEM fall = min(fall, starts[u] > ends[u] ? event(u) : n_events);
    }
    return fall;
}

static __global__ void find_fall(hk_column offsets, size_t n_events, hk_offsets_state *state) {
    auto as = [&](auto type) {
        return [&](size_t i) {
            return __ldg(reinterpret_cast<const decltype(type) *>(hk_element(&offsets, i)));
        };
    };
    auto any = [&](size_t i) { return read_any_integer(hk_element(&offsets, i), offsets.type); };
    size_t fall = offsets.type == HIST_I64   ? first_fall<4>(n_events, as(0LL))
                  : offsets.type == HIST_I32 ? first_fall<4>(n_events, as(0))
                                             : first_fall<1>(n_events, any);
    if (fall < n_events)
        atomicMax(&state->from_end, n_events - fall);
    if (blockIdx.x == 0 && threadIdx.x < 2)
        state->ends[threadIdx.x] = any(threadIdx.x * n_events);
}

const void *hk_range_kernel(void) {
    return address_of(find_range);
}

const void *hk_magnitude_kernel(void) {
    return address_of(find_magnitudes);
}

const void *hk_fall_kernel(void) {
    return address_of(find_fall);
}
