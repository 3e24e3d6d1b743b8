/* Where new records go: into the gaps that removed ones left, or at the end. */
#ifndef HK_ROOT_SPACE_H
#define HK_ROOT_SPACE_H

#include "src/error.h"

typedef struct hk_extent {
    uint64_t seek, size;
} hk_extent;

enum { HK_GAP_MARK = 4 }; /* a gap starts with minus its size, where a record has its size */

typedef struct hk_space {
    uint64_t end;
    hk_extent *gaps;
    size_t n_gaps, next; /* `next` is the gap to try first */
} hk_space;

hist_status hk_root_release(hk_space *space, hk_extent extent);
uint64_t hk_root_allocate(hk_space *space, uint64_t size);
/* Sorts the gaps, joins those that touch, and takes one at the end off the file. */
void hk_root_join_gaps(hk_space *space);

#endif
