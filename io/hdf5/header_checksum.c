/* The checksum of object headers: Bob Jenkins's lookup3 hash with a seed of 0, as the specification
 * prescribes. */
#include "io/hdf5/header.h"

enum { STEP_BYTES = 3 * sizeof(uint32_t) };

static uint32_t rotated(uint32_t x, unsigned by) {
    return x << by | x >> (32 - by);
}

static void absorb(uint32_t *state, const uint8_t *bytes, size_t n) {
    uint32_t words[3] = {0};
    memcpy(words, bytes, n);
    for (int i = 0; i < 3; i++)
        state[i] += words[i];
}

/* The loops are unrolled so that the three words of the state stay in registers. */
uint32_t hk_header_checksum(const uint8_t *bytes, size_t n) {
    static const unsigned MIX[] = {4, 6, 8, 16, 19, 4}, FINAL[] = {14, 11, 25, 16, 4, 14, 24};
    uint32_t seed = 0xdeadbeef + (uint32_t)n, s[] = {seed, seed, seed};
    for (; n > STEP_BYTES; n -= STEP_BYTES, bytes += STEP_BYTES) {
        absorb(s, bytes, STEP_BYTES);
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            uint32_t before = s[(i + 2) % 3];
            s[i % 3] = (s[i % 3] - before) ^ rotated(before, MIX[i]);
            s[(i + 2) % 3] += s[(i + 1) % 3];
        }
    }
    absorb(s, bytes, n);
#pragma GCC unroll 7
    for (int i = 0; i < 7; i++) {
        uint32_t before = s[(i + 1) % 3];
        s[(i + 2) % 3] = (s[(i + 2) % 3] ^ before) - rotated(before, FINAL[i]);
    }
    return s[2];
}
