#include "kernels/cuda/plan/segments.h"

#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cpu/binned.h"

enum {
    /* Bytes of L2 for each entry of a window. A large card's L2 has two halves, and each keeps its
     * own copy of the gathered weights. One half must hold them as doubles, beside the sums. */
    CACHE_PER_ENTRY = 24,
    ENTRIES_PER_CELL = 2 /* at least, in a window, so that segments are fewer than entries */
};

/* What planning a window works on. */
typedef struct draft {
    hk_segment_plan *plan;
    const hk_binned *b;
    uint32_t *starts;
    hk_segment *runs; /* still to be summed: one for each cell, of any length */
    size_t n_runs;
    uint32_t n_partials;
} draft;

static unsigned width_of(uint32_t n) {
    unsigned width = 0;
    while (width + 1 < HK_WIDTHS && n <= (uint32_t)HK_LONGEST_SEGMENT >> (width + 1))
        width++;
    return width;
}

/* The length of the segment that starts at `at` in a long run. Cuts at round numbers align
 * loads. */
static uint32_t length_from(hk_segment run, uint32_t at) {
    return MIN(run.first + run.n - at, HK_LONGEST_SEGMENT - at % HK_LONGEST_SEGMENT);
}

static void count_segments(const draft *d, hk_round *round) {
    size_t counts[HK_WIDTHS] = {0};
    for (const hk_segment *run = d->runs; run < d->runs + d->n_runs; run++)
        if (run->n <= HK_LONGEST_SEGMENT)
            counts[width_of(run->n)]++;
        else
            for (uint32_t at = run->first; at - run->first < run->n; at += length_from(*run, at))
                counts[width_of(length_from(*run, at))]++;
    round->first_segment[0] = d->plan->n_segments;
    for (unsigned k = 0; k < HK_WIDTHS; k++) {
        round->first_segment[k + 1] = round->first_segment[k] + counts[k];
        round->first_warp[k + 1] = round->first_warp[k] + (uint32_t)howmany(counts[k], 1U << k);
    }
}

/* Writes the round's segments, and replaces d->runs by the runs of partial sums for the next. */
static void place_segments(draft *d, hk_round round) {
    hk_segment *segments = d->plan->arrays.segments;
    size_t *next = round.first_segment, left = 0;
    for (size_t i = 0; i < d->n_runs; i++) {
        const hk_segment run = d->runs[i];
        if (run.n <= HK_LONGEST_SEGMENT) {
            segments[next[width_of(run.n)]++] = run;
            continue;
        }
        const uint32_t first_partial = d->n_partials;
        for (uint32_t at = run.first, n; at - run.first < run.n; at += n) {
            uint32_t to = HK_PARTIAL | d->n_partials++;
            n = length_from(run, at);
            segments[next[width_of(n)]++] =
                (hk_segment){at, n, to, run.visible == HK_NOWHERE ? HK_NOWHERE : to};
        }
        d->runs[left++] =
            (hk_segment){first_partial, d->n_partials - first_partial, run.cell, run.visible};
    }
    d->n_runs = left;
}

static bool add_round(draft *d, hk_round round) {
    hk_segment_plan *plan = d->plan;
    count_segments(d, &round);
    plan->n_segments = round.first_segment[HK_WIDTHS];
    hk_segment *segments = realloc(plan->arrays.segments, plan->n_segments * sizeof *segments);
    if (!segments)
        return false;
    plan->arrays.segments = segments;
    hk_round *rounds = realloc(plan->rounds, (plan->n_rounds + 1) * sizeof *rounds);
    if (!rounds)
        return false;
    plan->rounds = rounds;
    plan->rounds[plan->n_rounds++] = round;
    place_segments(d, round);
    plan->n_partials = MAX(plan->n_partials, d->n_partials);
    return true;
}

/* Plans the rounds for one window, whose sorted entries begin at number `first`. */
static bool add_window(draft *d, const uint32_t *starts, size_t first, bool adds) {
    d->n_runs = d->n_partials = 0;
    for (uint32_t cell = 0; cell < d->b->n_cells; cell++)
        if (!adds || starts[cell + 1] > starts[cell])
            d->runs[d->n_runs++] =
                (hk_segment){(uint32_t)first + starts[cell], starts[cell + 1] - starts[cell], cell,
                             d->b->visible[cell]};
    for (bool of_partials = false; d->n_runs; of_partials = true)
        if (!add_round(d, (hk_round){.of_partials = of_partials, .adds = adds}))
            return false;
    return true;
}

static bool add_windows(draft *d, size_t cache_size) {
    const hk_binned *b = d->b;
    hk_segment_plan *plan = d->plan;
    if (!add_window(d, b->starts, 0, false))
        return false;
    plan->n_ordered = plan->n_rounds;
    size_t longest = MAX(cache_size / CACHE_PER_ENTRY, ENTRIES_PER_CELL * b->n_cells);
    size_t n = b->n_entries, windows = howmany(n, longest);
    /* one window needs no rounds of its own */
    plan->first_gathering = windows > 1 ? plan->n_ordered : 0;
    for (size_t k = 0, first = 0; k < windows; k++, first += d->starts[b->n_cells]) {
        hk_sort_entries(b, n * k / windows, n * (k + 1) / windows, d->starts,
                        plan->arrays.entries + first);
        if (windows > 1 && !add_window(d, d->starts, first, k > 0))
            return false;
    }
    for (size_t i = 0; b->events && i < plan->n_items; i++)
        plan->arrays.events[i] = b->events[plan->arrays.entries[i]];
    return true;
}

bool hk_plan_segments(hk_segment_plan *plan, const hk_binned *b, size_t cache_size) {
    plan->n_items = b->starts[b->n_cells];
    plan->arrays.entries = calloc(plan->n_items + 1, sizeof(uint32_t));
    plan->arrays.events = b->events ? calloc(plan->n_items + 1, sizeof(uint32_t)) : NULL;
    draft d = {plan, b, .starts = calloc(b->n_cells + 2, sizeof *d.starts),
               .runs = calloc(b->n_cells + 1, sizeof *d.runs)};
    bool done = plan->arrays.entries && (plan->arrays.events || !b->events) && d.starts && d.runs &&
                (!b->n_cells || add_windows(&d, cache_size));
    free(d.starts);
    free(d.runs);
    return done;
}

void hk_free_segment_arrays(hk_segment_arrays *arrays) {
    free(arrays->segments);
    free(arrays->entries);
    free(arrays->events);
}
