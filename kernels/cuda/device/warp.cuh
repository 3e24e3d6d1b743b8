/* Small things that every fill kernel uses. */
#pragma once

#include "kernels/cuda/plan/task.h"

/* A thread works on N entries at a time, its items. */
#define EACH_ITEM _Pragma("unroll") for (int u = 0; u < N; u++)

constexpr unsigned ALL_LANES = 0xffffffff;
constexpr uint32_t NO_CELL = 0xffffffff; /* for an item that is not to be added */

extern __shared__ __align__(16) char shared_memory[];

__device__ inline unsigned lane() {
    return threadIdx.x % 32;
}

/* Through a shuffle, which shows the compiler that it is the same in all lanes. */
__device__ inline unsigned warp() {
    return __shfl_sync(ALL_LANES, threadIdx.x / 32, 0);
}

/* Hides where a value came from, so that it stays in a register rather than being worked out again
 * in every round. */
__device__ inline uint32_t pinned(uint32_t value) {
    return __shfl_sync(ALL_LANES, value, lane());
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

__device__ __forceinline__ void add_to_cell(hk_cell *cell, double count, double sumw2) {
    atomicAdd(&cell->count, count);
    atomicAdd(&cell->sumw2, sumw2);
}

__device__ inline void prefetch(const void *at) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
}

/* Kept out of line, so that rare cases do not crowd the hot loops. */
static __device__ __noinline__ double read_any_type(const char *at, unsigned type) {
    return hk_read_double(at, type);
}

static __device__ __noinline__ uint32_t find_event(const hk_task &task, uint32_t first,
                                                   uint32_t stop, uint32_t row) {
    return hk_find_event(&task.offsets, first, stop, task.first_offset + row);
}
