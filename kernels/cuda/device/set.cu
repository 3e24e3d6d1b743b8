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
static __device__ __noinline__ void insert(const hk_task &task, Word value) {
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

static __global__ void __launch_bounds__(HK_THREADS, 1)
    collect(const __grid_constant__ hk_batch batch) {
    const Work work(only_task(batch));
    const hk_task_axis &axis = work.axis(0);
    /* Each line starts with a value that belongs to another. */
    Word *seen = work.bins<Word>();
    for (uint32_t line = threadIdx.x; line < 1 << HK_SEEN_BITS; line += blockDim.x)
        seen[line] = line == 0;
    __syncthreads();
    for (Tile tile(work); !tile.is_empty(); tile.next()) {
        unsigned live = tile.open(), fresh = 0;
        int64_t values[N];
        if (axis.method == HK_BY_COMBINATION)
            from_joint_keys(axis, tile, values, [](int64_t key) { return key; });
        else
            tile.load(axis.column, values);
        EACH_ITEM fresh |= (read_afresh(seen[line_of(values[u])]) != Word(values[u])) << u;
        if (fresh & live)
            EACH_ITEM if ((fresh & live) >> u & 1 &&
                          atomicExch(&seen[line_of(values[u])], values[u]) != Word(values[u]))
                insert(work.task, values[u]);
        __syncwarp();
    }
}

const void *hk_set_kernel(hk_kernel k) {
    return k.loop == HK_GENERAL && k.sink == HK_TO_SET ? address_of(collect) : nullptr;
}
