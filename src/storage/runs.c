#include "src/storage/runs.h"

hk_box hk_box_of(const hist_t *h, unsigned flags) {
    hk_box box = {0};
    for (size_t a = 0; a < h->ndim; a++) {
        const hist_axis_t *axis = h->axes[a];
        box.first[a] = flags & HIST_FLOW ? 0 : hk_underflow(axis);
        box.stop[a] = flags & HIST_FLOW ? hk_axis_extent(axis) : box.first[a] + axis->nbins;
    }
    return box;
}

hk_box hk_box_at(const hist_t *h, size_t axis, size_t index) {
    hk_box box = hk_box_of(h, HIST_FLOW);
    box.first[axis] = index;
    box.stop[axis] = index + 1;
    return box;
}

hist_status hk_box_in(const hist_t *h, const hist_range *ranges, hk_box *box) {
    *box = hk_box_of(h, 0);
    for (size_t a = 0; ranges && a < h->ndim; a++) {
        hist_range range = ranges[a];
        ptrdiff_t start = -(ptrdiff_t)hk_underflow(h->axes[a]);
        ptrdiff_t end = (ptrdiff_t)(h->axes[a]->nbins + hk_overflow(h->axes[a]));
        if (range.start < start || range.start > range.stop || range.stop > end)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s has the bins from %td up to %td, not %td up to %td",
                           hk_axis_tag(h->axes[a], a).text, start, end, range.start, range.stop);
        box->first[a] = (size_t)(range.start - start);
        box->stop[a] = (size_t)(range.stop - start);
    }
    return HIST_OK;
}

size_t hk_box_size(const hist_t *h, const hk_box *box) {
    size_t size = 1;
    for (size_t a = 0; a < h->ndim; a++)
        size *= box->stop[a] - box->first[a];
    return size;
}

hk_run hk_runs(const hist_t *h, const hk_box *box) {
    const hk_storage *s = h->storage;
    hk_run run = {.n = 1, .h = h, .box = *box, .done = hk_box_size(h, box) == 0};
    size_t keys = 1;
    for (size_t a = 0; a < h->ndim; a++) {
        size_t length = box->stop[a] - box->first[a];
        run.index[a] = box->first[a];
        keys *= hk_stride(s, a) ? 1 : length;
        if (hk_stride(s, a)) {
            run.axis = a;
            run.n = length;
        }
    }
    /* Where the box has few keys, looking each up is cheaper than a pass over all blocks. */
    run.by_key = keys == 1 || keys <= hk_count_blocks(s) / 2;
    return run;
}

hk_run hk_all_runs(const hist_t *h, const hk_box *box) {
    hk_run run = hk_runs(h, box);
    run.by_key = run.with_missing = true;
    return run;
}

/* Advances like an odometer, over the category axes or over the axes with edges other than the
 * run's own. Returns false when it wraps around. */
static bool step(hk_run *run, bool categories) {
    for (size_t a = categories ? run->h->ndim : run->axis; a-- > 0;) {
        if (categories == (hk_stride(run->h->storage, a) != 0))
            continue;
        if (++run->index[a] < run->box.stop[a])
            return true;
        run->index[a] = run->box.first[a];
    }
    return false;
}

static bool next_block_by_key(hk_run *run) {
    const hk_storage *s = run->h->storage;
    for (bool more = !run->started || step(run, true); more; more = step(run, true)) {
        hk_key key = hk_key_at(s, run->index);
        ptrdiff_t block = hk_find_block(s, &key);
        run->block = block < 0 ? NULL : hk_block_cells(s, (size_t)block);
        if (run->block || run->with_missing)
            return true;
    }
    return false;
}

static bool next_sorted_block(hk_run *run) {
    const hk_storage *s = run->h->storage;
    for (const uint32_t *order = hk_sorted_blocks(s); run->next_sorted < hk_count_blocks(s);) {
        size_t block = order[run->next_sorted++];
        bool inside = true;
        for (size_t k = 0; k < hk_key_length(s); k++) {
            size_t a = hk_key_axis(s, k), bin = run->index[a] = hk_block_key(s, block)[k];
            inside &= bin >= run->box.first[a] && bin < run->box.stop[a];
        }
        run->block = hk_block_cells(s, block);
        if (inside)
            return true;
    }
    return false;
}

bool hk_next_run(hk_run *run) {
    if (run->done)
        return false;
    run->starts_block = !run->started || !step(run, false);
    if (run->starts_block)
        run->done = !(run->by_key ? next_block_by_key(run) : next_sorted_block(run));
    run->started = true;
    const hk_storage *s = run->h->storage;
    size_t at = 0;
    for (size_t a = 0; a <= run->axis; a++)
        at += run->index[a] * hk_stride(s, a);
    run->cells = run->block ? hk_cell_after(s, run->block, at) : NULL;
    return !run->done;
}

bool hk_run_in_flow(const hk_run *run) {
    for (size_t a = 0; a < run->h->ndim; a++)
        if (a != run->axis && hk_is_flow(run->h->axes[a], run->index[a]))
            return true;
    return false;
}
