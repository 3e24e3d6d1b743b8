/* Bin-by-bin arithmetic and comparison, with categories matched by value. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/operations/match.h"

/* Sets *longer to `axis` plus the categories that only `other` has, if there are any. */
static hist_status unite(const hist_axis_t *axis, const hist_axis_t *other, hist_axis_t **longer) {
    hk_category *missing = hk_alloc(other->nbins, sizeof *missing);
    if (!missing)
        return HIST_ERROR_MEMORY;
    size_t n = 0;
    for (size_t i = 0; i < other->nbins; i++)
        if (hk_category_find(axis, hk_category_at(other, i)) < 0)
            missing[n++] = hk_category_at(other, i);
    *longer = n ? hk_category_append(axis, missing, n) : NULL;
    free(missing);
    return n && !*longer ? hist_last_status() : HIST_OK;
}

static hist_status gain_categories(hist_t *into, const hist_t *from) {
    hist_axis_t *longer[HIST_MAX_AXES] = {0};
    hist_status status = HIST_OK;
    for (size_t a = 0; !status && a < into->ndim; a++)
        if (into->axes[a]->kind != HIST_AXIS_EDGES)
            status = unite(into->axes[a], from->axes[a], &longer[a]);
    if (!status)
        status = hk_grow(into, longer, NULL);
    hk_free_axes(longer, into->ndim);
    return status;
}

/* Walks the cells of `own`, and yields for each the matching cell of `other`. Categories are looked
 * up only when their index changes. */
typedef struct pairing {
    const hist_t *own, *other;
    size_t index[HIST_MAX_AXES]; /* of the cell that comes next */
    size_t looked_up[HIST_MAX_AXES];
    ptrdiff_t found[HIST_MAX_AXES];
} pairing;

static pairing pair(const hist_t *own, const hist_t *other) {
    pairing walk = {.own = own, .other = other};
    for (size_t a = 0; a < own->ndim; a++)
        walk.looked_up[a] = SIZE_MAX;
    return walk;
}

/* An empty cell stands for a category that `other` lacks. */
static hk_cell next_partner(pairing *walk) {
    size_t at = 0;
    bool present = true;
    for (size_t a = 0; a < walk->own->ndim; a++) {
        const hist_axis_t *own = walk->own->axes[a], *other = walk->other->axes[a];
        size_t i = walk->index[a];
        if (walk->looked_up[a] != i) {
            walk->looked_up[a] = i;
            walk->found[a] = own->kind == HIST_AXIS_EDGES
                                 ? (ptrdiff_t)i
                                 : hk_category_find(other, hk_category_at(own, i));
        }
        present &= walk->found[a] >= 0;
        at = at * hk_axis_extent(other) + (size_t)walk->found[a];
    }
    hk_next_index(walk->own, walk->index);
    return present ? walk->other->cells[at] : (hk_cell){0, 0};
}

typedef enum operation { ADD, SUBTRACT, DIVIDE } operation;

static hk_cell ratio(hk_cell a, hk_cell b, bool visible) {
    if (!visible && a.count == 0 && b.count == 0)
        return (hk_cell){0, 0};
    double count = a.count / b.count, square = b.count * b.count;
    return (hk_cell){count, a.sumw2 / square + b.sumw2 / square * count * count};
}

static void apply(hist_t *into, const hist_t *from, operation op) {
    pairing walk = pair(into, from);
    for (hk_cell *a = into->cells; a < into->cells + into->n_cells; a++) {
        bool visible = op == DIVIDE && hk_is_visible(into, walk.index);
        hk_cell b = next_partner(&walk);
        if (op == DIVIDE)
            *a = ratio(*a, b, visible);
        else
            *a = (hk_cell){a->count + (op == ADD ? b.count : -b.count), a->sumw2 + b.sumw2};
    }
    if (op != DIVIDE) {
        into->nentries += from->nentries;
        into->nfills += from->nfills;
    }
}

hist_status hk_check_merge(const hist_t *into, const hist_t *from, double tolerance) {
    HK_TRY(hk_check_same_axes(into, from, tolerance));
    if (into->nfills > UINT64_MAX - from->nfills)
        return hk_fail(HIST_ERROR_VALUE, "the entry counts add up to more than 64 bits hold");
    return HIST_OK;
}

static hist_status combine(hist_t *into, const hist_t *from, operation op, double tolerance) {
    hk_warn(NULL);
    HK_TRY(hk_lock_pair(into, from));
    into->revision++;
    hk_names names = {0};
    hist_status status =
        (op == DIVIDE ? hk_check_same_axes : hk_check_merge)(into, from, tolerance);
    if (!status)
        status = hk_compare_names(into, from, &names);
    if (!status)
        status = gain_categories(into, from);
    if (!status)
        apply(into, from, op);
    hk_keep_names(into, &names, !status);
    hk_unlock_pair(into, from);
    return status;
}

hist_status hk_merge_within(hist_t *into, const hist_t *from, double tolerance) {
    return combine(into, from, ADD, tolerance);
}

hist_status hist_merge(hist_t *into, const hist_t *from) {
    return combine(into, from, ADD, 0);
}

hist_status hist_subtract(hist_t *into, const hist_t *from) {
    return combine(into, from, SUBTRACT, 0);
}

hist_status hist_divide(hist_t *into, const hist_t *by) {
    return combine(into, by, DIVIDE, 0);
}

hist_status hist_scale(hist_t *h, double factor) {
    if (!isfinite(factor))
        return hk_fail(HIST_ERROR_VALUE, "the scale factor must be finite, not %s",
                       hk_digits(factor).text);
    HK_TRY(hk_lock_to_change(h));
    for (hk_cell *cell = h->cells; cell < h->cells + h->n_cells; cell++)
        *cell = (hk_cell){cell->count * factor, cell->sumw2 * factor * factor};
    hk_unlock(h);
    return HIST_OK;
}

hist_status hist_divide_by(hist_t *h, double divisor) {
    if (divisor == 0 || isnan(divisor))
        return hk_fail(HIST_ERROR_VALUE, "a histogram cannot be divided by the number %s",
                       divisor == 0 ? "0" : "NaN");
    HK_TRY(hk_lock_to_change(h));
    for (hk_cell *cell = h->cells; cell < h->cells + h->n_cells; cell++)
        *cell = (hk_cell){cell->count / divisor, cell->sumw2 / divisor / divisor};
    hk_unlock(h);
    return HIST_OK;
}

static bool same(const hist_t *a, const hist_t *b) {
    if (a->ndim != b->ndim || a->flags != b->flags || a->nentries != b->nentries)
        return false;
    for (size_t i = 0; i < a->ndim; i++)
        if (!hk_same_bins(a->axes[i], b->axes[i]))
            return false;
    pairing walk = pair(a, b);
    for (size_t i = 0; i < a->n_cells; i++) {
        hk_cell cell = next_partner(&walk);
        if (cell.count != a->cells[i].count || cell.sumw2 != a->cells[i].sumw2)
            return false;
    }
    return true;
}

hist_status hist_equal(const hist_t *a, const hist_t *b, bool *equal) {
    HK_TRY(hk_given(equal));
    HK_TRY(hk_lock_pair(a, b));
    *equal = same(a, b);
    hk_unlock_pair(a, b);
    return HIST_OK;
}
