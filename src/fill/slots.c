/* Gives the blocks that a GPU fill reaches their slots on the device.
 *
 * Kernels want each weight's blocks side by side. Where the slots of earlier fills do not have them
 * so, the fill gets new ones. A block can thus have several slots, and folding adds them all. */
#include "src/fill/steps.h"

hist_status hk_start_slots(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums **sums) {
    if (!hk_is_plain_sums(h) ||
        hk_padded_strides(h, (uint32_t[HIST_MAX_AXES]){0}) != h->storage.block_cells)
        return hk_fail(HIST_ERROR_TYPE, "profiles, exact sums and axes without flow bins are "
                                        "filled on the CPU only");
    HK_TRY(hk_sums_on(h, scope, sums));
    size_t n = (*sums)->n_slots;
    if (n > 2 * h->storage.n_blocks || n * h->storage.block_cells > HK_MOST_REACHED / 2)
        HK_TRY(hk_fold_gpus(h));
    (*sums)->n_planned = (*sums)->n_slots;
    return HIST_OK;
}

static hist_status make_room(uint32_t **array, size_t *size, size_t wanted) {
    if (wanted <= *size)
        return HIST_OK;
    HK_TRY(hk_resize(array, 2 * wanted, sizeof **array));
    memset(*array + *size, 0, (2 * wanted - *size) * sizeof **array);
    *size = 2 * wanted;
    return HIST_OK;
}

/* Finds or adds n slots in a row for these blocks. */
static hist_status find_slots(hk_gpu_sums *sums, const uint32_t *blocks, size_t n, size_t *first) {
    *first = sums->slots[*blocks];
    if (*first + n <= sums->n_planned &&
        memcmp(sums->blocks + *first, blocks, n * sizeof *blocks) == 0)
        return HIST_OK;
    *first = sums->n_planned;
    HK_TRY(hk_check_reach(*first + n, sums->block_cells));
    HK_TRY(make_room(&sums->blocks, &sums->blocks_size, *first + n));
    for (size_t j = 0; j < n; j++) {
        sums->blocks[*first + j] = blocks[j];
        sums->slots[blocks[j]] = (uint32_t)(*first + j);
    }
    sums->n_planned += n;
    return HIST_OK;
}

hist_status hk_plan_slots(const hist_t *h, hk_gpu_sums *sums, hk_job *job, const hk_reach *reach) {
    HK_TRY(make_room(&sums->slots, &sums->slots_size, h->storage.n_blocks));
    size_t each = job->combinations.n;
    for (size_t k = 0, first; each && k < job->n_weights; k++) {
        HK_TRY(find_slots(sums, reach->blocks + k * each, each, &first));
        job->weights[k].cell = (uint32_t)(first * job->block_cells);
    }
    return HIST_OK;
}
