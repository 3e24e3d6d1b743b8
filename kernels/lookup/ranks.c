#include "kernels/lookup/ranks.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALL_TABLE = 4096 /* a direct table of this many ranks stays in L1 */,
    SLOTS_PER_VALUE = 6 /* a sparser direct table would take more memory than a hash table */
};

static bool build_hashed(hk_ranks *r, const int64_t *values) {
    for (r->size = 16; r->size < 2 * (size_t)r->n;)
        r->size *= 2;
    uint32_t *ranks = calloc(r->size, sizeof *r->ranks + sizeof *r->keys);
    if (!ranks)
        return false;
    int64_t *keys = (int64_t *)(ranks + r->size);
    memset(ranks, 0xff, r->size * sizeof *ranks);
    for (uint32_t i = 0; i < r->n; i++) {
        uint32_t at = hk_home_slot(values[i], r->size);
        while (ranks[at] != HK_NO_RANK)
            at = (at + 1) & (r->size - 1);
        ranks[at] = i;
        keys[at] = values[i];
    }
    r->ranks = ranks;
    r->keys = keys;
    return true;
}

bool hk_build_ranks(hk_ranks *r, const int64_t *values, uint32_t n) {
    *r = (hk_ranks){.first = n ? values[0] : 0, .size = n, .n = n};
    uint64_t last = n ? (uint64_t)values[n - 1] - (uint64_t)values[0] : 0;
    if (last + 1 == n || !n)
        return true;
    if (last >= SMALL_TABLE && (last / SLOTS_PER_VALUE >= n || last >= INT32_MAX))
        return build_hashed(r, values);
    r->size = (uint32_t)last + 1;
    uint32_t *ranks = calloc(r->size, sizeof *ranks);
    for (uint32_t i = 0; ranks && i < n; i++)
        ranks[values[i] - r->first] = i;
    r->ranks = ranks;
    return ranks != NULL;
}
