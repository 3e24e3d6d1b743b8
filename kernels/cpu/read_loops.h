/* The loops that read columns and rank categories. They are plain C, which each path compiles for
 * its own instructions. The including file defines LOOP, which starts each definition. */

#define ELEMENT(type, at) (*(type *)memcpy(&(type){0}, at, sizeof(type)))

/* A loop of its own for each common type, and for contiguous data, which compilers vectorise. */
#define READ_AS(tag, type, convert)                                                                \
    case tag:                                                                                      \
        if (s.rows && s.stride == sizeof(type))                                                    \
            _Pragma("GCC unroll 8") for (size_t i = 0; i < s.n; i++) out[i] =                      \
                convert ELEMENT(type, s.data + s.rows[i] * sizeof(type));                          \
        else if (s.stride == sizeof(type))                                                         \
            for (size_t i = 0; i < s.n; i++)                                                       \
                out[i] = convert ELEMENT(type, s.data + i * sizeof(type));                         \
        else                                                                                       \
            for (size_t i = 0; i < s.n; i++)                                                       \
                out[i] = convert ELEMENT(type, hk_row_in(&s, i));                                  \
        return;

#define READ_INTEGERS(into)                                                                        \
    READ_AS(HIST_I64, int64_t, (into))                                                             \
    READ_AS(HIST_U64, uint64_t, (into))                                                            \
    READ_AS(HIST_I32, int32_t, (into))                                                             \
    READ_AS(HIST_U32, uint32_t, (into))                                                            \
    READ_AS(HIST_I16, int16_t, (into))                                                             \
    READ_AS(HIST_U16, uint16_t, (into))                                                            \
    READ_AS(HIST_I8, int8_t, (into))                                                               \
    READ_AS(HIST_U8, uint8_t, (into))                                                              \
    READ_AS(HIST_BOOL, uint8_t, (into) !!)

LOOP void read_doubles(const hk_slice *slice, double *restrict out) {
    const hk_slice s = *slice;
    switch (s.type) {
        READ_AS(HIST_F64, double, (double))
        READ_AS(HIST_F32, float, (double))
        READ_INTEGERS(double)
    default:
        for (size_t i = 0; i < s.n; i++)
            out[i] = hk_read_double(hk_row_in(&s, i), s.type);
    }
}

LOOP void read_integers(const hk_slice *slice, int64_t *restrict out) {
    const hk_slice s = *slice;
    switch (s.type) {
        READ_INTEGERS(int64_t)
    default:
        for (size_t i = 0; i < s.n; i++)
            out[i] = hk_read_integer(hk_row_in(&s, i), s.type);
    }
}

LOOP size_t starts_within(const int64_t *offsets, size_t n, int64_t first, size_t most,
                          uint32_t *restrict out) {
    size_t below = 0;
    for (size_t i = 0; i < n; i++) {
        int64_t start = offsets[i] - first;
        below += start < (int64_t)most;
        out[i] = (uint32_t)(start < (int64_t)most ? start : (int64_t)most);
    }
    return below;
}

/* Writes `width` copies at a time. Those that are too many are overwritten by the next event. */
HK_INLINE void repeat_by(size_t width, const char *values, const uint32_t *starts, size_t n,
                         uint64_t *restrict out) {
    for (size_t e = 0, i = 0; e < n; i = starts[++e]) {
        hk_words value = (hk_words){0} + ELEMENT(uint64_t, values + e * sizeof *out);
        do {
            for (size_t j = 0; j < width; j += HK_REALS)
                *(hk_words *)(out + i + j) = value;
        } while (__builtin_expect((i += width) < starts[e + 1], 0));
    }
}

/* Picks the width that about 99% of events fit, if their lengths are Poisson distributed. With 1.2
 * objects in an event, a fill is 1.3 times as fast as with the greatest width. */
LOOP void repeat(const void *values, const uint32_t *starts, size_t n, void *out) {
    size_t entries = starts[n];
    if (2 * entries <= 3 * n)
        repeat_by(4, values, starts, n, out);
    else if (2 * entries <= 7 * n)
        repeat_by(8, values, starts, n, out);
    else
        repeat_by(HK_LANES, values, starts, n, out);
}

LOOP void repeat_bytes(const uint8_t *values, const uint32_t *starts, size_t n,
                       uint8_t *restrict out) {
    for (size_t e = 0, i = 0; e < n; i = starts[++e])
        do
            memset(out + i, values[e], HK_LANES);
        while (__builtin_expect((i += HK_LANES) < starts[e + 1], 0));
}

LOOP bool falls(const int64_t *values, size_t n) {
    int64_t fell = 0;
    for (size_t i = 0; i + 1 < n; i++)
        fell |= values[i + 1] < values[i];
    return fell;
}

LOOP bool are_among(uint64_t bits, int64_t first, const int64_t *values, const uint8_t *kept,
                    size_t n) {
    uint64_t strays = 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t at = (uint64_t)values[i] - (uint64_t)first;
        uint64_t stray = (at >> 6) | (~bits >> (at & 63) & 1);
        strays |= kept ? stray & -(uint64_t)kept[i] : stray;
    }
    return !strays;
}

/* hk_rank, in steps that compilers vectorise. The first value always has rank 0. */
LOOP void rank(const hk_ranks *ranks, const int64_t *values, size_t n, uint32_t *out) {
    const hk_ranks r = *ranks;
    if (r.keys) {
        for (size_t i = 0; i < n; i++)
            out[i] = hk_rank(&r, values[i]);
        return;
    }
    const hk_ranks consecutive = {.first = r.first, .size = r.size};
    for (size_t i = 0; i < n; i++)
        out[i] = hk_rank(&consecutive, values[i]);
    if (r.ranks)
        hk_gather(r.ranks, out, n, out);
}

LOOP void scale_and_add(const uint32_t *values, uint32_t factor, const uint32_t *terms, size_t n,
                        uint32_t *restrict out) {
    for (size_t i = 0; i < n; i++)
        out[i] = values[i] * factor + terms[i];
}

LOOP void apply_mask(const uint8_t *mask, bool inverted, size_t n, uint8_t *restrict kept) {
    for (size_t i = 0; i < n; i++)
        kept[i] &= (mask[i] != 0) != inverted;
}

LOOP size_t count_bits(const hk_bits *bits) {
    size_t n = 0;
    for (size_t i = 0; i < HK_CHUNK / 64; i++)
        n += (size_t)__builtin_popcountll(bits->words[i]);
    return n;
}

/* Compares magnitudes by their bits. The offsets wrap 0 round to the top for the minimum, and
 * infinity and NaN to the bottom for the maximum, so that neither counts. */
LOOP void widen(const double *values, size_t n, double *least, double *most) {
    const uint64_t sign = UINT64_C(1) << 63, past = sign - hk_bits_of(INFINITY);
    uint64_t low = hk_bits_of(*least) - 1;
    int64_t high = (int64_t)(hk_bits_of(*most) + past);
    for (size_t i = 0; i < n; i++) {
        uint64_t size = hk_bits_of(values[i]) & ~sign;
        low = size - 1 < low ? size - 1 : low;
        high = (int64_t)(size + past) > high ? (int64_t)(size + past) : high;
    }
    *least = hk_double_of(low + 1);
    *most = hk_double_of((uint64_t)high - past);
}
