/* Collects the distinct categories of a column, or the joint keys of several, before a fill.
 *
 * Each block remembers the values that it has met in a small table in shared memory, so the set in
 * device memory sees few of them, and the pass runs at the speed of reading. */
#include "kernels/cuda/device/categories.cuh"

using Word = unsigned long long;

__device__ inline Word read_afresh(const Word &word) {
    return *static_cast<const volatile Word *>(&word);
}

/* Once the list is full it only counts, and soon stops. */
static __device__ void insert(const hk_task &task, Word value) {
    auto *state = reinterpret_cast<hk_survey_state *>(task.scratch);
    Word *set = reinterpret_cast<Word *>(state + 1), room = hk_survey_room(task.bits);
    const uint32_t size = 1U << task.bits;
    if (value == 0 && atomicExch(&state->has_zero, 1))
        return;
    for (uint32_t at = hk_hash(value, task.bits); value; at = (at + 1) & (size - 1)) {
        Word there = read_afresh(set[at]);
        if (there == value || read_afresh(state->count) > room)
            return;
        there = there ? there : atomicCAS(&set[at], 0, value);
        if (there == value)
            return;
        if (!there)
            break;
    }
    Word position = atomicAdd(&state->count, 1);
    if (position < room)
        set[size + position] = value;
}

__device__ inline uint32_t line_of(Word value) {
    return (uint32_t(value) + uint32_t(value >> 32) * 0x85ebca6b) * 0x9e3779b9 >>
           (32 - HK_SEEN_BITS);
}

struct Seen {
    const hk_task &task;
    Word *lines;

    /* Each line starts with a value that belongs to another. */
    __device__ Seen(const Work &work) : task(work.task), lines(work.bins<Word>()) {
        for (uint32_t line = threadIdx.x; line < 1 << HK_SEEN_BITS; line += blockDim.x)
            lines[line] = line == 0;
        __syncthreads();
    }

    template <typename T, int N>
    __device__ void take(const T (&values)[N]) const {
        bool fresh = false;
        EACH_ITEM fresh |= read_afresh(lines[line_of(values[u])]) != Word(values[u]);
#pragma unroll 1
        for (int item = 0; fresh && item < N; item++) {
            Word value = pick(values, item);
            if (read_afresh(lines[line_of(value)]) != value &&
                atomicExch(&lines[line_of(value)], value) != value)
                insert(task, value);
        }
    }
};

/* The whole tiles of a contiguous column that has no mask. Returns the first row that is left. */
template <typename T>
static __device__ uint32_t take_plainly(const Work &work, const Seen &seen) {
    constexpr int N = sizeof(T) == 8 ? 8 : 16;
    const T *column = reinterpret_cast<const T *>(work.axis(0).column.data);
    uint32_t row = work.first;
    for (; row + HK_THREADS * N <= work.stop; row += HK_THREADS * N) {
        T values[N];
        EACH_ITEM values[u] = __ldg(column + row + threadIdx.x + u * HK_THREADS);
        seen.take(values);
        __syncwarp();
    }
    return row;
}

static __global__ void __launch_bounds__(HK_THREADS, 1)
    collect(const __grid_constant__ hk_batch batch) {
    Work work(only_task(batch));
    const hk_task_axis &axis = work.axis(0);
    const Seen seen(work);
    const bool joint = axis.method == HK_BY_COMBINATION;
    const unsigned type = axis.column.type;
    if (!joint && axis.column.layout == HK_CONTIGUOUS && !work.task.n_masks &&
        !work.task.offsets.data)
        work.first = type == HIST_I64   ? take_plainly<long long>(work, seen)
                     : type == HIST_I32 ? take_plainly<int>(work, seen)
                     : type == HIST_I16 ? take_plainly<short>(work, seen)
                     : type == HIST_I8  ? take_plainly<signed char>(work, seen)
                     : type == HIST_U8  ? take_plainly<unsigned char>(work, seen)
                                        : work.first;
    for (Tile tile(work); !tile.is_empty(); tile.next()) {
        unsigned live = tile.open();
        int64_t values[N];
        if (joint)
            from_joint_keys(axis, tile, values, [](int64_t key) { return key; });
        else
            tile.load(axis.column, values);
        /* An item that is kept stands in for those that are not. */
        const int64_t stand_in = pick(values, __ffs(live) - 1);
        EACH_ITEM values[u] = live >> u & 1 ? values[u] : stand_in;
        if (live)
            seen.take(values);
        __syncwarp();
    }
}

const void *hk_set_kernel(hk_kernel k) {
    return k.loop == HK_GENERAL && k.sink == HK_TO_SET ? address_of(collect) : nullptr;
}
