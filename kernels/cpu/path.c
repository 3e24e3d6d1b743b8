/* The choice among instruction sets. */
#include "kernels/cpu/path.h"

#include <stdlib.h>

#include "kernels/cpu/cpu.h"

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
    return path ? path : &HK_PORTABLE; /* the fill reports a wrong name */
}
