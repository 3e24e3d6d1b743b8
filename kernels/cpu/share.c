/* The CPU's hot loop: find the cells of a block with vector code, then add in scalar code.
 *
 * Successive entries go to different copies of a small histogram, so that adding to a busy bin does
 * not wait for the previous add. Every sum is a plain sum of doubles in a fixed order. */
#include "kernels/cpu/share.h"

#include "kernels/cpu/block.h"

enum {
    OWNED_RUN_BITS = 8, /* cells are owned 256 at a time, so owners rarely share a cache line */
    WEIGHTS_AHEAD = 512 /* how far ahead weights are fetched */
};

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

typedef struct workspace {
    _Alignas(64) double values[HK_BLOCK];
    uint32_t copy_start[HK_BLOCK];
    uint32_t cells[HK_BLOCK];
    uint64_t outside[HK_BLOCK / 64];
    uint16_t chosen[HK_BLOCK]; /* the entries to add, when not all are */
    hk_block block;
} workspace;

static bool is_plain(const hk_column *column, unsigned type, size_t size) {
    return column->type == type && column->stride == (ptrdiff_t)size && !column->per_event &&
           (uintptr_t)column->data % size == 0;
}

static void locate_categories(workspace *w, const hk_job_axis *axis, const uint32_t *before) {
    const hk_finder *finder = axis->finder;
    int64_t values[HK_BLOCK];
    hk_block_integers(&w->block, &axis->column, values);
    for (size_t i = 0; i < w->block.n; i++)
        w->cells[i] = before[i] + axis->stride * hk_search_categories(finder->categories,
                                                                      finder->category_bins,
                                                                      finder->nbins, values[i]);
}

static void locate_numbers(workspace *w, const hk_path *path, const hk_job_axis *axis,
                           const uint32_t *before) {
    hk_pass pass = {.x = w->values,
                    .n = w->block.n,
                    .stride = axis->stride,
                    .before = before,
                    .cells = w->cells,
                    .outside = (uint8_t *)w->outside};
    bool single = is_plain(&axis->column, HIST_F32, sizeof(float));
    if (pass.n % HK_LANES == 0 && (single || is_plain(&axis->column, HIST_F64, sizeof(double)))) {
        pass.x = hk_element(&axis->column, w->block.first);
        pass.single = single;
    } else {
        hk_block_doubles(&w->block, &axis->column, w->values);
        for (size_t i = pass.n; i % HK_LANES; i++)
            w->values[i] = 0;
    }
    path->locate(axis->finder, &pass);
}

static void locate(workspace *w, const hk_job *job, const hk_path *path) {
    memset(w->outside, job->in_flow ? 0xff : 0, sizeof w->outside);
    const uint32_t *before = w->copy_start;
    for (size_t a = 0; a < job->n_axes; a++, before = w->cells)
        if (job->axes[a].finder->categories)
            locate_categories(w, &job->axes[a], before);
        else
            locate_numbers(w, path, &job->axes[a], before);
}

static void tally_all(const workspace *w, hk_tally *tally) {
    size_t n = w->block.n;
    tally->nfills += n;
    tally->nentries += n;
    for (size_t i = 0; i < n; i += 64) {
        uint64_t bits = n - i < 64 ? w->outside[i / 64] << (64 - (n - i)) : w->outside[i / 64];
        if (bits)
            tally->nentries -= (uint64_t)__builtin_popcountll(bits);
    }
}

/* Moves the cells of the unmasked entries that this share owns to the front, and counts them. */
static size_t choose(workspace *w, const hk_job *job, const hk_share *share, hk_tally *tally) {
    uint8_t kept[HK_BLOCK];
    hk_block_kept(&w->block, job, kept);
    for (size_t i = 0; share->n_owners > 1 && i < w->block.n; i++)
        kept[i] &=
            hk_hash(w->cells[i] >> OWNED_RUN_BITS, 16) * share->n_owners >> 16 == share->owner;
    size_t n = 0, outside = 0;
    for (size_t i = 0; i < w->block.n; i++) {
        w->cells[n] = w->cells[i];
        w->chosen[n] = (uint16_t)i;
        n += kept[i];
        outside += kept[i] & w->outside[i / 64] >> i % 64;
    }
    tally->nfills += n;
    tally->nentries += n - outside;
    return n;
}

static void count(uint64_t *restrict counters, const uint32_t *cells, size_t n) {
#pragma GCC unroll 8
    for (size_t i = 0; i < n; i++)
        counters[cells[i]]++;
}

static void add_constant(hk_cell *into, const uint32_t *cells, size_t n, double w) {
#pragma GCC unroll 8
    for (size_t i = 0; i < n; i++)
        *(pair *)&into[cells[i]] += (pair){w, w * w};
}

static void add_weights(hk_cell *into, const uint32_t *cells, size_t n, const double *weights) {
    size_t i = 0;
    for (; i + 8 <= n; i += 8) {
        __builtin_prefetch(weights + i + WEIGHTS_AHEAD);
        for (size_t j = i; j < i + 8; j += 2) {
            pair w = *(const pair *)(weights + j), square = w * w;
            *(pair *)&into[cells[j]] += (pair){w[0], square[0]};
            *(pair *)&into[cells[j + 1]] += (pair){w[1], square[1]};
        }
    }
    for (; i < n; i++)
        *(pair *)&into[cells[i]] += (pair){weights[i], weights[i] * weights[i]};
}

/* The weights of the n entries to add. */
static const double *read_weights(workspace *w, const hk_column *column, size_t n) {
    const double *all = w->values;
    if (is_plain(column, HIST_F64, sizeof(double)))
        all = (const double *)hk_element(column, w->block.first);
    else
        hk_block_doubles(&w->block, column, w->values);
    if (n == w->block.n)
        return all;
    for (size_t i = 0; i < n; i++)
        w->values[i] = all[w->chosen[i]];
    return w->values;
}

static void add(workspace *w, const hk_weight *weight, const hk_share *share, size_t n) {
    if (share->counters)
        count(share->counters + weight->cell, w->cells, n);
    else if (weight->column.data)
        add_weights(share->cells + weight->cell, w->cells, n, read_weights(w, &weight->column, n));
    else
        add_constant(share->cells + weight->cell, w->cells, n, weight->constant);
}

hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share) {
    workspace w;
    for (uint32_t i = 0; i < HK_BLOCK; i++)
        w.copy_start[i] = w.cells[i] = (i & (uint32_t)(share->copies - 1)) * (uint32_t)job->n_cells;
    hk_tally tally = {0};
    hk_block_start(&w.block, job, share->first);
    while (hk_block_next(&w.block, job, share->stop)) {
        size_t n = w.block.n;
        locate(&w, job, path);
        if (job->n_masks || share->n_owners > 1)
            n = choose(&w, job, share, &tally);
        else
            tally_all(&w, &tally);
        for (size_t k = 0; k < job->n_weights; k++)
            add(&w, &job->weights[k], share, n);
    }
    return (hk_tally){tally.nentries * job->n_weights, tally.nfills * job->n_weights};
}
