/* The chi-square test of two weighted histograms, each divided by its integral. */
#include <math.h>

#include "histkit/statistics.h"
#include "src/operations/match.h"
#include "src/statistics/distributions.h"
#include "src/statistics/pairs.h"

typedef struct test {
    const hist_t *a, *b;
    double total_a, total_b;
    double chi2;
    size_t n_filled;
} test;

static hist_status add_bin(void *context, const hk_bin *bin, const void *in_a, const void *in_b) {
    test *t = context;
    hk_cell a = hk_shown(t->a, in_a), b = hk_shown(t->b, in_b);
    if (a.count == 0 && b.count == 0)
        return HIST_OK;
    double distance = a.count / t->total_a - b.count / t->total_b;
    double variance = a.sumw2 / t->total_a / t->total_a + b.sumw2 / t->total_b / t->total_b;
    if (!(variance > 0))
        return hk_fail(HIST_ERROR_VALUE, "a chi-square needs errors, but %s has sumw2 %s and %s",
                       hk_name_bin(bin).text, hk_digits(a.sumw2).text, hk_digits(b.sumw2).text);
    t->chi2 += distance * distance / variance;
    t->n_filled++;
    return HIST_OK;
}

static hist_status run_test(test *t) {
    HK_TRY(hk_check_same_axes(t->a, t->b, 0));
    t->total_a = hk_visible_sum(t->a).count;
    t->total_b = hk_visible_sum(t->b).count;
    HK_TRY(hk_check_total(t->total_a, "a chi-square with the first histogram"));
    HK_TRY(hk_check_total(t->total_b, "a chi-square with the second histogram"));
    return hk_visit_pairs(t->a, t->b, 0, add_bin, t);
}

hist_status hist_chi2_test(const hist_t *a, const hist_t *b, double *chi2, size_t *ndf,
                           double *p_value) {
    HK_TRY(hk_check_counts(a, "a chi-square test"));
    HK_TRY(hk_check_counts(b, "a chi-square test"));
    HK_TRY(hk_lock_pair(a, b));
    test t = {.a = a, .b = b};
    hist_status status = run_test(&t);
    hk_unlock_pair(a, b);
    HK_TRY(status);
    if (chi2)
        *chi2 = t.chi2;
    if (ndf)
        *ndf = t.n_filled - 1;
    if (p_value) /* with one filled bin, any two shapes agree */
        *p_value = t.n_filled > 1 ? hk_chi2_survival(t.chi2, (double)(t.n_filled - 1)) : 1;
    return HIST_OK;
}
