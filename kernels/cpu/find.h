/* The first half of the CPU's hot loop: finds the cells of a chunk's entries, and counts them. */
#ifndef HK_FIND_H
#define HK_FIND_H

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/share.h"

/* A thread's arrays for one chunk. Places count words of 8 bytes from the start of its bins. */
typedef struct hk_workspace {
    _Alignas(64) double values[HK_CHUNK];
    uint32_t copy_start[HK_CHUNK];
    uint32_t places[HK_CHUNK];
    uint32_t combinations[HK_CHUNK];
    uint32_t scattered[HK_CHUNK]; /* the places for one weight, where its blocks lie apart */
    uint64_t outside[HK_CHUNK / 64];
    uint16_t chosen[HK_CHUNK]; /* the entries to add, when not all are */
    uint32_t words;            /* in a cell */
    const hk_path *path;
    hk_chunk chunk;
} hk_workspace;

/* With `bins`, the last axis also adds the entries to them, as hk_pass describes. */
void hk_find_places(hk_workspace *w, const hk_job *job, void *bins);
void hk_tally_all(const hk_workspace *w, hk_tally *tally);
/* Instead: moves the places of the unmasked entries that this share owns to the front, and tallies
 * those. Returns their number. */
size_t hk_choose_entries(hk_workspace *w, const hk_job *job, const hk_share *share,
                         hk_tally *tally);

static inline bool hk_is_aligned_float(const hk_column *column) {
    size_t size = column->type == HIST_F32 ? sizeof(float) : sizeof(double);
    return column->type <= HIST_F32 && !column->per_event &&
           (((uintptr_t)column->data | (size_t)column->stride) & (size - 1)) == 0;
}

static inline bool hk_is_plain(const hk_column *column) {
    return hk_is_aligned_float(column) && (size_t)column->stride == hk_type_size(column->type);
}

#endif
