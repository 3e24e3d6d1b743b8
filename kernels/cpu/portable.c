/* The path for any processor. */
#include "kernels/cpu/path.h"

#define LOOP static
#include "kernels/cpu/add_loops.h"
#include "kernels/cpu/read_loops.h"
#include "kernels/cpu/row_loops.h"

HK_INLINE void locate_as(const hk_tables *tables, const hk_pass *pass, bool drops) {
    const hk_lookup_f64 lookup = tables->f64;
    const hk_pass p = *pass;
    const hk_pass_adds adds = hk_adds_of(pass);
    const uint32_t nbins = tables->nbins, first = drops && tables->no_underflow;
    const uint32_t extent = nbins + 2 - first - tables->no_overflow;
    for (size_t i = 0; i < p.n; i += HK_ROUND) {
        unsigned outside = 0;
        for (size_t j = i; j < i + HK_ROUND; j++) {
            double x = p.single ? ((const float *)p.x)[j] : ((const double *)p.x)[j];
            uint32_t index = hk_index_f64(&lookup, x), before = p.before[j];
            uint32_t cell = before + (index - first) * p.stride;
            if (drops) {
                uint32_t spare = p.dropped[j % HK_LANES];
                cell += (spare - cell) & -(uint32_t)((index - first >= extent) | (before == spare));
            }
            p.cells[j] = cell;
            outside |= (unsigned)(index - 1 >= nbins) << (j - i);
        }
        p.outside[i / HK_ROUND] |= (uint8_t)outside;
        if (p.ahead)
            hk_prefetch_streams(p.ahead, i);
        if (adds)
            hk_add_in_pass(&p, i, p.single, adds);
        else
            __builtin_prefetch((const char *)p.x + (i + HK_CHUNK) * (p.single ? 4 : 8));
    }
}

static void locate(const hk_tables *tables, const hk_pass *pass) {
    if (pass->dropped)
        locate_as(tables, pass, true);
    else
        locate_as(tables, pass, false);
}

static void running_max(uint32_t *values, size_t n) {
    for (uint32_t *at = values, most = 0; at < values + n; at++)
        *at = most = *at > most ? *at : most;
}

static void pack(const uint8_t *bytes, hk_bits *bits) {
    for (size_t i = 0; i < HK_CHUNK / 8; i++) {
        uint64_t eight;
        memcpy(&eight, bytes + 8 * i, sizeof eight);
        /* The product gathers the low bit of each byte in the top byte. */
        ((uint8_t *)bits)[i] = (uint8_t)(eight * 0x0102040810204080 >> 56);
    }
}

/* Each value is stored, and the next overwrites it unless its bit is set. */
#define SELECT(name, type)                                                                         \
    static void name(const type values[], const hk_bits *bits, size_t n, type out[]) {             \
        for (size_t i = 0; i < n; i += HK_ROUND) {                                                 \
            type some[HK_ROUND];                                                                   \
            memcpy(some, values + i, sizeof some);                                                 \
            for (size_t j = 0, byte = ((const uint8_t *)bits)[i / HK_ROUND]; j < HK_ROUND; j++) {  \
                *out = some[j];                                                                    \
                out += byte >> j & 1;                                                              \
            }                                                                                      \
        }                                                                                          \
    }

SELECT(select_words, uint32_t)
SELECT(select_doubles, double)

const hk_path HK_PORTABLE = {"portable",
                             locate,
                             HK_COMMON_LOOPS,
                             .running_max = running_max,
                             .pack = pack,
                             .select_words = select_words,
                             .select_doubles = select_doubles};
