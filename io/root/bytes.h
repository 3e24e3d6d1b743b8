/* ROOT's big-endian numbers and counted strings, in memory. A cursor or a buffer remembers a
 * failure, so a series of reads or writes needs only one check, at its end. */
#ifndef HK_ROOT_BYTES_H
#define HK_ROOT_BYTES_H

#include <stdlib.h>
#include <string.h>

#include "src/error.h"

#define hk_damaged(...) hk_fail(HIST_ERROR_FORMAT, "the file is damaged: " __VA_ARGS__)

enum { HK_LONG_STRING = 255 }; /* as a string's length: the real one follows in four bytes */

/* Makes room for one more item in an array of n, which nothing else may resize. The capacity
 * doubles, so it need not be stored: the array is full when n is a power of two. */
static inline hist_status hk_root_make_room(void *array, size_t n, size_t size) {
    return n & (n - 1) ? HIST_OK : hk_resize(array, n ? 2 * n : 1, size);
}

/* Bytes that someone else owns. */
typedef struct hk_span {
    const uint8_t *bytes;
    size_t n;
} hk_span;

static inline hk_span hk_span_over(const char *text) {
    return (hk_span){(const uint8_t *)text, strlen(text)};
}

static inline bool hk_span_is(hk_span span, const char *text) {
    return span.n == strlen(text) && memcmp(span.bytes, text, span.n) == 0;
}

/* The size is from 1 to 8 bytes. */
static inline uint64_t hk_load_be(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return __builtin_bswap64(value) >> (-8 * size & 63);
}

static inline void hk_store_be(uint8_t *bytes, uint64_t value, size_t size) {
    value = __builtin_bswap64(value << (-8 * size & 63));
    memcpy(bytes, &value, size);
}

typedef union hk_real_bits {
    uint64_t bits;
    double wide;
    float narrow;
} hk_real_bits;

/* A float if the size is 4, and otherwise a double. */
static inline double hk_load_real(const uint8_t *bytes, size_t size) {
    hk_real_bits x = {.bits = hk_load_be(bytes, size)};
    return size == sizeof(float) ? x.narrow : x.wide;
}

static inline void hk_store_real(uint8_t *bytes, double value, size_t size) {
    hk_real_bits x = {.wide = value};
    if (size == sizeof(float))
        x.narrow = (float)value;
    hk_store_be(bytes, x.bits, size);
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the byte swaps need a little-endian host");

/* ---- Reading. Past the end there are zeros and empty spans. ---- */

typedef struct hk_cursor {
    const uint8_t *at, *end;
    bool overrun;
} hk_cursor;

static inline hk_cursor hk_cursor_over(hk_span span) {
    return (hk_cursor){span.bytes, span.bytes + span.n, false};
}

static inline size_t hk_bytes_left(const hk_cursor *in) {
    return (size_t)(in->end - in->at);
}

static inline hk_span hk_next_bytes(hk_cursor *in, size_t n) {
    if (n > hk_bytes_left(in)) {
        *in = (hk_cursor){in->end, in->end, true};
        n = 0;
    }
    in->at += n;
    return (hk_span){in->at - n, n};
}

static inline hk_span hk_rest_of(const hk_cursor *in) {
    return (hk_span){in->at, hk_bytes_left(in)};
}

static inline uint64_t hk_next_be(hk_cursor *in, size_t size) {
    hk_span span = hk_next_bytes(in, size);
    return span.n && span.bytes ? hk_load_be(span.bytes, size) : 0;
}

static inline hk_span hk_next_string(hk_cursor *in) {
    size_t n = hk_next_be(in, 1);
    return hk_next_bytes(in, n == HK_LONG_STRING ? hk_next_be(in, 4) : n);
}

/* ---- Writing ---- */

/* Starts zeroed. Its holder frees `bytes`. */
typedef struct hk_buffer {
    uint8_t *bytes;
    size_t n, capacity;
    bool failed;
} hk_buffer;

static inline hk_span hk_span_of(const hk_buffer *buffer) {
    return (hk_span){buffer->bytes, buffer->n};
}

static inline hist_status hk_buffer_status(const hk_buffer *out) {
    return out->failed ? hk_fail(HIST_ERROR_MEMORY, "out of memory for a record") : HIST_OK;
}

/* Lengthens the buffer by n bytes and points to them, or returns NULL. */
static inline uint8_t *hk_extend(hk_buffer *out, size_t n) {
    if (!out->failed && (!out->bytes || n > out->capacity - out->n)) {
        size_t capacity = out->n + n + out->n / 2 + 1024;
        out->failed = hk_resize(&out->bytes, capacity, 1) != HIST_OK;
        out->capacity = out->failed ? out->capacity : capacity;
    }
    if (out->failed)
        return NULL;
    out->n += n;
    return out->bytes + out->n - n;
}

static inline void hk_append_bytes(hk_buffer *out, const void *bytes, size_t n) {
    uint8_t *room = hk_extend(out, n);
    if (room && n)
        memcpy(room, bytes, n);
}

static inline void hk_append_be(hk_buffer *out, uint64_t value, size_t size) {
    uint8_t *room = hk_extend(out, size);
    if (room)
        hk_store_be(room, value, size);
}

static inline void hk_append_zeros(hk_buffer *out, size_t n) {
    uint8_t *room = hk_extend(out, n);
    if (room)
        memset(room, 0, n);
}

/* With its NUL, for a list of names. */
static inline void hk_append_name(hk_buffer *out, const char *name) {
    hk_append_bytes(out, name, strlen(name) + 1);
}

/* In the structs of ROOT's objects, NULL stands for "". */
static inline const char *hk_text(const char *text) {
    return text ? text : "";
}

static inline void hk_append_string(hk_buffer *out, const char *text) {
    size_t n = strlen(hk_text(text));
    hk_append_be(out, n < HK_LONG_STRING ? n : HK_LONG_STRING, 1);
    if (n >= HK_LONG_STRING)
        hk_append_be(out, n, 4);
    hk_append_bytes(out, hk_text(text), n);
}

#endif
