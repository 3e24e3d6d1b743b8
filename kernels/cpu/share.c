/* The CPU's hot loop: find the cells of a block with vector code, then add in scalar code.
 *
 * Successive entries go to different copies of a small histogram, so that adding to a busy bin does
 * not wait for the previous add. Every sum is a plain sum of doubles in a fixed order. */
#include "kernels/cpu/share.h"

#include "kernels/cpu/add.h"
#include "kernels/cpu/block.h"

enum {
    OWNED_RUN_BITS = 9, /* cells are owned a page at a time, so owners rarely share a cache line */
    CACHED_BYTES = 1 << 20 /* the cells of larger histograms are fetched before they are needed */
};

typedef struct workspace {
    _Alignas(64) double values[HK_BLOCK];
    uint32_t copy_start[HK_BLOCK];
    uint32_t cells[HK_BLOCK];
    uint64_t outside[HK_BLOCK / 64];
    uint16_t chosen[HK_BLOCK]; /* the entries to add, when not all are */
    uint32_t words;            /* of 8 bytes in a cell; `cells` counts in these */
    hk_block block;
} workspace;

static bool is_aligned_float(const hk_column *column) {
    size_t size = column->type == HIST_F32 ? sizeof(float) : sizeof(double);
    return column->type <= HIST_F32 && !column->per_event &&
           (((uintptr_t)column->data | (size_t)column->stride) & (size - 1)) == 0;
}

static void locate_categories(workspace *w, const hk_job_axis *axis, const uint32_t *before) {
    const hk_finder *finder = axis->finder;
    int64_t values[HK_BLOCK];
    hk_block_integers(&w->block, &axis->column, values);
    for (size_t i = 0; i < w->block.n; i++)
        w->cells[i] =
            before[i] + axis->stride * w->words *
                            hk_search_categories(finder->categories, finder->category_bins,
                                                 finder->nbins, values[i]);
}

