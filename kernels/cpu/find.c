#include "kernels/cpu/find.h"

enum { OWNED_BITS = 9 }; /* cells are owned a page at a time, so owners rarely share a cache line */

static void locate_combinations(hk_workspace *w, const hk_job *job) {
    int64_t values[HK_CHUNK], keys[HK_CHUNK];
    hk_chunk_joint_keys(&w->chunk, job, values, keys);
    uint32_t step = job->block_cells * w->words;
    for (size_t i = 0; i < w->chunk.n; i++) {
        w->combinations[i] = hk_rank(&job->combinations, keys[i]);
        w->places[i] = w->copy_start[i] + w->combinations[i] * step;
    }
}

static void locate_numbers(hk_workspace *w, const hk_job *job, const hk_job_axis *axis,
                           const uint32_t *before, void *bins) {
    size_t first = w->chunk.first;
    const hk_column *weights = &job->weights->column, *earlier = &job->axes->column;
    hk_pass pass = {.x = w->values,
                    .n = w->chunk.n,
                    .stride = axis->stride * w->words,
                    .before = before,
                    .cells = w->places,
                    .outside = (uint8_t *)w->outside,
                    .bins = bins,
                    .weights = bins && weights->data ? hk_element(weights, first) : NULL,
                    .earlier = earlier->per_event ? earlier->data : hk_element(earlier, first)};
    if (pass.n % HK_LANES == 0 && hk_is_plain(&axis->column)) {
        pass.x = hk_element(&axis->column, first);
        pass.single = axis->column.type == HIST_F32;
    } else {
        hk_chunk_doubles(&w->chunk, &axis->column, w->values);
        for (size_t i = pass.n; i % HK_LANES; i++)
            w->values[i] = 0;
    }
    w->path->locate(axis->tables, &pass);
}

void hk_find_places(hk_workspace *w, const hk_job *job, void *bins) {
    memset(w->outside, job->in_flow ? 0xff : 0, sizeof w->outside);
    const uint32_t *before = w->copy_start;
    if (job->n_labels) {
        locate_combinations(w, job);
        before = w->places;
    }
    for (size_t a = job->n_labels; a < job->n_axes; a++, before = w->places)
        locate_numbers(w, job, &job->axes[a], before, a + 1 == job->n_axes ? bins : NULL);
}

/* Where the instruction is not assured, the built-in is a slow call. */
static uint64_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

void hk_tally_all(const hk_workspace *w, hk_tally *tally) {
    size_t n = w->chunk.n;
    tally->nfills += n;
    tally->nentries += n;
    for (size_t i = 0; i < n; i += 64) {
        uint64_t bits = n - i < 64 ? w->outside[i / 64] << (64 - (n - i)) : w->outside[i / 64];
        tally->nentries -= count_bits(bits);
    }
}

size_t hk_choose_entries(hk_workspace *w, const hk_job *job, const hk_share *share,
                         hk_tally *tally) {
    uint8_t kept[HK_CHUNK] = {0};
    hk_chunk_kept(&w->chunk, job, kept);
    for (size_t i = 0; share->n_owners > 1 && i < w->chunk.n; i++)
        kept[i] &= hk_hash(w->places[i] >> OWNED_BITS, 16) * share->n_owners >> 16 == share->owner;
    size_t n = 0, outside = 0;
    for (size_t i = 0, stop = w->chunk.n; i < stop; i += 8) {
        /* Gathers the low bit of eight bytes. */
        uint64_t bytes;
        memcpy(&bytes, kept + i, sizeof bytes);
        unsigned bits = (unsigned)(bytes * 0x0102040810204080 >> 56);
        unsigned in_flow = bits & ((const uint8_t *)w->outside)[i / 8];
        outside += in_flow ? count_bits(in_flow) : 0;
        uint32_t cells[8];
        memcpy(cells, w->places + i, sizeof cells);
        for (size_t j = 0; j < 8; j++) {
            w->places[n] = cells[j];
            w->chosen[n] = (uint16_t)(i + j);
            n += bits >> j & 1;
        }
    }
    tally->nfills += n;
    tally->nentries += n - outside;
    return n;
}
