/* What a histogram does when its GPU fails, with stand-ins for the calls that need one. */
#include "bins.h"
#include "src/device.h"

static hk_gpu_error entering, folding;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
hk_gpu_error __wrap_hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream) {
    *scope = (hk_gpu_scope){.device = device, .previous = device, .stream = stream};
    return entering;
}

hk_gpu_error __wrap_hk_sums_fold(const hk_gpu_scope *scope, hk_gpu_sums *sums, hk_cell *cells,
                                 hk_tally *tally) {
    (void)scope;
    cells[1] = (hk_cell){5, 5};
    *tally = (hk_tally){5, 5};
    sums->filled = false;
    return folding;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static hist_status read_after(hk_gpu_error enter_error, hk_gpu_error fold_error, double *count) {
    hist_t *h = HIST(0, unit_bins(1));
    hk_gpu_sums sums = {.filled = true};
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_that_cannot_be_entered_loses_nothing),
        cmocka_unit_test(a_fold_that_fails_half_way_is_not_forgotten)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
