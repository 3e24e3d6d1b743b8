/* Gives the blocks that a GPU fill reaches their slots, and exact cells their digits. */
#include "src/storage/device.h"

#include <float.h>

#include "src/storage/fields.h"

enum {
    /* An exact cell for any weights takes 1 KB. Up to this many, that is cheaper than a pass over
     * the weights to find their range. */
    FEW_EXACT_CELLS = 1 << 15,
    /* Above a term's own digits, for a block's totals and carries. */
    SPARE_DIGITS = 2
};

static const hk_weight_range ANY_WEIGHTS = {DBL_TRUE_MIN, DBL_MAX};

hist_status hk_from_gpu(hk_gpu_error error) {
    if (!error)
        return HIST_OK;
    hist_status status = hk_gpu_status(error);
    const char *kind = status == HIST_ERROR_NO_GPU ? "no usable GPU" : "GPU failure";
    return hk_fail(status, "%s: %s", kind, hk_gpu_message(error));
}

hist_status hk_check_reach(size_t n_blocks, size_t block_cells) {
    if (block_cells && n_blocks > HK_MOST_REACHED / block_cells)
        return hk_fail(HIST_ERROR_VALUE,
                       "the fill spans %s bins, past the limit of 2^31 for one "
                       "fill: fill fewer categories at a time",
                       hk_digits((double)n_blocks * (double)block_cells).text);
    return HIST_OK;
}

/* ---- The digits of exact cells ---- */

bool hk_has_few_cells(const hk_device_cells *d) {
    return d->owner->n_blocks * d->slot_cells <= FEW_EXACT_CELLS;
}

static void cover_terms(hk_exact_layout *digits, int sum, double least, double most) {
    int first = hk_split(fmin(least, DBL_MAX)).first;
    int stop = hk_split(fmin(most, DBL_MAX)).first + HK_TERM_DIGITS + SPARE_DIGITS;
    if (digits->n[sum]) {
        first = MIN(first, digits->first[sum]);
        stop = MAX(stop, digits->first[sum] + digits->n[sum]);
    }
    digits->first[sum] = (uint8_t)first;
    digits->n[sum] = (uint8_t)(stop - first);
}

static hk_exact_layout covering(hk_exact_layout digits, hk_weight_range weights) {
    if (weights.most > 0) {
        cover_terms(&digits, 0, weights.least, weights.most);
        cover_terms(&digits, 1, weights.least * weights.least, weights.most * weights.most);
    }
    return digits;
}

void hk_plan_digits(hk_device_cells *d, const hk_weight_range *weights) {
    d->planned_digits = covering(d->planned_digits, weights ? *weights : ANY_WEIGHTS);
}

/* Whether the cells were given room for any weight, but have since become too many for that. */
static bool is_too_wide(const hk_device_cells *d) {
    return d->digits.n[0] && !hk_has_few_cells(d) &&
           d->digits.n[0] == covering((hk_exact_layout){0}, ANY_WEIGHTS).n[0];
}

/* ---- Planning ---- */

bool hk_is_cluttered(const hk_storage *s) {
    for (const hk_device_cells *d = s->devices; d; d = d->next)
        if (is_too_wide(d) || d->n_slots > 2 * s->n_blocks ||
            d->n_slots * d->slot_cells > HK_MOST_REACHED / 2)
            return true;
    return false;
}

static void describe_slots(hk_device_cells *d, const hk_tables *tables, size_t ndim) {
    d->slot_cells = 1;
    for (size_t a = 0; a < ndim; a++) {
        if (!d->owner->stride[a])
            continue;
        uint32_t extent = tables[a].nbins + 2,
                 lacking = tables[a].no_underflow + tables[a].no_overflow;
        d->axes[d->n_axes] = (uint8_t)a;
        d->kept[d->n_axes++] =
            (hk_window){extent, tables[a].no_underflow, extent - lacking, d->owner->stride[a]};
        d->drops |= lacking > 0;
        d->slot_cells *= extent;
    }
}

hist_status hk_start_plan(hk_storage *s, const hk_gpu_scope *scope, const hk_tables *tables,
                          size_t ndim, hk_device_cells **cells) {
    hk_device_cells **link = &s->devices;
    while (*link && (*link)->device != scope->device)
        link = &(*link)->next;
    hk_device_cells *d = *link ? *link : hk_alloc(1, sizeof *d);
    if (!d)
        return HIST_ERROR_MEMORY;
    if (*link) {
        *link = d->next;
    } else {
        d->owner = s;
        d->device = scope->device;
        describe_slots(d, tables, ndim);
    }
    d->next = s->devices;
    *cells = s->devices = d;
    d->n_planned = d->n_slots;
    d->planned_digits = is_too_wide(d) ? (hk_exact_layout){0} : d->digits;
    return HIST_OK;
}

size_t hk_cells_per_slot(const hk_device_cells *d) {
    return d->slot_cells;
}

static hist_status make_room(uint32_t **array, size_t *size, size_t wanted) {
    if (wanted <= *size)
        return HIST_OK;
    HK_TRY(hk_resize(array, 2 * wanted, sizeof **array));
    memset(*array + *size, 0, (2 * wanted - *size) * sizeof **array);
    *size = 2 * wanted;
    return HIST_OK;
}

