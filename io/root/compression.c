/* Each compressed block starts with two letters for its algorithm, a version, and its packed and
 * plain sizes in three little-endian bytes each. */
#include "io/root/compression.h"

#include <errno.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lz4hc.h>
#include <lzma.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <xxhash.h>
#include <zstd.h>

enum {
    BLOCK_HEADER = 9,
    LARGEST_BLOCK = 0xffffff,
    LARGEST_PLAIN = 256, /* as in ROOT, payloads up to this are not worth compressing */
    HIGHEST_LEVEL = 9,
    LZ4_CHECKSUM = 8,
    LZMA_MEMORY = 1 << 27 /* twice what its highest level needs */
};

/* Each gives the size of its output, or 0 if the input is bad, or room or memory is short. */
typedef struct codec {
    char tag[3];
    size_t (*pack)(hk_span in, uint8_t *out, size_t room, int level);
    size_t (*unpack)(hk_span in, uint8_t *out, size_t room);
} codec;

/* Setting up a compressor takes a quarter as long as using it on a small record, so one is kept for
 * each level. A thread swaps it out while it uses it, so that no two share one. */
static _Atomic(struct libdeflate_compressor *) spare_compressors[HIGHEST_LEVEL + 1];

static size_t pack_zlib(hk_span in, uint8_t *out, size_t room, int level) {
    struct libdeflate_compressor *state = atomic_exchange(&spare_compressors[level], NULL);
    state = state ? state : libdeflate_alloc_compressor(level);
    size_t n = state ? libdeflate_zlib_compress(state, in.bytes, in.n, out, room) : 0;
    libdeflate_free_compressor(atomic_exchange(&spare_compressors[level], state));
    return n;
}

static size_t unpack_zlib(hk_span in, uint8_t *out, size_t room) {
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool done = state && !libdeflate_zlib_decompress(state, in.bytes, in.n, out, room, NULL);
    libdeflate_free_decompressor(state);
    return done ? room : 0;
}

static size_t pack_lzma(hk_span in, uint8_t *out, size_t room, int level) {
    lzma_options_lzma options;
    if (lzma_lzma_preset(&options, (uint32_t)level))
        return 0;
    /* Setting up a dictionary of megabytes would take longer than a small record does. */
    options.dict_size = MIN(options.dict_size, MAX((uint32_t)in.n, LZMA_DICT_SIZE_MIN));
    lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
    size_t n = 0;
    lzma_ret failed =
        lzma_stream_buffer_encode(filters, LZMA_CHECK_CRC32, NULL, in.bytes, in.n, out, &n, room);
    return failed ? 0 : n;
}

static size_t unpack_lzma(hk_span in, uint8_t *out, size_t room) {
    uint64_t memory = LZMA_MEMORY;
    size_t used = 0, n = 0;
    return lzma_stream_buffer_decode(&memory, 0, NULL, in.bytes, &used, in.n, out, &n, room) ? 0
                                                                                             : n;
}

static size_t pack_lz4(hk_span in, uint8_t *out, size_t room, int level) {
    if (room <= LZ4_CHECKSUM)
        return 0;
    const char *from = (const char *)in.bytes;
    char *to = (char *)out + LZ4_CHECKSUM;
    int most = (int)(room - LZ4_CHECKSUM);
    int n = level < 4 ? LZ4_compress_default(from, to, (int)in.n, most)
                      : LZ4_compress_HC(from, to, (int)in.n, most, level);
    hk_store_be(out, XXH64(to, (size_t)n, 0), LZ4_CHECKSUM);
    return n ? (size_t)n + LZ4_CHECKSUM : 0;
}

static size_t unpack_lz4(hk_span in, uint8_t *out, size_t room) {
    if (in.n < LZ4_CHECKSUM)
        return 0;
    const char *from = (const char *)in.bytes + LZ4_CHECKSUM;
    size_t size = in.n - LZ4_CHECKSUM;
    if (XXH64(from, size, 0) != hk_load_be(in.bytes, LZ4_CHECKSUM))
        return 0;
    int n = LZ4_decompress_safe(from, (char *)out, (int)size, (int)room);
    return n < 0 ? 0 : (size_t)n;
}

static size_t pack_zstd(hk_span in, uint8_t *out, size_t room, int level) {
    size_t n = ZSTD_compress(out, room, in.bytes, in.n, 2 * level);
    return ZSTD_isError(n) ? 0 : n;
}

