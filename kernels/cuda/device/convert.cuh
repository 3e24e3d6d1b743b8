/* Turns the bits of a thread's items into numbers, with each branch taken once for all of them. */
#pragma once

#include <type_traits>

#include "kernels/cuda/device/warp.cuh"

__device__ inline float from_half(uint32_t bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(uint16_t(bits)));
    return x;
}

/* The integer of one or two bytes that starts at this byte of a word, in one instruction. */
template <typename T>
__device__ int widened(uint32_t word, unsigned first = 0) {
    const unsigned last = first + sizeof(T) - 1, fill = std::is_signed_v<T> ? 8 + last : 4;
    const unsigned bytes = first | (last > first ? last : fill) << 4 | fill * 0x1100;
    asm("prmt.b32 %0, %0, 0, %1;" : "+r"(word) : "r"(bytes));
    return word;
}

/* From a type of at most four bytes, in the device's byte order. */
template <typename T, int N>
__device__ void convert_native(unsigned type, unsigned size, uint32_t (&raw)[N], T (&out)[N]) {
    constexpr bool REAL = std::is_floating_point_v<T>;
    const unsigned unused = 32 - 8 * size;
    if (REAL && type == HIST_F16) {
        EACH_ITEM out[u] = from_half(raw[u]);
    } else if (REAL && (type == HIST_F32 || type == HIST_BF16)) {
        EACH_ITEM out[u] = __uint_as_float(raw[u] << unused);
    } else if (type == HIST_I32) {
        EACH_ITEM out[u] = int(raw[u]);
    } else if (type == HIST_I8) {
        EACH_ITEM out[u] = widened<int8_t>(raw[u]);
    } else if (type == HIST_I16) {
        EACH_ITEM out[u] = widened<int16_t>(raw[u]);
    } else {
        if (type == HIST_BOOL || type == HIST_NOT_BOOL)
            EACH_ITEM raw[u] = (raw[u] != 0) == (type == HIST_BOOL);
        EACH_ITEM out[u] = raw[u];
    }
}

template <typename T, int N>
__device__ void convert(const hk_task_column &column, uint32_t (&raw)[N], T (&out)[N]) {
    if (column.type & HIST_BYTE_SWAPPED)
        EACH_ITEM raw[u] = __byte_perm(raw[u], 0, 0x0123) >> (32 - 8 * column.size);
    convert_native(hk_plain_type(column.type), column.size, raw, out);
}

/* The same from a type of eight bytes. */
template <typename T, int N>
__device__ void convert_native(unsigned type, unsigned long long (&raw)[N], T (&out)[N]) {
    if (std::is_same_v<T, double> && type == HIST_F64)
        EACH_ITEM out[u] = __longlong_as_double(raw[u]);
    else if (std::is_floating_point_v<T> && type == HIST_U64)
        EACH_ITEM out[u] = raw[u];
    else
        EACH_ITEM out[u] = static_cast<long long>(raw[u]);
}

template <typename T, int N>
__device__ void convert(const hk_task_column &column, unsigned long long (&raw)[N], T (&out)[N]) {
    if (column.type & HIST_BYTE_SWAPPED)
        EACH_ITEM raw[u] =
            uint64_t(__byte_perm(raw[u], 0, 0x0123)) << 32 | __byte_perm(raw[u] >> 32, 0, 0x0123);
    convert_native(hk_plain_type(column.type), raw, out);
}
