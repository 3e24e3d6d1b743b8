/* Small things that every fill kernel uses. */
#pragma once

#include "kernels/cuda/device/kernels.h"

/* A thread works on N entries at a time, its items. This loops over them, with u as the index. */
#define EACH_ITEM _Pragma("unroll") for (int u = 0; u < N; u++)

constexpr unsigned ALL_LANES = 0xffffffff;
constexpr uint32_t NO_CELL = 0xffffffff;

/* The weight type of a sink that only counts. */
struct Unweighted {};

extern __shared__ __align__(16) char shared_memory[];

__device__ inline unsigned lane() {
    return threadIdx.x % 32;
}

/* Shows the compiler, by a shuffle, that a value is the same in all lanes. */
template <typename T>
__device__ T uniform(T value) {
    return __shfl_sync(ALL_LANES, value, 0);
}

__device__ inline unsigned warp() {
    return uniform(threadIdx.x / 32);
}

/* Replaces each item by change(item, its number). This is for rare cases: it compiles to one copy
 * of the code, and unlike a call it takes no registers from the loop around it. */
template <typename T, int N, typename Change>
__device__ void change_each(T (&items)[N], Change change) {
#pragma unroll 1
    for (int turn = 0; turn < N; turn++) {
        T changed = change(items[0], turn);
        EACH_ITEM items[u] = u + 1 < N ? items[(u + 1) % N] : changed;
        __syncwarp();
    }
}

/* Item number `wanted`, without moving the items from registers to memory. */
template <typename T, int N>
__device__ T pick(const T (&items)[N], int wanted) {
    T item = items[0];
    EACH_ITEM item = u == wanted ? items[u] : item;
    return item;
}

/* These two are PTX so that they become predicated instructions. From C they take twice as many. */
__device__ inline void set_bit_if_past(unsigned &bits, int bit, uint32_t value, uint32_t stop) {
    asm("{ .reg .pred p; setp.ge.u32 p, %1, %2; @p or.b32 %0, %0, %3; }"
        : "+r"(bits)
        : "r"(value), "r"(stop), "r"(1U << bit));
}

/* `value` where the bit is set, and else `otherwise`. */
template <typename T>
__device__ T if_bit(unsigned bits, int bit, T value, T otherwise) {
    unsigned set;
    asm("and.b32 %0, %1, %2;" : "=r"(set) : "r"(bits), "r"(1U << bit));
    return set ? value : otherwise;
}

/* Hides where a value came from, so that the compiler keeps it in a register instead of recomputing
 * it in every round of a loop. */
__device__ inline uint32_t in_register(uint32_t value) {
    return __shfl_sync(ALL_LANES, value, lane());
}

/* The opposite: whatever depends on the result is recomputed in every round, and holds no register
 * in between. */
__device__ inline uint32_t not_hoisted(uint32_t value) {
    asm volatile("" : "+r"(value));
    return value;
}

template <typename T>
__device__ T *shared_at(uint32_t address) {
    return static_cast<T *>(__cvta_shared_to_generic(address));
}

template <typename T>
__device__ T warp_sum(T value) {
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

#if __CUDA_ARCH__ >= 800
__device__ inline uint32_t warp_sum(uint32_t value) {
    return __reduce_add_sync(ALL_LANES, value);
}
#endif

/* The sum over this lane and those below it. */
__device__ inline uint32_t running_sum(uint32_t value) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2)
        asm volatile("{ .reg .pred p; .reg .u32 below;\n"
                     "shfl.sync.up.b32 below|p, %0, %1, 0, -1; @p add.u32 %0, %0, below; }"
                     : "+r"(value)
                     : "r"(distance));
    return value;
}

__device__ __forceinline__ void add_to_cell(hk_cell *cell, double count, double sumw2) {
    atomicAdd(&cell->count, count);
    atomicAdd(&cell->sumw2, sumw2);
}

__device__ inline void prefetch(const void *at) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
}

/* The whole warp prefetches a multiple of 32 bytes. Hopper has one instruction for it. */
__device__ inline void prefetch_span(const char *start, uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile("{ .reg .pred p; elect.sync _|p, -1;\n"
                 "@p cp.async.bulk.prefetch.L2.global [%0], %1; }"
                 :
                 : "l"(uintptr_t(start) / 16 * 16), "r"(bytes));
#else
    prefetch(start + lane() * (bytes / 32));
#endif
}

__device__ inline const char *element(const hk_task_column &column, uint32_t row) {
    return column.data + row * column.stride;
}

__device__ inline int64_t read_any_integer(const char *at, unsigned type) {
    return type == HIST_I64   ? *reinterpret_cast<const int64_t *>(at)
           : type == HIST_I32 ? *reinterpret_cast<const int32_t *>(at)
                              : hk_read_integer(at, type);
}

/* Not inlined, since only unusual types need it. */
[[maybe_unused]] static __device__ __noinline__ double read_any_number(const char *at,
                                                                       unsigned type) {
    return hk_read_double(at, type);
}

template <typename Kernel>
const void *address_of(Kernel *kernel) {
    return reinterpret_cast<const void *>(kernel);
}
