/* The portable loops, and the choice among instruction sets. */
#include "kernels/cpu/path.h"

#include "kernels/cpu/cpu.h"

static void locate_portable(const hk_tables *tables, const hk_pass *pass) {
    const hk_lookup_f64 lookup = tables->f64;
    const hk_pass p = *pass;
    for (size_t i = 0; i < p.n; i += 8) {
        unsigned outside = 0;
        for (size_t j = i; j < i + 8; j++) {
            double x = p.single ? ((const float *)p.x)[j] : ((const double *)p.x)[j];
            uint32_t index = hk_index_f64(&lookup, x);
            p.cells[j] = p.before[j] + index * p.stride;
            outside |= (unsigned)(index - 1 >= tables->nbins) << (j - i);
        }
        p.outside[i / 8] |= (uint8_t)outside;
        if (p.bins)
            hk_add_in_pass(&p, i, p.single, p.weights != NULL);
    }
}

static bool wanted(const hk_path *path, const char *name) {
    return !name || !*name || strcmp(name, path->name) == 0;
}

const hk_path *hk_cpu_path(const char *name) {
#ifdef __x86_64__
    static const hk_path avx512 = {"avx512", hk_locate_avx512}, avx2 = {"avx2", hk_locate_avx2};
    if (wanted(&avx512, name) && __builtin_cpu_supports("avx512f"))
        return &avx512;
    if (wanted(&avx2, name) && __builtin_cpu_supports("avx2"))
        return &avx2;
#endif
    static const hk_path portable = {"portable", locate_portable}, reference = {"reference", NULL};
    return wanted(&portable, name) ? &portable : wanted(&reference, name) ? &reference : NULL;
}
