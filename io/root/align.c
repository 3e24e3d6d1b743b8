/* Bringing one axis of two histograms to the same bins, so that their arrays can be added. */
#include <math.h>
#include <sys/param.h>

#include "io/root/th1.h"
#include "src/axis/axis.h"

static const double ROUNDING = 1e-10; /* of a bin: edges this close are the same, as in ROOT */
static const double SLACK = 1e-8;     /* of a bin: ranges this close to lining up do */

/* One histogram's view of the axis. The arrays have an item for each index, flow bins included. */
typedef struct side {
    hk_th1 *h;
    hk_taxis *axis;
    size_t nbins;
    bool *filled;
    const char **labels;
    size_t *to; /* where each index moves to */
} side;

/* `ours` is the sum so far, and `theirs` the input that is added to it. */
typedef struct pair {
    side ours, theirs;
    size_t axis;
    double tolerance;
} pair;

static bool same_edge(const hk_taxis *a, const hk_taxis *b, size_t i, double tolerance) {
    double x = hk_taxis_edge(a, i), y = hk_taxis_edge(b, i);
    double width = fabs(hk_taxis_edge(a, i ? i - 1 : 1) - x);
    if (i && i < (size_t)a->nbins)
        width = fmin(width, hk_taxis_edge(a, i + 1) - x);
    return x == y || (isfinite(width) && fabs(x - y) <= tolerance * width);
}

static bool same_edges(const hk_taxis *a, const hk_taxis *b, double tolerance) {
    if (a->nbins != b->nbins)
        return false;
    size_t n = (size_t)a->nbins;
    if (a->lo == b->lo && a->hi == b->hi && a->edges.n == b->edges.n &&
        (!a->edges.n || memcmp(a->edges.at, b->edges.at, a->edges.n * sizeof(double)) == 0))
        return true;
    for (size_t i = 0; i <= n; i++)
        if (!same_edge(a, b, i, tolerance))
            return false;
    return true;
}

static hist_status move_both(pair *p, size_t nbins, double lo, double hi) {
    HK_TRY(hk_th1_move_bins(p->ours.h, p->axis, nbins, p->ours.to));
    p->ours.axis->lo = lo;
    p->ours.axis->hi = hi;
    return hk_th1_move_bins(p->theirs.h, p->axis, nbins, p->theirs.to);
}

/* ---- By range ---- */

static hist_status other_bins(const pair *p, const char *why) {
    const hk_taxis *a = p->ours.axis, *b = p->theirs.axis;
    return hk_fail(HIST_ERROR_MISMATCH,
                   "axis %zu differs: %d bins from %s to %s against %d from %s to %s%s", p->axis,
                   a->nbins, hk_digits(a->lo).text, hk_digits(a->hi).text, b->nbins,
                   hk_digits(b->lo).text, hk_digits(b->hi).text, why);
}

static double width_of(const hk_taxis *axis) {
    return (axis->hi - axis->lo) / axis->nbins;
}

/* Puts each bin into the new one that holds it whole. */
static hist_status place_bins(const pair *p, const side *s, double lo, double width, size_t nbins) {
    double slack = fmax(p->tolerance, SLACK);
    for (size_t i = 1; i <= s->nbins; i++) {
        double start = floor((hk_taxis_edge(s->axis, i - 1) - lo) / width + slack);
        double stop = ceil((hk_taxis_edge(s->axis, i) - lo) / width - slack);
        if (!(start >= 0 && stop == start + 1 && stop <= (double)nbins))
            return other_bins(p, ", which do not line up");
        s->to[i] = (size_t)stop;
    }
    s->to[s->nbins + 1] = nbins + 1;
    return HIST_OK;
}

/* Whether a flow bin has entries on a side where the range grows. */
static bool hides_entries(const side *s, size_t nbins) {
    return (s->filled[0] && s->to[1] > 1) || (s->filled[s->nbins + 1] && s->to[s->nbins] < nbins);
}

/* The widths may differ only if both axes extend themselves, which ROOT does by joining bins. */
static hist_status align_ranges(pair *p) {
    const hk_taxis *a = p->ours.axis, *b = p->theirs.axis;
    if (a->edges.n || b->edges.n)
        return other_bins(p, ", with other edges");
    const hk_taxis *coarse = width_of(b) > width_of(a) ? b : a;
    double width = width_of(coarse), slack = fmax(p->tolerance, SLACK);
    if (!(a->traits & b->traits & HK_CAN_EXTEND) &&
        !(fabs(width_of(a) - width_of(b)) <= slack * width))
        return other_bins(p, "");
    double lo = fmin(a->lo, b->lo), hi = fmax(a->hi, b->hi);
    double below = ceil((coarse->lo - lo) / width - slack);
    double above = ceil((hi - coarse->hi) / width - slack), nbins = below + coarse->nbins + above;
    if (!(nbins >= 1 && nbins < HIST_MAX_BINS))
        return other_bins(p, ", which lie too far apart");
    if (fabs((coarse->lo - lo) / width - below) > slack)
        lo = coarse->lo - below * width;
    if (fabs((hi - coarse->hi) / width - above) > slack)
        hi = coarse->hi + above * width;
    HK_TRY(place_bins(p, &p->ours, lo, width, (size_t)nbins));
    HK_TRY(place_bins(p, &p->theirs, lo, width, (size_t)nbins));
    if (hides_entries(&p->ours, (size_t)nbins) || hides_entries(&p->theirs, (size_t)nbins))
        return other_bins(p, ", and a flow bin has entries that may belong in the other's range");
    p->ours.axis->object.bits &= ~(uint32_t)HK_AXIS_RANGE;
    p->ours.axis->first = p->ours.axis->last = 0;
    return move_both(p, (size_t)nbins, lo, hi);
}

