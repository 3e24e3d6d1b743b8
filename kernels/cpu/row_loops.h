/* The loops that make and add the rows of rows.h, which each path compiles for its own
 * instructions. They follow read_loops.h. */

#include <sys/param.h>

#ifdef __AVX512F__
#define WIDEST 8
#else
#define WIDEST HK_REALS
#endif

typedef double wide __attribute__((vector_size(8 * WIDEST), aligned(8), may_alias));

/* Rows are copied in whole vectors, which may include a few values past the row's end; those lanes
 * are never merged. The last rows go one value at a time, so as not to read past the matrix. */
#define COPY_ROWS_OF(tag, type)                                                                    \
    case tag:                                                                                      \
        for (size_t i = 0; i < r.n; i++, r.out += r.width, s.data += s.stride)                     \
            if (i + 4 < r.n)                                                                       \
                for (size_t k = 0; k < r.width; k += HK_REALS) {                                   \
                    type some __attribute__((vector_size(HK_REALS * sizeof(type))));               \
                    memcpy(&some, s.data + k * sizeof(type), sizeof some);                         \
                    *(hk_reals *)(r.out + k) =                                                     \
                        __builtin_convertvector(some, hk_reals) * r.factors[i];                    \
                }                                                                                  \
            else                                                                                   \
                for (size_t k = 0; k < r.width; k++)                                               \
                    r.out[k] =                                                                     \
                        k < n ? ELEMENT(type, s.data + k * sizeof(type)) * r.factors[i] : 0;       \
        return true;

/* For 12 weights in rows, a fill is up to 1.4 times as fast as by transpose_columns. */
LOOP bool copy_rows(const hk_slice *slice, size_t n, const hk_weight_rows *rows) {
    hk_slice s = *slice;
    hk_weight_rows r = *rows;
    switch (s.type) {
        COPY_ROWS_OF(HIST_F64, double)
        COPY_ROWS_OF(HIST_F32, float)
    default:
        return false;
    }
}

LOOP void transpose_columns(const double *const *columns, size_t first,
                            const hk_weight_rows *rows) {
    const hk_weight_rows r = *rows;
    const double *a = columns[0], *b = columns[1], *c = columns[2], *d = columns[3];
    double *restrict out = r.out + first;
    if (r.width == 1) {
        for (size_t i = 0; i < r.n; i++)
            out[i] = a[i] * r.factors[i];
        return;
    }
    if (r.width == 2) {
        for (size_t i = 0; i < r.n; i++) {
            out[2 * i] = a[i] * r.factors[i];
            out[2 * i + 1] = b[i] * r.factors[i];
        }
        return;
    }
    size_t i = 0;
    for (; i + HK_REALS <= r.n; i += HK_REALS) {
        hk_reals f = *(const hk_reals *)(r.factors + i), transposed[4];
        hk_transpose(transposed, *(const hk_reals *)(a + i) * f, *(const hk_reals *)(b + i) * f,
                     *(const hk_reals *)(c + i) * f, *(const hk_reals *)(d + i) * f);
        for (size_t j = 0; j < 4; j++)
            ((hk_reals *)(out + (i + j / HK_ENTRY_VECTORS) * r.width))[j % HK_ENTRY_VECTORS] =
                transposed[j];
    }
    for (; i < r.n; i++)
        for (size_t j = 0; j < HK_TRANSPOSED; j++)
            out[i * r.width + j] = columns[j][i] * r.factors[i];
}

#define ADD_ROW_AS(vector)                                                                         \
    _Pragma("GCC unroll 16") for (size_t k = 0; k < width; k += sizeof(vector) / sizeof *cell) {   \
        typedef vector unaligned __attribute__((aligned(1)));                                      \
        vector w = single ? (vector){0} : *(const unaligned *)(row + k * sizeof *cell);            \
        for (size_t j = 0; single && j < sizeof w / sizeof *cell; j++)                             \
            w[j] = ELEMENT(float, row + (k + j) * sizeof(float));                                  \
        *(vector *)(cell + k) += w;                                                                \
        *(vector *)(cell + width + k) += w * w;                                                    \
    }

