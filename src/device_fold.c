/* Adds the sums that GPUs hold to a histogram's storage. */
#include <sys/param.h>

#include "src/device.h"
#include "src/storage/exact.h"

typedef struct fold fold;
/* Takes n of the device's cells, which belong to the storage's from number `to` on. */
typedef void run_taker(fold *f, size_t to, const void *cells, size_t n);

struct fold {
    hist_t *h;
    const hk_gpu_sums *sums;
    run_taker *take;
    hk_exact_range range;
};

static void cover_digits(fold *f, size_t to, const void *cells, size_t n) {
    (void)to;
    hk_exact_layout digits = f->sums->digits;
    for (const int64_t *words = cells; n--; words += hk_exact_words(digits))
        for (int sum = 0; sum < 2; sum++)
            hk_cover_digits(&f->range, sum, digits.first[sum], words + hk_exact_offset(digits, sum),
                            digits.n[sum]);
}

static void add_digits(fold *f, size_t to, const void *cells, size_t n) {
    const hk_storage *s = f->h->storage;
    hk_exact_layout digits = f->sums->digits;
    for (const int64_t *words = cells; n--; words += hk_exact_words(digits), to++) {
        uint32_t *cell = (uint32_t *)(hk_cell_after(s, hk_block_cells(s, 0), to));
        *cell |= (uint32_t)*words;
        for (int sum = 0; sum < 2; sum++)
            hk_add_digits(cell, hk_kind_of(s)->layout, sum, digits.first[sum],
                          words + hk_exact_offset(digits, sum), digits.n[sum]);
    }
}

static void add_cells(fold *f, size_t to, const void *cells, size_t n) {
    const hk_storage *s = f->h->storage;
    hk_add_cells(s, hk_cell_after(s, hk_block_cells(s, 0), to), 1, cells, n);
}

/* A slot has every flow bin. Finds where its cell `at` is in a block, or SIZE_MAX if it is a flow
 * bin that its axis lacks, and returns how many cells from there on follow suit. */
static size_t find_run(const fold *f, size_t at, size_t *to) {
    const hist_t *h = f->h;
    size_t length = 0;
    *to = at;
    if (f->sums->block_cells == hk_cells_per_block(h->storage) && !(h->flags & HIST_CLAMP))
        return hk_cells_per_block(h->storage) - at;
    *to = 0;
    for (size_t a = h->ndim; a-- > 0;) {
        if (hk_has_categories(h->axes[a]))
            continue;
        size_t padded = h->axes[a]->nbins + 2,
               extent = padded - h->axis_tables[a].no_underflow - h->axis_tables[a].no_overflow;
        size_t index = at % padded - h->axis_tables[a].no_underflow;
        at /= padded;
        if (!length)
            length = index < extent ? extent - index : 1;
        *to = index < extent && *to != SIZE_MAX ? *to + index * hk_stride(h->storage, a) : SIZE_MAX;
    }
    return length;
}

static void take_cells(const void *cells, size_t first, size_t n, void *argument) {
    fold *f = argument;
    const hk_gpu_sums *sums = f->sums;
    size_t size = hk_gpu_cell_size(sums->cell_type, sums->digits);
    for (size_t done = 0, length, to; done < n; done += length) {
        size_t block = sums->blocks[(first + done) / sums->block_cells];
        length = find_run(f, (first + done) % sums->block_cells, &to);
        length = MIN(length, n - done);
        if (to != SIZE_MAX)
            f->take(f, block * hk_cells_per_block(f->h->storage) + to,
                    (const char *)cells + done * size, length);
    }
}

/* Only a failure half way loses anything: sums that cannot be given room stay on the device. */
static hist_status fold_entered(hist_t *h, const hk_gpu_scope *scope, hk_gpu_sums *sums) {
    bool exact = sums->cell_type == HK_EXACT_CELL;
    fold f = {h, sums, .take = cover_digits};
    if (exact) {
        HK_TRY(hk_from_gpu(hk_sums_read(scope, sums, take_cells, &f)));
        HK_TRY(hk_widen(h->storage, &f.range));
    }
    f.take = exact ? add_digits : add_cells;
    hk_tally tally = {0};
    hk_gpu_error error = hk_sums_read(scope, sums, take_cells, &f);
    if (!error)
        error = hk_sums_empty(scope, sums, &tally);
    h->nentries += tally.nentries;
    h->nfills += tally.nfills;
    h->lost = error != 0;
    return hk_from_gpu(error);
}

static hist_status fold_one(hist_t *h, hk_gpu_sums *sums) {
    hk_gpu_scope scope;
    HK_TRY(hk_from_gpu(hk_gpu_enter(&scope, sums->device, NULL)));
    hist_status status = fold_entered(h, &scope, sums);
    hk_gpu_leave(&scope);
    return status;
}

hist_status hk_fold_gpus(hist_t *h) {
    HK_TRY(hk_check_whole(h));
    for (hk_gpu_sums *sums = h->gpus; sums; sums = sums->next) {
        hist_status status = sums->filled ? fold_one(h, sums) : HIST_OK;
        if (status)
            return hk_fail(status, "cannot fetch the entries filled on GPU %d: %s", sums->device,
                           hist_last_error());
    }
    return HIST_OK;
}
