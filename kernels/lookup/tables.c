/* Tries ways of cutting an axis into slots, and keeps the one with the shortest search. Nothing
 * here reasons about rounding: each candidate is judged by the keys that it gives the edges. */
#include "kernels/lookup/tables.h"

#include <float.h>
#include <stdlib.h>

enum {
    SMALL_TABLE = 4096, /* slots that any axis may use: 16 KiB stays in L1 or shared memory */
    SLOTS_PER_BIN = 8,  /* for axes with more bins than that serves */
    UNBOUNDED_TABLE = 1 << 17, /* for an infinite edge; the data meets only a few cache lines */
    LARGEST_TABLE = 1 << 22    /* beyond this, a longer search is cheaper than the cache misses */
};

/* A lookup under construction. For floats, `lookup` holds values that floats represent. */
typedef struct draft {
    hk_lookup_f64 lookup;
    uint32_t nbins;
    bool single;
} draft;

static double rounded(const draft *d, double x) {
    return d->single ? (float)x : x;
}

static hk_lookup_f32 narrowed(const hk_lookup_f64 *wide) {
    return (hk_lookup_f32){.slots = wide->slots,
                           .bottom = (float)wide->bottom,
                           .top = (float)wide->top,
                           .beyond = (float)wide->beyond,
                           .origin = (float)wide->origin,
                           .scale = (float)wide->scale};
}

static uint32_t key_of(const draft *d, double x) {
    if (!d->single)
        return hk_key_f64(&d->lookup, x);
    hk_lookup_f32 lookup = narrowed(&d->lookup);
    return hk_key_f32(&lookup, (float)x);
}

/* Cuts the axis into n equal slots, with the first edge `slack` slots below the top of slot 0.
 * False if the numbers are too extreme for keys. */
static bool cut_linearly(draft *d, uint32_t n, uint32_t shift, double slack) {
    hk_lookup_f64 *l = &d->lookup;
    double lo = l->edges[0], hi = l->edges[d->nbins], width = (hi - lo) / n;
    l->bottom = l->origin = rounded(d, lo - width * (1 - slack));
    l->top = rounded(d, hi + width / 2);
    l->scale = rounded(d, ldexp(1 / width, (int)shift));
    l->slots = (hk_slots){.shift = shift, .log_base = -1, .step = 1};
    return l->origin < lo && rounded(d, l->top - l->origin) * l->scale < ldexp(n + 2, (int)shift);
}

/* Cuts the range of the positive edges into at most n slots of equal ratio. This cannot fail. */
static void cut_by_exponent(draft *d, uint32_t n) {
    hk_lookup_f64 *l = &d->lookup;
    l->bottom = -INFINITY;
    l->top = l->edges[d->nbins];
    l->slots = (hk_slots){.log_base = 0};
    size_t positive = hk_search_edges(l->edges, d->nbins, 0);
    uint32_t low = positive <= d->nbins ? key_of(d, l->edges[positive]) : 0;
    while (((key_of(d, l->top) - low) >> l->slots.shift) + 2 > n)
        l->slots.shift++;
    /* One slot lower, so that zero does not share a slot with the first positive edge. */
    uint32_t slot = 1U << l->slots.shift;
    l->slots.log_base = (int32_t)(low > slot ? low - slot : 0);
}

static bool each_slot_has_its_edge(draft *d) {
    hk_slots *slots = &d->lookup.slots;
    slots->sure = UINT32_MAX;
    for (uint32_t k = 0; k <= d->nbins; k++) {
        uint32_t key = key_of(d, d->lookup.edges[k]), low = key - (k << slots->shift);
        if (key >> slots->shift != k)
            return false;
        slots->sure = low < slots->sure ? low : slots->sure;
    }
    slots->n_edges = d->nbins + 3;
    return true;
}

/* The most low bits that the keys of n linear slots have room for. */
static uint32_t shift_for(uint32_t n) {
    uint32_t shift = 0;
    while ((uint64_t)(n + 3) << (shift + 1) <= INT32_MAX)
        shift++;
    return shift;
}

static bool try_regular(draft *d) {
    uint32_t shift = shift_for(d->nbins);
    for (int bits = (int)shift - 1; bits > 0; bits--)
        if (cut_linearly(d, d->nbins, shift, ldexp(1, -bits)) && each_slot_has_its_edge(d))
            return true;
    return false;
}

/* Sizes the table and the search for a candidate, and keeps it if its search is the shortest. */
static void consider(draft *best, draft *d) {
    hk_slots *slots = &d->lookup.slots;
    slots->step = 1;
    for (uint32_t k = 0, run = 0, previous = 0; k <= d->nbins; k++) {
        uint32_t slot = key_of(d, d->lookup.edges[k]) >> slots->shift;
        run = slot == previous ? run + 1 : 1;
        previous = slot;
        if (run >= 2 * slots->step)
            slots->step *= 2;
    }
    slots->n_slots = (key_of(d, d->lookup.top) >> slots->shift) + 1;
    slots->n_edges = d->nbins + 1 + 2 * slots->step;
    if (slots->step < best->lookup.slots.step)
        *best = *d;
}

/* In a slot with one edge, key + table[slot] carries into the next index just for the keys above
 * that edge's. The sum fits 32 bits, because there are then more slots than bins, and keys fit
 * 31. */
