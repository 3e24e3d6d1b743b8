#include "kernels/cuda/plan/layout.h"

#include <sys/param.h>

#include "kernels/cuda/plan/choose.h"

enum {
    /* With a copy of the bins for each lane, a warp's atomics never collide. */
    LANE_COPIES = 32,
    LOCKED_COPIES = 256,    /* a profile's slots are locked, so warps should not collide either */
    ADDS_PER_SLOT = 4,      /* fewer do not repay clearing and summing a slot */
    SPARE_COPIES = 4,       /* beyond this many copies, the spare doubles of limbs.cuh gain more */
    LEAST_CACHE = 20 << 10, /* bytes that the tables leave to the cache of HK_TO_GLOBAL */
    LARGEST_TABLES = 48 << 10 /* of one axis, to be worth copying into every block */
};

size_t hk_place_tables(hk_task *task, size_t at, size_t end) {
    hk_task_axis *axes = (hk_task_axis *)hk_axes_of(task);
    for (size_t a = task->n_axes; a > 0 && axes[a - 1].method <= HK_BY_F64; a--) {
        hk_task_axis *axis = &axes[a - 1];
        bool single = axis->method == HK_BY_F32;
        const hk_slots *slots = single ? &axis->f32.slots : &axis->f64.slots;
        size_t edges = slots->n_edges * (single ? sizeof(float) : sizeof(double));
        size_t size = roundup(edges + slots->n_slots * sizeof *slots->table, 16);
        if (size <= LARGEST_TABLES && at + size <= end) {
            axis->tables_at = (int32_t)at;
            axis->quick_table = hk_is_crowded(slots) ? -1 : (int32_t)(at + edges);
            at += size;
        }
    }
    return at;
}

/* These two use as much of `room` as is worthwhile, and return the bytes that they use. */
static size_t size_cache(hk_task *task, size_t room, size_t most_slots) {
    /* A sixth is left free. It serves as L1, which holds the loads in flight. */
    task->n_slots = (uint32_t)MIN(room * 5 / 6 / HK_CACHE_SLOT_SIZE, most_slots);
    return (size_t)HK_CACHE_SLOT_SIZE * task->n_slots;
}

static size_t size_copies(hk_task *task, hk_kernel kernel, size_t room, size_t most_slots) {
    size_t cells = task->local_cells;
    size_t slot = hk_slot_size(kernel.sink, kernel.w_size), spare = cells * sizeof(hk_cell);
    task->spare = kernel.sink == HK_TO_LIMBS && SPARE_COPIES * cells * slot + spare <= room &&
                  2UL * task->local_cells <= most_slots;
    spare = task->spare ? spare : 0;
    size_t fitting = (room - spare) / slot & ~1UL;
    while (task->copies < (kernel.sink == HK_TO_PROFILE ? LOCKED_COPIES : LANE_COPIES) &&
           2 * cells * task->copies <= fitting &&
           2UL * task->local_cells * task->copies <= most_slots)
        task->copies *= 2;
    task->n_slots = (uint32_t)roundup(cells * task->copies, 2); /* even, to align what follows */
    return task->n_slots * slot + spare;
}

static size_t least_size(const hk_task *task, hk_kernel kernel) {
    switch (kernel.sink) {
    case HK_TO_GLOBAL:
        return LEAST_CACHE;
    case HK_TO_PARTS:
        return HK_SORTING_SIZE + HK_BLOCK_TILE * (2UL + kernel.w_size);
    case HK_TO_SET:
        return sizeof(int64_t) << HK_SEEN_BITS;
    default:
        break;
    }
    size_t slots = roundup((size_t)task->local_cells, 2);
    size_t size = slots * hk_slot_size(kernel.sink, kernel.w_size);
    size += hk_extra_size(kernel.sink, kernel.w_size);
    return kernel.sink == HK_TO_LIMBS ? MAX(size, HK_SAMPLING_SIZE) : size;
}

size_t hk_lay_out(const hk_card *card, hk_kernel kernel, hk_task *task) {
    size_t least = least_size(task, kernel), at = 0;
    if (kernel.loop != HK_BY_PART && task->offsets.data)
        at = HK_EVENTS_SIZE;
    if (kernel.loop != HK_BY_PART && kernel.sink != HK_TO_SET)
        at = hk_place_tables(task, at, card->shared_size - least);
    task->bins_at = (uint32_t)at;
    size_t room = card->shared_size - at, extra = hk_extra_size(kernel.sink, kernel.w_size);
    size_t most_slots = MAX(task->n / card->multiprocessors, HK_BLOCK_TILE) / ADDS_PER_SLOT;
    if (kernel.sink == HK_TO_GLOBAL)
        return at + size_cache(task, room, most_slots);
    /* Lanes count a part's entries in different copies of its counter. */
    while (kernel.sink == HK_TO_PARTS && task->copies < LANE_COPIES &&
           2 * task->copies * task->n_parts <= HK_MOST_PARTS)
        task->copies *= 2;
    if (kernel.sink > HK_TO_GLOBAL || !task->local_cells)
        return at + least;
    size_t size = extra + size_copies(task, kernel, room - extra, most_slots);
    return at + MAX(size, least);
}