static size_t unpack_zstd(hk_span in, uint8_t *out, size_t room) {
    size_t n = ZSTD_decompress(out, room, in.bytes, in.n);
    return ZSTD_isError(n) ? 0 : n;
}

enum { ZLIB, LZMA, LZ4, ZSTD, N_CODECS };
static const codec CODECS[N_CODECS] = {{{'Z', 'L', 8}, pack_zlib, unpack_zlib},
                                       {{'X', 'Z', 0}, pack_lzma, unpack_lzma},
                                       {{'L', '4', 1}, pack_lz4, unpack_lz4},
                                       {{'Z', 'S', 1}, pack_zstd, unpack_zstd}};

static void store_size(uint8_t *at, uint32_t size) {
    memcpy(at, &size, 3);
}

static size_t load_size(const uint8_t *at) {
    return at[0] | at[1] << 8 | at[2] << 16;
}

/* Returns the total size of the blocks, or 0 if that would not be less than the plain size. */
static size_t pack_blocks(const codec *with, int level, hk_span plain, uint8_t *out) {
    size_t used = 0;
    for (size_t done = 0; done < plain.n; done += LARGEST_BLOCK) {
        hk_span part = {plain.bytes + done, MIN(plain.n - done, LARGEST_BLOCK)};
        if (used + BLOCK_HEADER + 1 >= plain.n)
            return 0;
        size_t room = MIN(plain.n - 1 - used - BLOCK_HEADER, LARGEST_BLOCK);
        size_t n = with->pack(part, out + used + BLOCK_HEADER, room, level);
        if (!n)
            return 0;
        memcpy(out + used, with->tag, sizeof with->tag);
        store_size(out + used + 3, (uint32_t)n);
        store_size(out + used + 6, (uint32_t)part.n);
        used += BLOCK_HEADER + n;
    }
    return used;
}

hist_status hk_root_compress(hk_span plain, int setting, hk_buffer *out) {
    int algorithm = setting / 100, level = MIN(setting % 100, HIGHEST_LEVEL);
    const codec *with = &CODECS[algorithm == 2   ? LZMA
                                : algorithm == 4 ? LZ4
                                : algorithm == 5 ? ZSTD
                                                 : ZLIB];
    uint8_t *room = hk_extend(out, plain.n);
    if (!room)
        return HIST_ERROR_MEMORY;
    size_t n = level > 0 && plain.n > LARGEST_PLAIN ? pack_blocks(with, level, plain, room) : 0;
    if (n)
        out->n -= plain.n - n;
    else
        memcpy(room, plain.bytes, plain.n);
    return HIST_OK;
}

static hist_status find_codec(const uint8_t *header, const codec **found) {
    for (*found = CODECS; *found < CODECS + N_CODECS; ++*found)
        if (memcmp(header, (*found)->tag, 2) == 0)
            return HIST_OK;
    if (memcmp(header, "CS", 2) == 0)
        return hk_fail(HIST_ERROR_FORMAT, "it has ROOT's old \"CS\" compression, which histkit "
                                          "cannot read: rewrite it with hadd -f101 NEW OLD");
    return hk_damaged("a record has no known compression");
}

hist_status hk_root_decompress(hk_span payload, size_t n, hk_buffer *scratch, hk_span *plain) {
    if (n <= payload.n) {
        *plain = (hk_span){payload.bytes, n};
        return HIST_OK;
    }
    scratch->n = scratch->failed = 0;
    uint8_t *out = hk_extend(scratch, n);
    if (!out)
        return HIST_ERROR_MEMORY;
    hk_cursor in = hk_cursor_over(payload);
    for (size_t done = 0, size; done < n; done += size) {
        hk_span header = hk_next_bytes(&in, BLOCK_HEADER);
        if (in.overrun)
            return hk_damaged("a compressed record is cut short");
        const codec *with;
        HK_TRY(find_codec(header.bytes, &with));
        hk_span block = hk_next_bytes(&in, load_size(header.bytes + 3));
        size = load_size(header.bytes + 6);
        errno = 0;
        if (in.overrun || !size || size > n - done || with->unpack(block, out + done, size) != size)
            return errno == ENOMEM ? hk_fail(HIST_ERROR_MEMORY, "out of memory to decompress")
                                   : hk_damaged("a record cannot be decompressed");
    }
    *plain = hk_span_of(scratch);
    return HIST_OK;
}