static void write_table(const draft *d, uint32_t *table) {
    const hk_slots *slots = &d->lookup.slots;
    for (uint32_t slot = 0, k = 0; slot < slots->n_slots; slot++) {
        uint32_t key = 0;
        while (k <= d->nbins && (key = key_of(d, d->lookup.edges[k])) >> slots->shift < slot)
            k++;
        bool has_edge = k <= d->nbins && key >> slots->shift == slot;
        table[slot] = hk_is_crowded(slots) ? k
                      : has_edge           ? ((k + 1) << slots->shift) - 1 - key
                                           : (k - slot) << slots->shift;
    }
}

static bool make_table(draft *best) {
    uint32_t most = best->nbins * SLOTS_PER_BIN;
    most = most < SMALL_TABLE ? SMALL_TABLE : most > LARGEST_TABLE ? LARGEST_TABLE : most;
    /* An infinite last edge leaves only slots of equal ratio, over a thousand binades. */
    if (isinf(best->lookup.edges[best->nbins]) && most < UNBOUNDED_TABLE)
        most = UNBOUNDED_TABLE;
    uint32_t n = most;
    while (n / 2 > best->nbins + 2)
        n /= 2;
    draft d = *best;
    best->lookup.slots.step = UINT32_MAX;
    for (; n <= most && best->lookup.slots.step > 1; n *= 2) {
        if (cut_linearly(&d, n, shift_for(n), 0.5))
            consider(best, &d);
        cut_by_exponent(&d, n);
        consider(best, &d);
    }
    hk_slots *slots = &best->lookup.slots;
    uint32_t *table = calloc(slots->n_slots, sizeof *table);
    if (table)
        write_table(best, table);
    slots->table = table;
    slots->sure = (1U << slots->shift) - 1;
    return table != NULL;
}

static bool design(draft *d, bool clamp) {
    if (!try_regular(d) && !make_table(d))
        return false;
    d->lookup.beyond = d->lookup.top;
    if (clamp) {
        /* Mid-bin where possible, because keys on an edge take the slow path. */
        const double *edges = d->lookup.edges, *last = edges + d->nbins - 1;
        double bottom = rounded(d, edges[0] + (edges[1] - edges[0]) / 2);
        double top = rounded(d, last[0] + (last[1] - last[0]) / 2);
        d->lookup.bottom = bottom < edges[1] ? bottom : edges[0];
        d->lookup.top = top < last[1] ? top : last[0];
    }
    return true;
}

bool hk_build_f64(hk_tables *tables, const double *edges) {
    draft d = {.lookup.edges = edges, .nbins = tables->nbins};
    if (!design(&d, tables->clamp))
        return false;
    double *padded = calloc(d.lookup.slots.n_edges, sizeof *padded);
    for (uint32_t k = 0; padded && k < d.lookup.slots.n_edges; k++)
        padded[k] = k <= d.nbins ? edges[k] : NAN;
    tables->f64 = d.lookup;
    tables->f64.edges = padded;
    return padded != NULL;
}

/* Rounds the edges up to floats. False if that merges two edges or makes one infinite. */
static bool round_up(double *out, const double *edges, uint32_t nbins) {
    for (uint32_t k = 0; k <= nbins; k++) {
        float nearest = (float)edges[k];
        out[k] = nearest < edges[k] ? nextafterf(nearest, INFINITY) : nearest;
        if ((isfinite(edges[k]) && fabs(edges[k]) > FLT_MAX) || (k > 0 && out[k] <= out[k - 1]))
            return false;
    }
    return true;
}

static bool build_rounded(hk_tables *tables, const double *edges) {
    draft d = {.lookup.edges = edges, .nbins = tables->nbins, .single = true};
    if (!design(&d, tables->clamp))
        return false;
    /* If rounding to floats makes a regular axis need a table, the double lookup is the faster
     * one. */
    bool worse = d.lookup.slots.table && !tables->f64.slots.table;
    float *padded = worse ? NULL : calloc(d.lookup.slots.n_edges, sizeof *padded);
    if (!padded) {
        free((void *)d.lookup.slots.table);
        return worse;
    }
    for (uint32_t k = 0; k < d.lookup.slots.n_edges; k++)
        padded[k] = k <= d.nbins ? (float)edges[k] : NAN;
    tables->f32 = narrowed(&d.lookup);
    tables->f32.edges = padded;
    return true;
}

bool hk_build_f32(hk_tables *tables) {
    if (tables->f32.edges || !tables->f64.edges)
        return true;
    const double *low = tables->f64.edges, *high = low + tables->nbins;
    tables->small_edges =
        low[isinf(*low) ? 1 : 0] > -0x1p24 && high[isinf(*high) ? -1 : 0] < 0x1p24;
    double *edges = calloc(tables->nbins + 1, sizeof *edges);
    bool done = edges && (!round_up(edges, tables->f64.edges, tables->nbins) ||
                          build_rounded(tables, edges));
    free(edges);
    return done;
}

void hk_free_tables(hk_tables *tables) {
    free((void *)tables->f64.edges);
    free((void *)tables->f64.slots.table);
    free((void *)tables->f32.edges);
    free((void *)tables->f32.slots.table);
}
