/* The checksum of object headers: Bob Jenkins's lookup3 hash with a seed of 0, as the specification
 * prescribes. Each of its steps waits for the last, so vectors can only help with several at once.
 */
#include <sys/param.h>

#include "io/hdf5/header.h"

enum { STEP_BYTES = 3 * sizeof(uint32_t), LANES = HK_CHECKSUM_LANES };

/* A word for each of the chunks that are checked side by side. */
typedef uint32_t lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* Macros, since they serve words and lanes alike. */
#define ROTATED(x, by) ((x) << (by) | (x) >> (32 - (by)))
#define MIX_ONE(x, before, after, by)                                                              \
    ((x) = ((x) - (before)) ^ ROTATED(before, by), (before) += (after))
#define MIX(a, b, c)                                                                               \
    (MIX_ONE(a, c, b, 4), MIX_ONE(b, a, c, 6), MIX_ONE(c, b, a, 8), MIX_ONE(a, c, b, 16),          \
     MIX_ONE(b, a, c, 19), MIX_ONE(c, b, a, 4))

static uint32_t seed_for(size_t n) {
    return 0xdeadbeef + (uint32_t)n;
}

static void absorb(uint32_t *state, const uint8_t *bytes, size_t n) {
    uint32_t words[3] = {0};
    memcpy(words, bytes, n);
    for (int i = 0; i < 3; i++)
        state[i] += words[i];
}

/* The checksum, given the state before the last n bytes. */
static uint32_t finish(uint32_t a, uint32_t b, uint32_t c, const uint8_t *bytes, size_t n) {
    static const unsigned FINAL[] = {14, 11, 25, 16, 4, 14, 24};
    uint32_t s[] = {a, b, c};
    for (; n > STEP_BYTES; n -= STEP_BYTES, bytes += STEP_BYTES) {
        absorb(s, bytes, STEP_BYTES);
        MIX(s[0], s[1], s[2]);
    }
    absorb(s, bytes, n);
#pragma GCC unroll 7
    for (int i = 0; i < 7; i++) {
        uint32_t before = s[(i + 1) % 3];
        s[(i + 2) % 3] = (s[(i + 2) % 3] ^ before) - ROTATED(before, FINAL[i]);
    }
    return s[2];
}

uint32_t hk_header_checksum(const uint8_t *bytes, size_t n) {
    return finish(seed_for(n), seed_for(n), seed_for(n), bytes, n);
}

/* Takes the steps from `done` on that all the chunks have before their last. Each reads a word too
 * many, for which the checksum after the chunk leaves room. */
static inline __attribute__((always_inline)) size_t take_steps(lanes *state, const hk_bytes *chunks,
                                                               size_t done) {
    size_t shortest = SIZE_MAX;
    for (size_t i = 0; i < LANES; i++)
        shortest = MIN(shortest, chunks[i].left);
    lanes a = state[0], b = state[1], c = state[2];
    for (; shortest - done > STEP_BYTES; done += STEP_BYTES) {
        lanes w[LANES];
        for (size_t i = 0; i < LANES; i++)
            memcpy(&w[i], chunks[i].at + done, sizeof *w);
        lanes low[] = {{w[0][0], w[1][0], w[0][1], w[1][1]}, {w[2][0], w[3][0], w[2][1], w[3][1]}};
        lanes high[] = {{w[0][2], w[1][2], w[0][3], w[1][3]}, {w[2][2], w[3][2], w[2][3], w[3][3]}};
        a += (lanes){low[0][0], low[0][1], low[1][0], low[1][1]};
        b += (lanes){low[0][2], low[0][3], low[1][2], low[1][3]};
        c += (lanes){high[0][0], high[0][1], high[1][0], high[1][1]};
        MIX(a, b, c);
    }
    state[0] = a;
    state[1] = b;
    state[2] = c;
    return done;
}

#ifdef __x86_64__
/* AVX-512 rotates in one instruction, which shortens each step by a third. */
__attribute__((target("avx512vl"))) static size_t
take_steps_avx512(lanes *state, const hk_bytes *chunks, size_t done) {
    return take_steps(state, chunks, done);
}
#endif

static size_t run_lanes(lanes *state, const hk_bytes *chunks, size_t done) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl"))
        return take_steps_avx512(state, chunks, done);
#endif
    return take_steps(state, chunks, done);
}

static bool holds(const lanes *state, size_t lane, hk_bytes chunk, size_t done) {
    uint32_t found =
        finish(state[0][lane], state[1][lane], state[2][lane], chunk.at + done, chunk.left - done);
    return memcmp(&found, chunk.at + chunk.left, sizeof found) == 0;
}

bool hk_checksums_hold(const hk_bytes *chunks, size_t n) {
    hk_bytes longest = chunks[0], running[LANES];
    lanes seeds = {0};
    for (size_t i = 0; i < n; i++) {
        longest = chunks[i].left > longest.left ? chunks[i] : longest;
        seeds[i] = seed_for(chunks[i].left);
    }
    lanes state[] = {seeds, seeds, seeds};
    unsigned open = (1U << n) - 1; /* the other lanes idle along on the longest chunk */
    for (size_t done = 0; open;) {
        bool alone = !(open & (open - 1));
        for (size_t i = 0; i < LANES; i++)
            running[i] = open >> i & 1 ? chunks[i] : longest;
        done = alone ? done : run_lanes(state, running, done);
        for (size_t i = 0; i < n; i++) {
            if (!(open >> i & 1) || (!alone && chunks[i].left - done > STEP_BYTES))
                continue;
            if (!holds(state, i, chunks[i], done))
                return false;
            open ^= 1U << i;
        }
    }
    return true;
}