/* ---- By label ---- */

static bool same_lists(const hk_tlist *a, const hk_tlist *b) {
    if (!a || !b || a->n != b->n)
        return !a && !b;
    for (size_t i = 0; i < a->n; i++) {
        const hk_tobject *x = a->links[i].object, *y = b->links[i].object;
        if (!x || !y || x->id != y->id || strcmp(hk_text(x->name), hk_text(y->name)) != 0)
            return false;
    }
    return true;
}

static bool same_labels(const pair *p) {
    for (size_t i = 1; i <= MIN(p->ours.nbins, p->theirs.nbins); i++)
        if (strcmp(hk_text(p->ours.labels[i]), hk_text(p->theirs.labels[i])) != 0)
            return false;
    return true;
}

static bool has_labels(const side *s) {
    for (size_t i = 1; i <= s->nbins; i++)
        if (s->labels[i])
            return true;
    return false;
}

/* Appends the side's labels to `known`, and puts the bin of each in `bins`. */
static hist_status index_labels(const pair *p, const side *s, hist_axis_t *known, size_t *bins) {
    for (size_t i = 1; i <= s->nbins; i++) {
        hk_category label = {.string = s->labels[i]};
        if (!label.string)
            continue;
        if (hk_category_find(known, label) >= 0)
            return hk_fail(HIST_ERROR_MISMATCH,
                           "the labels of axis %zu differ, and cannot be matched by name: "
                           "%s is on two bins",
                           p->axis, hk_category_tag(label).text);
        bins[known->nbins] = i;
        HK_TRY(hk_category_append(known, label));
    }
    return HIST_OK;
}

/* Entries with no label can only go to the same bin, which must have none either. */
static hist_status place_unlabelled(pair *p) {
    side *ours = &p->ours, *theirs = &p->theirs;
    bool ours_has_labels = has_labels(ours);
    for (size_t i = 1; i <= MAX(ours->nbins, theirs->nbins); i++) {
        bool shared =
            i <= MIN(ours->nbins, theirs->nbins) && !ours->labels[i] && !theirs->labels[i];
        bool placed = i <= theirs->nbins && theirs->filled[i] && !theirs->labels[i];
        bool fits = i <= ours->nbins && placed && !ours->labels[i] &&
                    same_edge(ours->axis, theirs->axis, i - 1, p->tolerance) &&
                    same_edge(ours->axis, theirs->axis, i, p->tolerance);
        if ((placed && !fits) ||
            (!ours_has_labels && i <= ours->nbins && ours->filled[i] && !shared))
            return hk_fail(HIST_ERROR_MISMATCH,
                           "the labels of axis %zu differ, and cannot be matched by name: "
                           "bin %zu has entries but no label",
                           p->axis, i);
        if (placed) {
            theirs->to[i] = i;
            ours->filled[i] = true;
        }
    }
    return HIST_OK;
}

static bool is_free(const side *s, size_t bin) {
    return bin > s->nbins || (!s->labels[bin] && !s->filled[bin]);
}

/* Sets *last to the highest bin that a new label takes. That is the first free bin, as in ROOT. But
 * if labels only mark some bins of a numeric axis, a label keeps its own bin if that is free. As in
 * hadd, a new label with no entries is left out, unless the sum has no labels yet. */
static hist_status place_labelled(pair *p, const hist_axis_t *known, const size_t *bins,
                                  size_t *last) {
    side *ours = &p->ours, *theirs = &p->theirs;
    bool marks = !((ours->axis->traits | theirs->axis->traits) & HK_ALPHANUMERIC);
    for (size_t i = 1, next = 1; i <= theirs->nbins; i++) {
        const char *label = theirs->labels[i];
        ptrdiff_t found = label ? hk_category_find(known, (hk_category){.string = label}) : -1;
        if (found >= 0)
            theirs->to[i] = bins[found];
        if (found >= 0 || !label || (!theirs->filled[i] && known->nbins))
            continue;
        while (!is_free(ours, next))
            next++;
        size_t bin = theirs->to[i] = marks && i <= ours->nbins && is_free(ours, i) ? i : next++;
        if (bin <= ours->nbins)
            ours->filled[bin] = true;
        *last = MAX(*last, bin);
        HK_TRY(hk_taxis_add_label(ours->axis, bin, label));
    }
    return HIST_OK;
}

