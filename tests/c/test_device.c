/* What a histogram does when its GPU fails, with stand-ins for the calls that need one. */
#include <sys/param.h>

#include "bins.h"
#include "src/device.h"

static hk_gpu_error entering, folding;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
hk_gpu_error __wrap_hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream) {
    *scope = (hk_gpu_scope){.device = device, .previous = device, .stream = stream};
    return entering;
}

hk_gpu_error __wrap_hk_sums_read(const hk_gpu_scope *scope, const hk_gpu_sums *sums,
                                 hk_cell_taker *take, void *argument) {
    (void)scope;
    size_t size = hk_gpu_cell_size(sums->cell_type, sums->digits);
    for (size_t at = 0; at < sums->block_cells; at += 5)
        take((const char *)sums->cells + at * size, at, MIN(sums->block_cells - at, 5), argument);
    return folding;
}

hk_gpu_error __wrap_hk_sums_empty(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_tally *tally) {
    (void)scope;
    *tally = (hk_tally){5, 5};
    sums->filled = false;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static hist_status read_after(hk_gpu_error enter_error, hk_gpu_error fold_error, double *count) {
    hist_t *h = HIST(0, unit_bins(1));
    hk_gpu_sums sums = {.cells = (hk_cell[3]){[1] = {5, 5}},
                        .block_cells = 3,
                        .filled = true,
                        .blocks = (uint32_t[]){0}};
    h->gpus = &sums;
    entering = enter_error;
    folding = fold_error;
    assert_int_not_equal(hist_integral(h, 0, count), HIST_OK);
    entering = folding = 0;
    hist_status status = hist_integral(h, 0, count);
    h->gpus = NULL;
    hist_free(h);
    return status;
}

enum { SOME_ERROR = 999 };

TEST(a_device_that_cannot_be_entered_loses_nothing) {
    double count = 0;
    assert_ok(read_after(SOME_ERROR, 0, &count));
    assert_true(count == 5);
}

TEST(a_fold_that_fails_half_way_is_not_forgotten) {
    double count = 0;
    assert_int_equal(read_after(0, SOME_ERROR, &count), HIST_ERROR_GPU);
}

TEST(exact_sums_that_cannot_be_measured_stay_on_the_device) {
    hist_t *h = HIST(HIST_EXACT, unit_bins(1));
    hk_gpu_sums sums = {.cells = (int64_t[3]){0},
                        .cell_type = HK_EXACT_CELL,
                        .block_cells = 3,
                        .filled = true,
                        .blocks = (uint32_t[]){0}};
    h->gpus = &sums;
    double count;
    folding = SOME_ERROR;
    assert_int_not_equal(hist_integral(h, 0, &count), HIST_OK);
    folding = 0;
    assert_ok(hist_integral(h, 0, &count));
    assert_int_equal(h->nentries, 5);
    h->gpus = NULL;
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_that_cannot_be_entered_loses_nothing),
        cmocka_unit_test(a_fold_that_fails_half_way_is_not_forgotten),
        cmocka_unit_test(exact_sums_that_cannot_be_measured_stay_on_the_device)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
