/* A column as kernels see it, and how to read one element of any type. */
#ifndef HK_COLUMN_H
#define HK_COLUMN_H

#include <string.h>

#include "histkit/column.h"
#include "kernels/shared.h"

enum { HK_PAGEABLE, HK_PINNED, HK_ON_DEVICE };

typedef struct hk_column {
    const char *data; /* NULL where there is no column */
    ptrdiff_t stride; /* in bytes; 0 repeats one value */
    uint16_t type;
    uint8_t place; /* HK_PAGEABLE and so on; set for GPU fills only */
    bool per_event;
} hk_column;

HK_SHARED bool hk_on_host(const hk_column *column) {
    return column->data && column->place != HK_ON_DEVICE;
}

static inline bool hk_is_same_column(const hk_column *a, const hk_column *b) {
    return a->data == b->data && (!a->data || (a->stride == b->stride && a->type == b->type &&
                                               a->per_event == b->per_event));
}

HK_SHARED unsigned hk_plain_type(unsigned type) {
    return type & ~(unsigned)HIST_BYTE_SWAPPED;
}

HK_SHARED bool hk_is_integer(unsigned type) {
    return hk_plain_type(type) >= HIST_I8 && hk_plain_type(type) <= HIST_NOT_BOOL;
}

HK_SHARED bool hk_is_number(unsigned type) {
    return hk_plain_type(type) <= HIST_LONG_DOUBLE && hk_plain_type(type) != HIST_STRING;
}

HK_SHARED unsigned hk_type_size(unsigned type) {
    switch (hk_plain_type(type)) {
    case HIST_I8:
    case HIST_U8:
    case HIST_BOOL:
    case HIST_NOT_BOOL:
        return 1;
    case HIST_F16:
    case HIST_BF16:
    case HIST_I16:
    case HIST_U16:
        return 2;
    case HIST_F32:
    case HIST_I32:
    case HIST_U32:
        return 4;
#ifndef __CUDA_ARCH__
    case HIST_LONG_DOUBLE:
        return sizeof(long double);
#endif
    default:
        return 8;
    }
}

/* Byte by byte, so any alignment and either byte order will do. */
HK_SHARED uint64_t hk_read_bits(const char *at, unsigned type) {
    unsigned size = hk_type_size(type);
    uint64_t bits = 0;
    for (unsigned i = 0; i < size; i++)
        bits = bits << 8 | (unsigned char)at[type & HIST_BYTE_SWAPPED ? i : size - 1 - i];
    return bits;
}

HK_SHARED int64_t hk_read_integer(const char *at, unsigned type) {
    uint64_t bits = hk_read_bits(at, type);
    switch (hk_plain_type(type)) {
    case HIST_I8:
        return (int8_t)bits;
    case HIST_I16:
        return (int16_t)bits;
    case HIST_I32:
        return (int32_t)bits;
    case HIST_BOOL:
        return bits != 0;
    case HIST_NOT_BOOL:
        return bits == 0;
    default:
        return (int64_t)bits;
    }
}

HK_SHARED float hk_float_from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

HK_SHARED double hk_from_half(uint32_t bits) {
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    uint32_t biased = exponent == 31 ? 255 : exponent + 112;
    double size = exponent ? hk_float_from_bits(biased << 23 | fraction << 13) : fraction * 0x1p-24;
    return bits >> 15 ? -size : size;
}

HK_SHARED double hk_read_double(const char *at, unsigned type) {
#ifndef __CUDA_ARCH__
    if (hk_plain_type(type) == HIST_LONG_DOUBLE) {
        long double wide;
        for (size_t i = 0; i < sizeof wide; i++)
            ((char *)&wide)[i] = at[type & HIST_BYTE_SWAPPED ? sizeof wide - 1 - i : i];
        return (double)wide;
    }
#endif
    uint64_t bits = hk_read_bits(at, type);
    double x;
    switch (hk_plain_type(type)) {
    case HIST_F64:
        memcpy(&x, &bits, sizeof x);
        return x;
    case HIST_F32:
        return hk_float_from_bits((uint32_t)bits);
    case HIST_BF16:
        return hk_float_from_bits((uint32_t)bits << 16);
    case HIST_F16:
        return hk_from_half((uint32_t)bits);
    case HIST_U64:
        return (double)bits;
    default:
        return (double)hk_read_integer(at, type);
    }
}

HK_SHARED const char *hk_element(const hk_column *column, size_t row) {
    return column->data + (ptrdiff_t)row * column->stride;
}

HK_SHARED int64_t hk_integer_at(const hk_column *column, size_t row) {
    const char *at = hk_element(column, row);
    if (column->type == HIST_I64 && (uintptr_t)at % sizeof(int64_t) == 0)
        return *(const int64_t *)at;
    return hk_read_integer(at, column->type);
}

/* The last event in [first, stop) that starts at or before this offset. */
HK_SHARED size_t hk_find_event(const hk_column *offsets, size_t first, size_t stop,
                               int64_t offset) {
    for (size_t n = stop - first; n > 1; n -= n / 2)
        first += hk_integer_at(offsets, first + n / 2) <= offset ? n / 2 : 0;
    return first;
}

#endif
