/* The uncertainty band that a histogram's variations span about its nominal. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/operations/checks.h"

typedef struct band {
    const hist_t *h;
    hist_variations of;
    hk_dense dense; /* with strides of 0 along the variations and the samples */
    size_t n;
    bool *varies;             /* for each sample, whether it has entries in the current member */
    double *varied, *nominal; /* the totals of those samples, in that member and the nominal */
    double *first, *second;   /* a source's running results: see `gather` */
} band;

/* Without an axis of samples, each combination of the remaining categories counts as a sample. Its
 * number is then the place of its first bin in the result. */
static size_t count_samples(const band *b) {
    return b->of.over ? b->h->axes[*b->of.over]->nbins : b->n;
}

static size_t sample_of(const band *b, const hk_run *run) {
    size_t place = 0;
    for (size_t a = 0; a < b->h->ndim; a++)
        place += hk_has_categories(b->h->axes[a]) ? run->index[a] * b->dense.stride[a] : 0;
    return b->of.over ? run->index[*b->of.over] : place;
}

static hk_run runs_of(const band *b, hk_box box, size_t variation) {
    box.first[b->of.axis] = variation;
    box.stop[b->of.axis] = variation + 1;
    return hk_runs(b->h, &box);
}

static void find_varying_samples(const band *b, size_t variation) {
    memset(b->varies, 0, count_samples(b) * sizeof *b->varies);
    for (hk_run run = runs_of(b, hk_box_of(b->h, HIST_FLOW), variation); hk_next_run(&run);) {
        bool *varies = &b->varies[sample_of(b, &run)];
        for (size_t i = 0; !*varies && i < run.n; i++)
            *varies = !hk_is_empty(hk_shown_in(&run, i));
    }
}

static void add_up_samples(const band *b, size_t variation, hk_member member, double *totals) {
    memset(totals, 0, b->n * sizeof *totals);
    for (hk_run run = runs_of(b, b->dense.box, variation); hk_next_run(&run);) {
        double *total = totals + hk_place_of(&b->dense, &run);
        for (size_t i = 0, n = b->varies[sample_of(b, &run)] ? run.n : 0; i < n; i++) {
            hk_cell cell = hk_shown_in(&run, i);
            total[i * b->dense.stride[run.axis]] += member == HK_COUNTS ? cell.count : cell.sumw2;
        }
    }
}

/* Unlike fmax, it passes NaN on. */
static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

/* Takes in the deviation of a source's member number k. For an envelope, `first` and `second` are
 * the largest deviations down and up; for an rms, Welford's running mean and sum of squares. */
static void gather(uint32_t method, size_t k, double deviation, double *first, double *second) {
    if (method == HIST_ENVELOPE) {
        *first = larger(*first, -deviation);
        *second = larger(*second, deviation);
    } else if (method == HIST_RMS) {
        double step = deviation - *first;
        *first += step / (double)(k + 1);
        *second += step * (deviation - *first);
    } else {
        *second += deviation * deviation;
    }
}

/* Adds the squares of the source's distances to `down` and `up`. */
static void add_source(const band *b, const hist_systematic *source, double *down, double *up) {
    memset(b->first, 0, b->n * sizeof *b->first);
    memset(b->second, 0, b->n * sizeof *b->second);
    for (size_t k = 0; k < source->n; k++) {
        find_varying_samples(b, source->bins[k]);
        add_up_samples(b, source->bins[k], HK_COUNTS, b->varied);
        add_up_samples(b, b->of.nominal, HK_COUNTS, b->nominal);
        for (size_t i = 0; i < b->n; i++)
            gather(source->method, k, b->varied[i] - b->nominal[i], &b->first[i], &b->second[i]);
    }
    bool sided = source->method == HIST_ENVELOPE;
    double divisor = source->method == HIST_RMS ? (double)(source->n - 1) : 1;
    for (size_t i = 0; i < b->n; i++) {
        down[i] += sided ? b->first[i] * b->first[i] : b->second[i] / divisor;
        up[i] += sided ? b->second[i] * b->second[i] : b->second[i] / divisor;
    }
}

