#include "io/root/space.h"

#include <sys/param.h>

#include "io/root/bytes.h"

enum { MOST_TRIES = 64 }; /* so that many small gaps do not make writing quadratic */

hist_status hk_root_release(hk_space *space, hk_extent extent) {
    HK_TRY(hk_root_make_room(&space->gaps, space->n_gaps, sizeof extent));
    space->gaps[space->n_gaps++] = extent;
    return HIST_OK;
}

uint64_t hk_root_allocate(hk_space *space, uint64_t size) {
    for (size_t tries = MIN(space->n_gaps, MOST_TRIES); tries > 0; tries--, space->next++) {
        hk_extent *gap = &space->gaps[space->next %= space->n_gaps];
        if (gap->size == size || gap->size >= size + HK_GAP_MARK) {
            *gap = (hk_extent){gap->seek + size, gap->size - size};
            return gap->seek - size;
        }
    }
    space->end += size;
    return space->end - size;
}

static int by_seek(const void *left, const void *right) {
    const hk_extent *a = left, *b = right;
    return (a->seek > b->seek) - (a->seek < b->seek);
}

void hk_root_join_gaps(hk_space *space) {
    hk_extent *gaps = space->gaps;
    size_t n = 0;
    if (space->n_gaps)
        qsort(gaps, space->n_gaps, sizeof *gaps, by_seek);
    for (size_t i = 0; i < space->n_gaps; i++) {
        hk_extent *last = n ? &gaps[n - 1] : NULL;
        if (last && gaps[i].seek <= last->seek + last->size)
            last->size = MAX(last->size, gaps[i].seek + gaps[i].size - last->seek);
        else if (gaps[i].size)
            gaps[n++] = gaps[i];
    }
    if (n && gaps[n - 1].seek + gaps[n - 1].size == space->end)
        space->end = gaps[--n].seek;
    space->n_gaps = n;
}
