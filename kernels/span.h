/* The memory that a column covers, for copying it whole between the host and a device. */
#ifndef HK_SPAN_H
#define HK_SPAN_H

#include "kernels/column.h"

typedef struct hk_span {
    const char *start;
    size_t bytes;
} hk_span;

/* The span of the column's first n rows, with the gaps between them. */
static inline hk_span hk_span_of(const hk_column *column, size_t n) {
    if (!n)
        return (hk_span){column->data, 0};
    ptrdiff_t last = (ptrdiff_t)(n - 1) * column->stride;
    return (hk_span){column->data + (last < 0 ? last : 0),
                     (size_t)(last < 0 ? -last : last) + hk_type_size(column->type)};
}

#endif
