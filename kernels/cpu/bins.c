#include "kernels/cpu/bins.h"

#include <sys/param.h>

/* Fewer adds to a private bin do not repay clearing and merging it. */
enum {
    ADDS_PER_CELL = 8,
    ADDS_PER_ACCUMULATOR = 2, /* direct adds to exact cells are slow */
    ADDS_PER_LINE = 32        /* the first adds to a profile's bin are slow */
};

/* From 2^-479 up to 2^481, where neither w^2 nor its cutting leaves the normal doubles. */
enum { LOWEST_CLASS = 34, HIGHEST_CLASS = 93 };

hk_classes hk_classes_of(const hk_job *job) {
    /* For a weight with the biased exponent e, the lowest bit is number e - 1 of an exact sum, and
     * the highest is 52 above that. So the window of digits bounds e. */
    int low = 32 * job->exact.first[0], high = low + 32 * job->exact.n[0] - 52;
    /* The window of the squares bounds e too, in steps of half the size. */
    int square_low = 32 * job->exact.first[1], square_high = square_low + 32 * job->exact.n[1] - 52;
    low = MAX(low, (square_low + 1024) / 2);
    high = MIN(high, (square_high + 1024) / 2);
    int first = MAX(low / HK_CLASS_BINADES, LOWEST_CLASS);
    int last = MIN(high / HK_CLASS_BINADES, HIGHEST_CLASS);
    return first <= last ? (hk_classes){(uint32_t)first, (uint32_t)(last - first + 1)}
                         : (hk_classes){LOWEST_CLASS, 1};
}

hk_bins_type hk_stored_type(const hk_job *job) {
    return job->cell_type == HK_SUMS_CELL      ? HK_SUMS_BINS
           : job->cell_type == HK_PROFILE_CELL ? HK_PROFILE_BINS
                                               : HK_EXACT_BINS;
}

hk_bins_type hk_private_type(const hk_job *job) {
    return job->cell_type == HK_PROFILE_CELL ? HK_PROFILE_LINES
           : hk_is_unweighted(job)           ? HK_COUNTERS
           : job->cell_type == HK_EXACT_CELL ? HK_ACCUMULATORS
                                             : HK_SUMS_BINS;
}

size_t hk_bin_bytes(const hk_job *job, hk_bins_type type) {
    return type == HK_COUNTERS        ? sizeof(uint64_t)
           : type == HK_PROFILE_LINES ? sizeof(hk_profile_line)
           : type == HK_ACCUMULATORS  ? sizeof(hk_accumulator)
                                      : hk_cell_bytes(job);
}

size_t hk_bins_per_cell(const hk_job *job, hk_bins_type type) {
    return type == HK_ACCUMULATORS ? hk_classes_of(job).n : 1;
}

size_t hk_copies_repaid(const hk_job *job, hk_bins_type type) {
    size_t each = type == HK_ACCUMULATORS    ? ADDS_PER_ACCUMULATOR
                  : type == HK_PROFILE_LINES ? ADDS_PER_LINE
                                             : ADDS_PER_CELL;
    size_t bins = hk_layer_cells(job) * hk_bins_per_cell(job, type);
    return bins && !job->dropped ? (job->stop - job->first) / (each * bins) : 0;
}
