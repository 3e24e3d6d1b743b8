/* Automatic bins: equal widths of 1, 2 or 5 times a power of ten, on multiples of the width. */
#include <stdio.h>
#include <stdlib.h>

#include "src/fill/steps.h"

/* A width of digit * 10^exponent. */
typedef struct width {
    int digit, exponent;
} width;

/* The double nearest to k widths. */
static double multiple(width w, int64_t k) {
    char text[48];
    snprintf(text, sizeof text, "%llde%d", (long long)k * w.digit, w.exponent);
    return strtod(text, NULL);
}

/* FHist's thresholds. */
static width round_width(double raw) {
    int exponent = (int)floor(log10(raw));
    double ratio = raw / pow(10, exponent);
    return (width){ratio <= 1.1 ? 1 : ratio <= 2.2 ? 2 : ratio <= 5.5 ? 5 : 10, exponent};
}

/* The largest k whose multiple is at most x. */
static int64_t floor_multiple(width w, double x) {
    int64_t k = (int64_t)floor(x / multiple(w, 1)) + 2;
    while (multiple(w, k) > x)
        k--;
    return k;
}

static hist_axis_t *round_axis(double min, double max, size_t nbins) {
    double raw = min == max ? 1 : max / (double)nbins - min / (double)nbins;
    /* Edges must differ within 15 digits, and the width must be an ordinary number. */
    double finest = fmax(fmax(fabs(min), fabs(max)) * 1e-13, 1e-300);
    width w = round_width(fmin(fmax(raw, finest), 1e308));
    int64_t first = floor_multiple(w, min), stop = floor_multiple(w, max) + 1;
    if (!isfinite(multiple(w, first)) || !isfinite(multiple(w, stop))) {
        hk_record(HIST_ERROR_VALUE, "no round, finite edges hold values from %s to %s",
                  hk_digits(min).text, hk_digits(max).text);
        return NULL;
    }
    return hist_axis_regular((size_t)(stop - first), multiple(w, first), multiple(w, stop));
}

static hist_status find_range(const hist_input *input, const hist_fill_options *options,
                              hk_survey *survey) {
    hk_call call;
    HK_TRY(hk_read_options(&call, options));
    HK_TRY(hk_given(input->coords));
    if (input->coords->per != HIST_PER_ENTRY)
        return hk_fail(HIST_ERROR_VALUE, "automatic bins need a column with a value per entry");
    /* Reading the input needs no more of a histogram than the kinds of its axes. */
    hist_axis_t axis = {.kind = HIST_AXIS_EDGES};
    const hist_t shape = {.ndim = 1, .axes = {&axis}};
    hk_weight none;
    hk_job job = {.weights = &none};
    HK_TRY(hk_read_input(&shape, input, &job));
    hist_status status = hk_begin(&call, &job, 1);
    if (!status)
        status = hk_run_survey(&call, &job, 0, survey);
    hk_end(&call);
    return status;
}

hist_axis_t *hist_axis_auto(const hist_column *x, const hist_column *mask, size_t nbins,
                            const hist_fill_options *options) {
    const hist_input input = {.coords = x, .n_coords = 1, .masks = mask, .n_masks = mask != NULL};
    hk_survey survey = {0};
    if (nbins > HIST_MAX_BINS)
        hk_record(HIST_ERROR_VALUE, "%zu bins are past the limit of %d", nbins, HIST_MAX_BINS);
    if (nbins > HIST_MAX_BINS || find_range(&input, options, &survey))
        return NULL;
    if (!survey.count) {
        hk_record(HIST_ERROR_VALUE, "automatic bins need at least one finite value");
        return NULL;
    }
    size_t sturges = (size_t)ceil(log2((double)survey.count)) + 1;
    return round_axis(survey.min, survey.max, nbins ? nbins : sturges);
}
