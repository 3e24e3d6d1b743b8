/* The choice among instruction sets. */
#include "kernels/cpu/path.h"

#include <stdlib.h>

#include "kernels/cpu/cpu.h"

const hk_path HK_REFERENCE = {.name = "reference"};

static bool wanted(const hk_path *path, const char *name) {
    return !name || !*name || strcmp(name, path->name) == 0;
}

const hk_path *hk_cpu_path(const char *name) {
#ifdef __x86_64__
    if (wanted(&HK_AVX512, name) && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return &HK_AVX512;
    if (wanted(&HK_AVX2, name) && __builtin_cpu_supports("avx2"))
        return &HK_AVX2;
#endif
    if (wanted(&HK_PORTABLE, name))
        return &HK_PORTABLE;
    return wanted(&HK_REFERENCE, name) ? &HK_REFERENCE : NULL;
}

const hk_path *hk_path_for_reading(void) {
    const hk_path *path = hk_cpu_path(getenv("HISTKIT_CPU"));
    return path && path != &HK_REFERENCE ? path : &HK_PORTABLE; /* the fill reports a wrong name */
}

void hk_gather(const uint32_t *table, const uint32_t *at, size_t n, uint32_t *out) {
    size_t i = 0;
    for (size_t four[4]; i + 4 <= n; i += 4) {
        hk_read_four(four, at + i);
        for (size_t j = 0; j < 4; j++)
            out[i + j] = table[four[j]];
    }
    for (; i < n; i++)
        out[i] = table[at[i]];
}
