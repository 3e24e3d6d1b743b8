/* Gives the blocks that a GPU fill reaches their slots on the device, and exact cells their digits.
 *
 * Kernels want each weight's blocks side by side. Where the slots of earlier fills do not have them
 * so, the fill gets new ones. A block can thus have several slots, and folding adds them all. */
#include <float.h>
#include <sys/param.h>

#include "src/fill/steps.h"

enum {
    /* An exact cell for any weights takes 1 KB. Up to this many, that is cheaper than a pass over
     * the weights to find their range. */
    FEW_EXACT_CELLS = 1 << 15,
    /* Above a term's own digits, for a block's totals and carries. */
    SPARE_DIGITS = 2
};

static bool has_few_cells(const hist_t *h, const hk_gpu_sums *sums) {
    return hk_count_blocks(h->storage) * sums->block_cells <= FEW_EXACT_CELLS;
}

static void cover_terms(hk_exact_layout *digits, int sum, double least, double most) {
    int first = hk_split(fmin(least, DBL_MAX)).first;
    int stop = hk_split(fmin(most, DBL_MAX)).first + HK_TERM_DIGITS + SPARE_DIGITS;
    if (digits->n[sum]) {
        first = MIN(first, digits->first[sum]);
        stop = MAX(stop, digits->first[sum] + digits->n[sum]);
    }
    digits->first[sum] = (uint8_t)first;
    digits->n[sum] = (uint8_t)(stop - first);
}

static hk_exact_layout covering(hk_exact_layout digits, hk_weight_range weights) {
    if (weights.most > 0) {
        cover_terms(&digits, 0, weights.least, weights.most);
        cover_terms(&digits, 1, weights.least * weights.least, weights.most * weights.most);
    }
    return digits;
}

static const hk_weight_range ANY_WEIGHTS = {DBL_TRUE_MIN, DBL_MAX};

static hist_status find_weight_range(const hk_gpu_sums *sums, const hk_job *job,
                                     hk_weight_range *range) {
    bool on_device = false;
    hk_job one = *job;
    one.n_weights = 1;
    *range = (hk_weight_range){INFINITY, 0};
    for (; one.weights < job->weights + job->n_weights; one.weights++) {
        if (one.weights->column.place == HK_ON_DEVICE) {
            on_device = true;
            continue;
        }
        hk_weight_range more = hk_cpu_weight_range(&one, 1);
        if (more.most > 0)
            *range =
                (hk_weight_range){fmin(range->least, more.least), fmax(range->most, more.most)};
    }
    return on_device ? hk_from_gpu(hk_gpu_weight_range(sums->scope, job, range)) : HIST_OK;
}

static hist_status plan_digits(const hist_t *h, hk_gpu_sums *sums, const hk_job *job) {
    hk_weight_range weights = ANY_WEIGHTS;
    if (!has_few_cells(h, sums))
        HK_TRY(find_weight_range(sums, job, &weights));
    sums->planned_digits = covering(sums->planned_digits, weights);
    return HIST_OK;
}

static hist_status start_plan(hist_t *h, hk_gpu_sums *sums) {
    size_t n = sums->n_slots;
    bool too_wide = sums->digits.n[0] && !has_few_cells(h, sums) &&
                    sums->digits.n[0] == covering((hk_exact_layout){0}, ANY_WEIGHTS).n[0];
    if (too_wide || n > 2 * hk_count_blocks(h->storage) ||
        n * sums->block_cells > HK_MOST_REACHED / 2)
        HK_TRY(hk_fold_gpus(h));
    sums->n_planned = sums->n_slots;
    sums->planned_digits = too_wide ? (hk_exact_layout){0} : sums->digits;
    return HIST_OK;
}

hist_status hk_start_slots(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums **sums) {
    HK_TRY(hk_sums_on(h, scope, sums));
    (*sums)->scope = scope;
    return start_plan(h, *sums);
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

hist_status hk_plan_slots(const hist_t *h, hk_gpu_sums *sums, hk_job *job, hk_reach *reach) {
    HK_TRY(make_room(&sums->slots, &sums->slots_size, hk_count_blocks(h->storage)));
    size_t n = hk_count_layers(job) * job->combinations.n;
    if (n)
        HK_TRY(find_slots(sums, reach->blocks, n, &reach->first_slot));
    return job->cell_type == HK_EXACT_CELL ? plan_digits(h, sums, job) : HIST_OK;
}