static void write_distances(const band *b, double *down, double *up) {
    /* The statistical variance is the nominal's sumw2, over all samples or none. */
    memset(b->varies, !b->of.no_statistical, count_samples(b) * sizeof *b->varies);
    add_up_samples(b, b->of.nominal, HK_SUMW2, down);
    memcpy(up, down, b->n * sizeof *up);
    for (size_t s = 0; s < b->of.n_sources; s++)
        add_source(b, &b->of.sources[s], down, up);
    for (size_t i = 0; i < b->n; i++) {
        down[i] = sqrt(down[i]);
        up[i] = sqrt(up[i]);
    }
}

static hist_status check_bins(const band *b, const size_t *bins, size_t n) {
    const hist_axis_t *axis = b->h->axes[b->of.axis];
    HK_TRY(hk_given(bins));
    for (size_t i = 0; i < n; i++)
        if (bins[i] >= axis->nbins)
            return hk_fail(HIST_ERROR_VALUE, "there is no bin %zu: %s has %zu", bins[i],
                           hk_axis_tag(axis, b->of.axis).text, axis->nbins);
    return HIST_OK;
}

static hist_status check_variations(const band *b) {
    HK_TRY(hk_check_categories(b->h, b->of.axis, "a band"));
    if (b->of.over) {
        HK_TRY(hk_check_categories(b->h, *b->of.over, "adding up samples"));
        HK_TRY(hk_check_distinct(b->h, (size_t[]){b->of.axis, *b->of.over}, 2));
    }
    HK_TRY(check_bins(b, &b->of.nominal, 1));
    for (size_t s = 0; s < b->of.n_sources; s++) {
        HK_TRY(hk_given(b->of.sources));
        const hist_systematic *source = &b->of.sources[s];
        if (source->method > HIST_HESSIAN)
            return hk_fail(HIST_ERROR_VALUE, "a source cannot have the method %u", source->method);
        if (source->n < (source->method == HIST_RMS ? 2 : 1))
            return hk_fail(HIST_ERROR_VALUE, "%s, not %zu",
                           source->method == HIST_RMS ? "an rms needs at least 2 members"
                                                      : "a source needs at least 1 member",
                           source->n);
        HK_TRY(check_bins(b, source->bins, source->n));
    }
    return HIST_OK;
}

static hist_status lay_out(band *b, unsigned flags) {
    size_t gone[] = {b->of.axis, b->of.over ? *b->of.over : b->of.axis};
    hk_box all = hk_box_of(b->h, flags), remaining = all;
    remaining.stop[gone[0]] = remaining.stop[gone[1]] = 1;
    HK_TRY(hk_check_dense(b->h, &remaining));
    if (b->n != hk_box_size(b->h, &remaining))
        return hk_fail(HIST_ERROR_VALUE, "the axes that remain have %zu bins, not %zu",
                       hk_box_size(b->h, &remaining), b->n);
    b->dense = hk_dense_over(b->h, &remaining, false);
    b->dense.stride[gone[0]] = b->dense.stride[gone[1]] = 0;
    b->dense.box = all;
    return HIST_OK;
}

static hist_status find_band(band *b, double *down, double *up, unsigned flags) {
    HK_TRY(check_variations(b));
    HK_TRY(lay_out(b, flags));
    if (b->n == 0)
        return HIST_OK;
    if (hk_given(down) || hk_given(up))
        return HIST_ERROR_VALUE;
    double *scratch = hk_alloc(4 * b->n * sizeof *scratch + count_samples(b) * sizeof(bool), 1);
    if (!scratch)
        return HIST_ERROR_MEMORY;
    b->varied = scratch;
    b->nominal = scratch + b->n;
    b->first = scratch + 2 * b->n;
    b->second = scratch + 3 * b->n;
    b->varies = (bool *)(scratch + 4 * b->n);
    write_distances(b, down, up);
    free(scratch);
    return HIST_OK;
}

hist_status hist_band(const hist_t *h, const hist_variations *variations, double *down, double *up,
                      size_t n, unsigned flags) {
    band b = {.h = h, .n = n};
    HK_TRY(hk_given(variations));
    HK_TRY(hk_read_sized(hist_variations, &b.of, variations));
    HK_TRY(hk_check_flags(flags, HIST_FLOW));
    HK_TRY(hk_check_counts(h, "a band"));
    HK_TRY(hk_lock_current(h));
    hist_status status = find_band(&b, down, up, flags);
    hk_unlock(h);
    return status;
}
