/* Collects the distinct categories of a column, or the joint keys of several, before a fill.
 *
 * Idea: each block remembers the values that it has met in a small table in shared memory. So few
 * of them reach the hash set in device memory, and the pass runs at the speed of reading. */
#include "kernels/cuda/device/categories.cuh"

using Word = unsigned long long;

__device__ inline Word read_volatile(const Word &word) {
    return *static_cast<const volatile Word *>(&word);
}

/* Adds a value to the set and the list, unless it is there. Once the list is full it only counts,
 * and soon gives up; the host then sees a count beyond the list's room. */
static __device__ void insert(const hk_task &task, Word value) {
    auto *state = reinterpret_cast<hk_survey_state *>(task.scratch);
    Word *set = reinterpret_cast<Word *>(state + 1), room = hk_survey_room(task.bits);
    const uint32_t size = 1U << task.bits;
    if (value == 0 && atomicExch(&state->has_zero, 1))
        return;
    for (uint32_t at = hk_hash(value, task.bits); value; at = (at + 1) & (size - 1)) {
        Word there = read_volatile(set[at]);
        if (there == value || read_volatile(state->count) > room)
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

__device__ inline uint32_t line_of(int value) {
    return uint32_t(value) * 0x9e3779b9 >> (32 - HK_SEEN_BITS);
}

/* For a value that fits an int, this gives the same line as the function above. */
__device__ inline uint32_t line_of(int64_t value) {
    const uint32_t high = uint32_t(value >> 32) - uint32_t(int(value) >> 31);
    return line_of(int(uint32_t(value) + high * 0x85ebca6b));
}

/* Out of line, because it is rare. */
static __device__ __noinline__ void remember(const hk_task &task, Word *lines, int64_t value) {
    Word &line = lines[line_of(value)];
    if (read_volatile(line) != Word(value) && atomicExch(&line, value) != Word(value))
        insert(task, value);
}

struct Seen {
    const hk_task &task;
    Word *lines;

    /* Each line starts with a value that hashes to another line, so nothing counts as seen. */
    __device__ Seen(const Work &work) : task(work.task), lines(work.bins<Word>()) {
        for (uint32_t line = threadIdx.x; line < 1 << HK_SEEN_BITS; line += blockDim.x)
            lines[line] = line == 0;
        __syncthreads();
    }

    /* T is int64_t, or int if that holds the whole column, whose values then differ in 32 bits. */
    template <typename T, int N>
    __device__ void take(const T (&values)[N]) const {
        T fresh = 0;
        EACH_ITEM fresh |= *reinterpret_cast<volatile T *>(lines + line_of(values[u])) ^ values[u];
#pragma unroll 1
        for (int item = 0; fresh && item < N; item++)
            remember(task, lines, pick(values, item));
    }
};

template <typename T, typename Wide, int N>
static __device__ void unpack(uint4 bytes, Wide (&out)[N]) {
    const uint32_t words[] = {bytes.x, bytes.y, bytes.z, bytes.w};
    if constexpr (sizeof(T) >= sizeof *words)
        memcpy(out, words, sizeof words);
    else
        EACH_ITEM out[u] = widened<T>(words[u * sizeof(T) / 4], u * sizeof(T) % 4);
}

/* Takes the whole tiles of a contiguous column with no mask, 16 bytes at a time. Returns the first
 * row that is left. */
template <typename T>
static __device__ uint32_t take_contiguous(const Work &work, const Seen &seen) {
    constexpr int N = 4, EACH = 16 / sizeof(T);
    const T *column = reinterpret_cast<const T *>(work.axis(0).column.data);
    const uint32_t unaligned = -uintptr_t(column + work.first) % 16 / sizeof(T);
    uint32_t row = min(work.first + unaligned, work.stop);
    if (work.first + threadIdx.x < row)
        remember(work.task, seen.lines, column[work.first + threadIdx.x]);
    for (; row + HK_THREADS * N * EACH <= work.stop; row += HK_THREADS * N * EACH) {
        uint4 bytes[N];
        EACH_ITEM bytes[u] =
            __ldg(reinterpret_cast<const uint4 *>(column + row) + threadIdx.x + u * HK_THREADS);
        EACH_ITEM {
            std::conditional_t<sizeof(T) == sizeof(int64_t), int64_t, int> values[EACH];
            unpack<T>(bytes[u], values);
            seen.take(values);
            __syncwarp();
        }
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
        work.first = type == HIST_I64   ? take_contiguous<long long>(work, seen)
                     : type == HIST_I32 ? take_contiguous<int>(work, seen)
                     : type == HIST_I16 ? take_contiguous<short>(work, seen)
                     : type == HIST_I8  ? take_contiguous<signed char>(work, seen)
                     : type == HIST_U8  ? take_contiguous<unsigned char>(work, seen)
                                        : work.first;
    for (Tile tile(work); !tile.is_empty(); tile.next()) {
        unsigned live = tile.open();
        int64_t values[N];
        if (joint)
            from_joint_keys(axis, tile, values, [](int64_t key) { return key; });
        else
            tile.load(axis.column, values);
        /* Masked items repeat the value of one that is kept. */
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