hist_status hk_plan_slots(hk_device_cells *d, const uint32_t *blocks, size_t n, size_t *first) {
    *first = 0;
    if (!n)
        return HIST_OK;
    HK_TRY(make_room(&d->slots, &d->slots_size, d->owner->n_blocks));
    *first = d->slots[*blocks];
    if (*first + n <= d->n_planned && memcmp(d->blocks + *first, blocks, n * sizeof *blocks) == 0)
        return HIST_OK;
    *first = d->n_planned;
    HK_TRY(hk_check_reach(*first + n, d->slot_cells));
    HK_TRY(make_room(&d->blocks, &d->blocks_size, *first + n));
    for (size_t j = 0; j < n; j++) {
        d->blocks[*first + j] = blocks[j];
        d->slots[blocks[j]] = (uint32_t)(*first + j);
    }
    d->n_planned += n;
    return HIST_OK;
}

/* ---- Memory ---- */

static bool needs_digits(const hk_device_cells *d) {
    return memcmp(&d->digits, &d->planned_digits, sizeof d->digits) != 0;
}

/* Copies `bytes` of each cell in use, from offset `from` in the old cell to `to` in the new one. */
static hist_status copy_part(const hk_device_cells *d, const hk_gpu_scope *scope, char *memory,
                             size_t to, size_t from, size_t bytes) {
    return hk_from_gpu(
        hk_gpu_copy_rows(scope, memory + HK_CELLS_AT + to,
                         hk_device_cell_bytes(d, d->planned_digits), d->memory + HK_CELLS_AT + from,
                         hk_device_cell_bytes(d, d->digits), bytes, d->n_slots * d->slot_cells));
}

static hist_status move_slots(hk_device_cells *d, const hk_gpu_scope *scope, char *memory,
                              size_t bytes) {
    const hk_gpu_scope aside = hk_gpu_aside(scope);
    const hk_exact_layout old = d->digits, wide = d->planned_digits;
    const size_t word = sizeof(int64_t);
    HK_TRY(hk_from_gpu(hk_gpu_await(&d->mark)));
    HK_TRY(hk_from_gpu(hk_gpu_clear(&aside, memory, bytes)));
    HK_TRY(hk_from_gpu(
        hk_gpu_copy_rows(&aside, memory, HK_CELLS_AT, d->memory, HK_CELLS_AT, HK_CELLS_AT, 1)));
    if (!d->n_slots)
        return HIST_OK;
    if (!needs_digits(d))
        return copy_part(d, &aside, memory, 0, 0, hk_device_cell_bytes(d, old));
    HK_TRY(copy_part(d, &aside, memory, 0, 0, word));
    for (int sum = 0; sum < 2; sum++) {
        size_t to = hk_exact_offset(wide, sum) + old.first[sum] - wide.first[sum];
        if (old.n[sum])
            HK_TRY(copy_part(d, &aside, memory, to * word, hk_exact_offset(old, sum) * word,
                             old.n[sum] * word));
    }
    return HIST_OK;
}

static hist_status grow(hk_device_cells *d, const hk_gpu_scope *scope) {
    size_t capacity = d->n_planned <= d->capacity
                          ? d->capacity
                          : MAX(d->n_planned, d->capacity + d->capacity / 2);
    void *memory;
    if (hk_gpu_alloc(&memory, hk_device_bytes(d, capacity, d->planned_digits))) {
        capacity = d->n_planned;
        hk_gpu_release_scratch(scope);
        HK_TRY(hk_from_gpu(hk_gpu_alloc(&memory, hk_device_bytes(d, capacity, d->planned_digits))));
    }
    size_t bytes = hk_device_bytes(d, capacity, d->planned_digits);
    hist_status status = d->filled ? move_slots(d, scope, memory, bytes) : HIST_OK;
    hk_gpu_free(status ? memory : d->memory);
    HK_TRY(status);
    d->memory = memory;
    d->capacity = capacity;
    d->digits = d->planned_digits;
    d->stale_bytes = d->filled ? 0 : bytes;
    return HIST_OK;
}

hist_status hk_reserve_slots(hk_device_cells *d, const hk_gpu_scope *scope, hk_copies *clears) {
    if (!d->memory || d->n_planned > d->capacity || needs_digits(d))
        HK_TRY(grow(d, scope));
    HK_TRY(hk_from_gpu(hk_gpu_follow(scope, &d->mark)));
    if (!d->stale_bytes)
        return HIST_OK;
    return hk_from_gpu(hk_gpu_gather(scope, clears, (hk_copy){d->memory, NULL, d->stale_bytes}));
}

void hk_bind_slots(const hk_device_cells *d, size_t first, hk_job *job) {
    job->tally = (hk_tally *)d->memory;
    job->cells = (hk_cell *)(d->memory + hk_device_bytes(d, first, d->digits));
    job->exact = d->digits;
}

hist_status hk_end_plan(hk_device_cells *d, const hk_gpu_scope *scope) {
    d->n_slots = d->n_planned;
    d->stale_bytes = 0;
    d->filled = true;
    d->mark.pending = false; /* the fill came after it */
    return scope ? hk_from_gpu(hk_gpu_set_mark(scope, &d->mark)) : HIST_OK;
}

int hk_latest_device(const hk_storage *s) {
    return s->devices ? s->devices->device : -1;
}

bool hk_is_busy(const hk_storage *s) {
    bool busy = false;
    for (const hk_device_cells *d = s->devices; d; d = d->next)
        busy |= hk_gpu_is_pending(&d->mark);
    return busy;
}
