#include "src/storage/algebra.h"

#include "src/storage/exact.h"

hk_members hk_stored_members(const hist_t *h) {
    return hk_is_profile(h) ? (hk_members){HK_WEIGHTS, 5} : (hk_members){HK_COUNTS, 2};
}

double hk_number_in(const hist_t *h, const void *cell, hk_member member) {
    double number = 0;
    if (cell)
        hk_read_cells(h->storage, cell, 1, member, &number, 1);
    return number;
}

hk_cell hk_weights_in(const hk_run *run, size_t i) {
    const void *cell = run->cells ? hk_cell_after(run->h->storage, run->cells, i) : NULL;
    hk_member sums = hk_stored_members(run->h).first;
    return (hk_cell){hk_number_in(run->h, cell, sums), hk_number_in(run->h, cell, sums + 1)};
}

/* One sum of an exact cell. The two histograms may keep different windows of digits. */
typedef struct digits {
    int first, n;
    int64_t values[HK_ALL_DIGITS];
} digits;

static void read_digits(const hist_t *h, const void *cell, int sum, digits *d) {
    hk_exact_layout layout = hk_kind_of(h->storage)->layout;
    d->first = layout.first[sum];
    d->n = cell ? layout.n[sum] : 0;
    if (d->n)
        hk_signed_digits(cell, layout, sum, d->values);
}

static bool has_digits_of(const digits *d, const digits *other) {
    for (int i = 0; i < other->n; i++) {
        int at = other->first + i - d->first;
        if (other->values[i] != (at >= 0 && at < d->n ? d->values[at] : 0))
            return false;
    }
    return true;
}

bool hk_differ_unrounded(const hist_t *a, const void *in_a, const hist_t *b, const void *in_b,
                         hk_member member) {
    if (!hk_is_exact(a) || !hk_is_exact(b))
        return false;
    digits of_a, of_b;
    read_digits(a, in_a, (int)member, &of_a);
    read_digits(b, in_b, (int)member, &of_b);
    return !has_digits_of(&of_a, &of_b) || !has_digits_of(&of_b, &of_a);
}

void hk_combine_cells(const hist_t *into, void *to, size_t step, const hist_t *from,
                      const void *cells, size_t n, bool subtract) {
    const hk_storage *s = into->storage;
    if (hk_is_exact(into)) { /* whose cells may differ in width from the other's */
        for (size_t i = 0; i < n; i++)
            hk_add_exact_cells(hk_kind_of(s), hk_cell_after(s, to, i * step),
                               hk_kind_of(from->storage), hk_cell_after(from->storage, cells, i), 1,
                               subtract);
    } else if (subtract) {
        for (const hk_cell *cell = cells; n--; cell++, to = (hk_cell *)to + step)
            hk_add(to, (hk_cell){-cell->count, cell->sumw2});
    } else {
        hk_add_cells(s, to, step, cells, n);
    }
}

/* A copy or a slice inherits its parent's bound on the sums, however little it holds. Adding such a
 * part back would double the bound each time. So if the bound would pass a power of two, the part's
 * real range is measured instead. */
hist_status hk_widen_for(hist_t *into, const hist_t *from) {
    if (!hk_is_exact(into))
        return HIST_OK;
    const long double *ours = hk_kind_of(into->storage)->range.bound;
    hk_exact_range range = hk_kind_of(from->storage)->range;
    if (ilogbl(ours[0] + range.bound[0]) > ilogbl(ours[0]) ||
        ilogbl(ours[1] + range.bound[1]) > ilogbl(ours[1]))
        range = hk_range_in_use(from->storage);
    return hk_widen(into->storage, &range);
}

hist_status hk_widen_for_repeats(hist_t *h, size_t n) {
    hk_exact_range more = hk_kind_of(h->storage)->range;
    for (int sum = 0; sum < 2; sum++)
        more.bound[sum] *= n;
    return hk_is_exact(h) ? hk_widen(h->storage, &more) : HIST_OK;
}

hist_status hk_widen_for_numbers(hist_t *h, const double *numbers, size_t n) {
    if (!hk_is_exact(h))
        return HIST_OK;
    hk_exact_range range = {0};
    for (int sum = 0; sum < 2; sum++)
        hk_cover_numbers(&range, sum, numbers + sum, n, 2);
    return hk_widen(h->storage, &range);
}

void hk_clear_flow(hist_t *h, size_t axis, bool underflow, bool overflow) {
    const bool wanted[] = {underflow && hk_underflow(h->axes[axis]),
                           overflow && hk_overflow(h->axes[axis])};
    for (int end = 0; end < 2; end++) {
        hk_box box = hk_box_at(h, axis, end ? hk_axis_extent(h->axes[axis]) - 1 : 0);
        for (hk_run run = hk_runs(h, &box); wanted[end] && hk_next_run(&run);)
            hk_clear_cells(h->storage, run.cells, run.n);
    }
}

hist_status hk_change_cells(hist_t *h, const hk_box *box, hk_cell_change *change,
                            const void *argument) {
    if (!hk_is_exact(h)) {
        for (hk_run run = hk_runs(h, box); hk_next_run(&run);)
            change(&run, run.cells, argument);
        return HIST_OK;
    }
    /* A plain histogram on the same axes stands in, since other threads read h's flags without the
     * lock. */
    hist_t rounded = {.ndim = h->ndim, .flags = h->flags & ~(unsigned)HIST_EXACT};
    memcpy(rounded.axes, h->axes, sizeof rounded.axes);
    HK_TRY(hk_convert_cells(&rounded, h->storage, false));
    hk_change_cells(&rounded, box, change, argument);
    hist_status status = hk_convert_cells(h, rounded.storage, true);
    hk_free_storage(rounded.storage);
    return status;
}
