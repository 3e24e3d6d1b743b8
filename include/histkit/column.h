/* How a call is given the caller's arrays. */
#ifndef HISTKIT_COLUMN_H
#define HISTKIT_COLUMN_H

#include "histkit/base.h"

/* Element types. A value is binned as if converted to double first. */
enum {
    HIST_F64 = 0,
    HIST_F32 = 1,
    HIST_F16 = 2,
    HIST_BF16 = 3,
    HIST_I8 = 4,
    HIST_I16 = 5,
    HIST_I32 = 6,
    HIST_I64 = 7,
    HIST_U8 = 8,
    HIST_U16 = 9,
    HIST_U32 = 10,
    HIST_U64 = 11,
    HIST_BOOL = 12,         /* one byte; anything but 0 is true */
    HIST_NOT_BOOL = 13,     /* one byte; 0 is true, as in the mask of a NumPy masked array */
    HIST_STRING = 14,       /* a const char *, in host memory; NULL only where it is masked */
    HIST_LONG_DOUBLE = 15,  /* in host memory only */
    HIST_BYTE_SWAPPED = 256 /* added to a number type: the other byte order */
};

/* What a column has one element for. */
enum {
    HIST_PER_ENTRY = 0,
    HIST_PER_EVENT = 1,  /* spread over the event's entries; needs offsets */
    HIST_PER_CALL = 2,   /* a single element, in host memory */
    HIST_PER_WEIGHT = 3, /* a category for each weight column, in host memory */
    HIST_PER_REGION = 4  /* a category for each region, in host memory */
};

/* The stride of a column whose elements all share one address. */
#define HIST_REPEAT PTRDIFF_MIN

/* An array that is read in place. This struct will never change. */
typedef struct hist_column {
    const void *data; /* the first element */
    size_t length;
    ptrdiff_t stride; /* bytes from one element to the next; 0 means contiguous, not HIST_REPEAT */
    uint32_t type;
    uint32_t per;
} hist_column;

#endif