/* Rebuilds the axis's list of labels, so that each states its bin (early uproot's do not) and no
 * removed label hides a new one. */
static hist_status rewrite_labels(const side *s) {
    hk_taxis fresh = {0};
    hist_status status = HIST_OK;
    for (size_t i = 1; !status && i <= s->nbins; i++) {
        status = s->labels[i] ? hk_taxis_add_label(&fresh, i, s->labels[i]) : HIST_OK;
        if (s->labels[i] && !status)
            s->labels[i] = fresh.labels->links[fresh.labels->n - 1].object->name;
    }
    hk_root_free(s->axis->labels);
    s->axis->labels = fresh.labels;
    return status;
}

/* Moments along an axis whose entries changed their bins mean nothing. ROOT has 0 for labels. */
static void forget_moments(hk_th1 *h, size_t axis) {
    h->stats.wx[axis] = h->stats.wx2[axis] = 0;
    for (size_t a = 0; a < hk_th1_ndim(h); a++)
        if (a != axis)
            h->stats.wxy[a + axis - 1] = 0;
}

static hist_status match_labels(pair *p, hist_axis_t *known, hist_axis_t *theirs_known) {
    side *ours = &p->ours, *theirs = &p->theirs;
    size_t last = 0, nbins = ours->nbins;
    HK_TRY(index_labels(p, theirs, theirs_known, theirs->to));
    memset(theirs->to, 0, (theirs->nbins + 2) * sizeof *theirs->to);
    HK_TRY(index_labels(p, ours, known, ours->to));
    HK_TRY(place_unlabelled(p));
    HK_TRY(rewrite_labels(ours));
    HK_TRY(place_labelled(p, known, ours->to, &last));
    if (last > nbins && ours->axis->edges.n)
        return hk_fail(HIST_ERROR_MISMATCH,
                       "axis %zu has variable bins, and none is free for a "
                       "label that only this input has",
                       p->axis);
    if (ours->axis->traits & theirs->axis->traits & HK_CAN_EXTEND && !ours->axis->edges.n)
        nbins = MAX(nbins, theirs->nbins);
    while (nbins < last)
        nbins *= 2;
    for (size_t i = 0; i <= ours->nbins; i++)
        ours->to[i] = i;
    ours->to[ours->nbins + 1] = theirs->to[theirs->nbins + 1] = nbins + 1;
    bool moved = false;
    for (size_t i = 1; i <= theirs->nbins; i++)
        moved |= theirs->filled[i] && theirs->to[i] != i;
    if (moved) {
        forget_moments(ours->h, p->axis);
        forget_moments(theirs->h, p->axis);
    }
    if (!known->nbins)
        ours->axis->traits |= theirs->axis->traits;
    const hk_taxis *axis = ours->axis;
    return move_both(p, nbins, axis->lo,
                     nbins > ours->nbins ? axis->lo + (double)nbins * width_of(axis) : axis->hi);
}

static hist_status align_labels(pair *p) {
    hist_axis_t *ours = hist_axis_strings(NULL, 0, 0), *theirs = hist_axis_strings(NULL, 0, 0);
    hist_status status = ours && theirs ? match_labels(p, ours, theirs) : HIST_ERROR_MEMORY;
    hist_axis_free(ours);
    hist_axis_free(theirs);
    return status;
}

static bool survey(side *s, hk_th1 *h, size_t axis) {
    *s = (side){h,
                &h->axes[axis],
                (size_t)h->axes[axis].nbins,
                hk_th1_filled(h, axis),
                hk_taxis_labels(&h->axes[axis]),
                hk_alloc(hk_th1_extent(h, axis), sizeof *s->to)};
    return s->filled && s->labels && s->to;
}

static void free_side(side *s) {
    free(s->filled);
    free(s->labels);
    free(s->to);
}

hist_status hk_th1_align(hk_th1 *into, hk_th1 *from, size_t axis, double tolerance) {
    pair p = {.axis = axis, .tolerance = fmax(tolerance, ROUNDING)};
    bool same_bins = same_edges(&into->axes[axis], &from->axes[axis], p.tolerance);
    if (same_bins && same_lists(into->axes[axis].labels, from->axes[axis].labels))
        return HIST_OK;
    hist_status status = !survey(&p.ours, into, axis) || !survey(&p.theirs, from, axis)
                             ? HIST_ERROR_MEMORY
                         : same_bins && same_labels(&p)                 ? HIST_OK
                         : has_labels(&p.ours) || has_labels(&p.theirs) ? align_labels(&p)
                                                                        : align_ranges(&p);
    free_side(&p.ours);
    free_side(&p.theirs);
    return status;
}

bool hk_th1_same_bins(const hk_th1 *a, const hk_th1 *b) {
    bool same = hk_th1_ndim(a) == hk_th1_ndim(b);
    for (size_t i = 0; same && i < hk_th1_ndim(a); i++)
        same = a->axes[i].nbins == b->axes[i].nbins &&
               (!a->axes[i].labels || !b->axes[i].labels ||
                same_lists(a->axes[i].labels, b->axes[i].labels));
    return same;
}