static void locate_numbers(workspace *w, const hk_path *path, const hk_job_axis *axis,
                           const uint32_t *before) {
    hk_pass pass = {.x = w->values,
                    .n = w->block.n,
                    .stride = axis->stride * w->words,
                    .before = before,
                    .cells = w->cells,
                    .outside = (uint8_t *)w->outside};
    bool single = axis->column.type == HIST_F32;
    bool contiguous = axis->column.stride == (single ? sizeof(float) : sizeof(double));
    if (pass.n % HK_LANES == 0 && contiguous && is_aligned_float(&axis->column)) {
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

/* Where the instruction is not assured, the built-in is a slow call. */
static uint64_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

static void tally_all(const workspace *w, hk_tally *tally) {
    size_t n = w->block.n;
    tally->nfills += n;
    tally->nentries += n;
    for (size_t i = 0; i < n; i += 64) {
        uint64_t bits = n - i < 64 ? w->outside[i / 64] << (64 - (n - i)) : w->outside[i / 64];
        tally->nentries -= count_bits(bits);
    }
}

/* Moves the cells of the unmasked entries that this share owns to the front, and counts them. */
static size_t choose(workspace *w, const hk_job *job, const hk_share *share, hk_tally *tally) {
    uint8_t kept[HK_BLOCK] = {0};
    hk_block_kept(&w->block, job, kept);
    for (size_t i = 0; share->n_owners > 1 && i < w->block.n; i++)
        kept[i] &=
            hk_hash(w->cells[i] >> OWNED_RUN_BITS, 16) * share->n_owners >> 16 == share->owner;
    size_t n = 0, outside = 0;
    for (size_t i = 0, stop = w->block.n; i < stop; i += 8) {
        /* Gathers the low bit of eight bytes. */
        uint64_t bytes;
        memcpy(&bytes, kept + i, sizeof bytes);
        unsigned bits = (unsigned)(bytes * 0x0102040810204080 >> 56);
        unsigned in_flow = bits & ((const uint8_t *)w->outside)[i / 8];
        outside += in_flow ? count_bits(in_flow) : 0;
        uint32_t cells[8];
        memcpy(cells, w->cells + i, sizeof cells);
        for (size_t j = 0; j < 8; j++) {
            w->cells[n] = cells[j];
            w->chosen[n] = (uint16_t)(i + j);
            n += bits >> j & 1;
        }
    }
    tally->nfills += n;
    tally->nentries += n - outside;
    return n;
}

static hk_stream stream_of(const hk_block *block, const hk_column *column) {
    if (!column->data || column->per_event)
        return (hk_stream){(const char *)block, 0};
    return (hk_stream){hk_element(column, block->first + HK_AHEAD), column->stride};
}

/* The columns of a row-major matrix share their cache lines, so each fetches a part of the rows. */
static hk_stream weights_ahead(const hk_block *block, const hk_job *job, size_t k) {
    const hk_column *column = &job->weights[k].column;
    hk_stream stream = stream_of(block, column);
    ptrdiff_t size = hk_type_size(column->type);
    if (stream.step == size * (ptrdiff_t)job->n_weights)
        stream = (hk_stream){stream.at + k * (HK_BLOCK - 1) * (size_t)size, size};
    return stream;
}

/* The weights of the n entries to add, as hk_add_weights takes them. */
static hk_column read_weights(workspace *w, const hk_weight *weight, size_t n) {
    hk_column column = weight->column;
    if (!column.data)
        return (hk_column){.data = (const char *)&weight->constant, .type = HIST_F64};
    if (n == w->block.n && is_aligned_float(&column)) {
        column.data = hk_element(&column, w->block.first);
        return column;
    }
    hk_block_doubles(&w->block, &column, w->values);
    for (size_t i = 0; n < w->block.n && i < n; i++)
        w->values[i] = w->values[w->chosen[i]];
    return (hk_column){.data = (const char *)w->values, .stride = sizeof(double), .type = HIST_F64};
}

static void fetch_cells(const uint32_t *cells, size_t n, const uint64_t *bins) {
    for (size_t i = 0; i < n; i++)
        __builtin_prefetch(bins + cells[i], 1, 2);
}

static void add(workspace *w, const hk_job *job, const hk_share *share, size_t n) {
    hk_adds adds = {.places = w->cells, .n = n};
    for (size_t s = 1; s < HK_STREAMS; s++)
        adds.ahead[s] = stream_of(&w->block, &job->axes[s - 1].column);
    size_t cell_size = w->words * sizeof(uint64_t);
    for (size_t k = 0; k < job->n_weights; k++) {
        void *bins = (char *)share->cells + job->weights[k].cell * cell_size;
        adds.ahead[0] = weights_ahead(&w->block, job, k);
        if (job->n_cells * cell_size > CACHED_BYTES)
            fetch_cells(w->cells, n, bins);
        if (share->counters) {
            hk_add_ones(&adds, bins);
        } else {
            hk_column weights = read_weights(w, &job->weights[k], n);
            hk_add_weights(&adds, bins, &weights);
        }
    }
}

hk_tally hk_fill_share(const hk_job *job, const hk_path *path, const hk_share *share) {
    workspace w;
    w.words = share->counters ? 1 : 2;
    for (uint32_t i = 0; i < HK_BLOCK; i++)
        w.copy_start[i] = w.cells[i] =
            (i & (uint32_t)(share->copies - 1)) * (uint32_t)job->n_cells * w.words;
    hk_tally tally = {0};
    hk_block_start(&w.block, job, share->first);
    while (hk_block_next(&w.block, job, share->stop)) {
        size_t n = w.block.n;
        locate(&w, job, path);
        if (job->n_masks || share->n_owners > 1)
            n = choose(&w, job, share, &tally);
        else
            tally_all(&w, &tally);
        add(&w, job, share, n);
    }
    return (hk_tally){tally.nentries * job->n_weights, tally.nfills * job->n_weights};
}
