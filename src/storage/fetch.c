/* Adds the cells that GPUs hold to those on the host. */
#include "src/storage/device.h"
#include "src/storage/exact.h"
#include "src/storage/fields.h"

typedef struct fetch fetch;
/* Receives n cells from the GPU, which belong to the host cells from `to` on. */
typedef void run_taker(fetch *f, void *to, const void *cells, size_t n);

struct fetch {
    const hk_device_cells *d;
    run_taker *take;
    hk_exact_range range;
    bool added;
};

static void cover_digits(fetch *f, void *to, const void *cells, size_t n) {
    (void)to;
    hk_exact_layout digits = f->d->digits;
    for (const int64_t *words = cells; n--; words += hk_exact_words(digits))
        for (int sum = 0; sum < 2; sum++)
            hk_cover_digits(&f->range, sum, digits.first[sum], words + hk_exact_offset(digits, sum),
                            digits.n[sum]);
}

static void add_digits(fetch *f, void *to, const void *cells, size_t n) {
    hk_exact_layout digits = f->d->digits, layout = f->d->owner->kind.layout;
    const int64_t *words = cells;
    f->added = true;
    for (uint32_t *cell = to; n--;
         words += hk_exact_words(digits), cell += hk_exact_words(layout)) {
        *cell |= (uint32_t)*words;
        for (int sum = 0; sum < 2; sum++)
            hk_add_digits(cell, layout, sum, digits.first[sum],
                          words + hk_exact_offset(digits, sum), digits.n[sum]);
    }
}

static void add_cells(fetch *f, void *to, const void *cells, size_t n) {
    f->added = true;
    hk_add_cells(f->d->owner, to, 1, cells, n);
}

/* Sets *to to the place in the host's block of a slot's cell `at`, or to SIZE_MAX if the block
 * lacks that flow bin. Returns how many cells from there on are adjacent in both. */
static size_t find_run(const hk_device_cells *d, size_t at, size_t *to) {
    size_t length = 0;
    *to = d->drops ? 0 : at;
    if (!d->drops)
        return d->slot_cells - at;
    for (const hk_window *axis = d->kept + d->n_axes; axis-- > d->kept; at /= axis->extent) {
        size_t index = at % axis->extent - axis->first;
        if (!length)
            length = index < axis->n ? axis->n - index : 1;
        *to = index < axis->n && *to != SIZE_MAX ? *to + index * axis->stride : SIZE_MAX;
    }
    return length;
}

static void take_cells(const void *cells, size_t first, size_t n, void *argument) {
    fetch *f = argument;
    const hk_device_cells *d = f->d;
    size_t size = hk_device_cell_bytes(d, d->digits);
    for (size_t done = 0, length, to; done < n; done += length) {
        void *block = hk_block_cells(d->owner, d->blocks[(first + done) / d->slot_cells]);
        length = find_run(d, (first + done) % d->slot_cells, &to);
        length = MIN(length, n - done);
        if (to != SIZE_MAX)
            f->take(f, hk_cell_after(d->owner, block, to), (const char *)cells + done * size,
                    length);
    }
}

/* Reads only the entry counts if f is NULL. */
static hist_status read_device(hk_device_cells *d, fetch *f, hk_tally *tally) {
    hk_gpu_scope scope;
    hk_gpu_error error = hk_gpu_enter(&scope, d->device, NULL);
    if (!error) {
        const hk_gpu_scope aside = hk_gpu_aside(&scope);
        error = hk_gpu_await(&d->mark);
        if (!error)
            error = hk_gpu_read(&aside, d->memory, tally, f ? d->n_slots * d->slot_cells : 0,
                                hk_device_cell_bytes(d, d->digits), take_cells, f);
        hk_gpu_leave(&scope);
    }
    hist_status status = hk_from_gpu(error);
    return status ? hk_fail(status, "cannot fetch the entries filled on GPU %d: %s", d->device,
                            hist_last_error())
                  : HIST_OK;
}

/* Sums are lost only if the read fails after some were added. Any other failure leaves them on the
 * GPU. */
static hist_status fetch_one(hk_storage *s, hk_device_cells *d, hk_tally *tally, bool *lost) {
    bool exact = s->kind.methods == HK_EXACT.methods;
    fetch f = {d, .take = cover_digits};
    hk_tally more = {0};
    if (exact) {
        HK_TRY(read_device(d, &f, &more));
        HK_TRY(hk_widen(s, &f.range));
    }
    f.take = exact ? add_digits : add_cells;
    hist_status status = read_device(d, &f, &more);
    *lost |= status && f.added;
    HK_TRY(status);
    hk_add_tally(tally, more);
    hk_forget_device_cells(d);
    return HIST_OK;
}

hist_status hk_fetch_cells(hk_storage *s, hk_tally *tally, bool *lost) {
    for (hk_device_cells *d = s->devices; d; d = d->next)
        if (d->filled)
            HK_TRY(fetch_one(s, d, tally, lost));
    return HIST_OK;
}

hist_status hk_peek_tally(hk_storage *s, hk_tally *tally) {
    for (hk_device_cells *d = s->devices; d; d = d->next) {
        hk_tally more = {0};
        /* Callers rely on this call to wait, even for fills that were queued before a reset. */
        hk_gpu_await(&d->mark);
        if (d->filled)
            HK_TRY(read_device(d, NULL, &more));
        hk_add_tally(tally, more);
    }
    return HIST_OK;
}