HK_INLINE void add_row(size_t entry, hk_slice rows, size_t width, bool single, double *sums) {
    const char *row = rows.data + entry % (1 << HK_ROW_BITS) * (size_t)rows.stride;
    double *cell = sums + (entry >> HK_ROW_BITS) * 2 * width;
    if (width == 1) {
        double w = *(const double *)row;
        *(hk_pair *)cell += (hk_pair){w, w * w};
    } else if (width == 2) {
        ADD_ROW_AS(hk_pair)
    } else if (width < WIDEST) {
        ADD_ROW_AS(hk_reals)
    } else {
        ADD_ROW_AS(wide)
    }
}

HK_INLINE void add_rows_of(const uint32_t *entries, size_t n, hk_slice rows, size_t width,
                           bool single, double *sums, const hk_upcoming *ahead) {
    /* Entries between prefetches. With narrow rows, 16 make a fill 1.2 times as fast as 4. */
    const size_t between = width <= HK_TRANSPOSED ? 16 : 4;
    /* Bytes to prefetch each time: enough to finish with the adds, unless that would slow them. */
    const size_t bytes =
        MIN(between * ahead->bytes / (n + 1) + 1, between / 4 * (width + 1) * HK_LINE);
    const hk_stretch *next = ahead->stretches, *last = next + ahead->n;
    hk_stretch s = {0};
    size_t i = 0, done = 0;
    while (i + between <= n) {
        if (done >= s.bytes && next < last) {
            s = *next++;
            done = 0;
        }
        for (size_t stop = MIN(done + bytes, s.bytes); done < stop; done += HK_LINE)
            __builtin_prefetch(s.at + done);
#pragma GCC unroll 4
        for (size_t k = 0, four[4]; k < between; k += 4, i += 4) {
            hk_read_four(four, entries + i);
#pragma GCC unroll 4
            for (size_t j = 0; j < 4; j++)
                add_row(four[j], rows, width, single, sums);
        }
    }
    for (; i < n; i++)
        add_row(entries[i], rows, width, single, sums);
}

/* Rows that a tile shares have a stride that is known when compiling. Others may have any, and in a
 * caller's matrix may be floats. */
HK_INLINE void choose_rows(const uint32_t *entries, size_t n, const hk_slice *rows, size_t width,
                           double *sums, const hk_upcoming *ahead) {
    const hk_slice usual = {rows->data, (ptrdiff_t)(width * sizeof(double)), .type = HIST_F64};
    if (width == 1 || (rows->type == usual.type && rows->stride == usual.stride))
        add_rows_of(entries, n, usual, width, false, sums, ahead);
    else if (rows->type == HIST_F64)
        add_rows_of(entries, n, *rows, width, false, sums, ahead);
    else
        add_rows_of(entries, n, *rows, width, true, sums, ahead);
}

/* Each width is compiled with constants. */
LOOP void add_rows(const uint32_t *entries, size_t n, const hk_slice *rows, size_t width,
                   double *sums, const hk_upcoming *ahead) {
    if (width == 1)
        choose_rows(entries, n, rows, 1, sums, ahead);
    else if (width == 2)
        choose_rows(entries, n, rows, 2, sums, ahead);
    else if (width == HK_TRANSPOSED)
        choose_rows(entries, n, rows, HK_TRANSPOSED, sums, ahead);
    else if (width == 8)
        choose_rows(entries, n, rows, 8, sums, ahead);
    else if (width == 16)
        choose_rows(entries, n, rows, 16, sums, ahead);
    else if (width == 24)
        choose_rows(entries, n, rows, 24, sums, ahead);
    else
        choose_rows(entries, n, rows, HK_WIDEST_ROW, sums, ahead);
}
