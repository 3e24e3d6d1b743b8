/* What a histogram does when its GPU fails, with stand-ins for the calls that need one. */
#include <sys/param.h>

#include "bins.h"
#include "src/device.h"
#include "src/storage/fields.h"

static hk_gpu_error entering, reading;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
hk_gpu_error __wrap_hk_gpu_enter(hk_gpu_scope *scope, int device, void *stream) {
    *scope = (hk_gpu_scope){.device = device, .previous = device, .stream = stream};
    return entering;
}

hk_gpu_scope __wrap_hk_gpu_aside(const hk_gpu_scope *scope) {
    return *scope;
}

hk_gpu_error __wrap_hk_gpu_await(hk_gpu_mark *mark) {
    (void)mark;
    return 0;
}

hk_gpu_error __wrap_hk_gpu_read(const hk_gpu_scope *scope, const char *memory, hk_tally *tally,
                                size_t n_cells, size_t size, hk_cell_taker *take, void *argument) {
    (void)scope;
    for (size_t at = 0; at < n_cells; at += 2)
        take(memory + at * size, at, MIN(n_cells - at, 2), argument);
    *tally = (hk_tally){5, 5};
    return reading;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* As if a fill had left these three cells on a device. */
static void attach(hist_t *h, hk_device_cells *d, void *cells) {
    static uint32_t only_block;
    *d = (hk_device_cells){.owner = h->storage,
                           .memory = cells,
                           .slot_cells = 3,
                           .n_slots = 1,
                           .filled = true,
                           .blocks = &only_block};
    h->storage->devices = d;
}

static void detach_and_free(hist_t *h) {
    h->storage->devices = NULL;
    hist_free(h);
}

static hist_status read_after(hk_gpu_error enter_error, hk_gpu_error read_error, double *count) {
    hist_t *h = HIST(0, unit_bins(1));
    hk_device_cells d;
    hk_cell cells[3] = {[1] = {5, 5}};
    attach(h, &d, cells);
    entering = enter_error;
    reading = read_error;
    assert_int_not_equal(hist_integral(h, 0, count), HIST_OK);
    entering = reading = 0;
    hist_status status = hist_integral(h, 0, count);
    detach_and_free(h);
    return status;
}

enum { SOME_ERROR = 999 };

TEST(a_device_that_cannot_be_entered_loses_nothing) {
    double count = 0;
    assert_ok(read_after(SOME_ERROR, 0, &count));
    assert_true(count == 5);
}

TEST(a_fetch_that_fails_half_way_is_not_forgotten) {
    double count = 0;
    assert_int_equal(read_after(0, SOME_ERROR, &count), HIST_ERROR_GPU);
}

TEST(exact_sums_that_cannot_be_measured_stay_on_the_device) {
    hist_t *h = HIST(HIST_EXACT, unit_bins(1));
    hk_device_cells d;
    int64_t cells[3] = {0};
    attach(h, &d, cells);
    double count;
    reading = SOME_ERROR;
    assert_int_not_equal(hist_integral(h, 0, &count), HIST_OK);
    reading = 0;
    assert_ok(hist_integral(h, 0, &count));
    assert_int_equal(h->nentries, 5);
    detach_and_free(h);
}

TEST(only_a_read_of_the_bins_moves_them) {
    hist_t *h = HIST(0, unit_bins(1));
    hk_device_cells d;
    hk_cell cells[3] = {[1] = {5, 5}};
    attach(h, &d, cells);
    assert_entries(h, 5, 5);
    assert_ok(hist_set_title(h, "title"));
    assert_true(d.filled);
    assert_counts(h, 0, 5, 0);
    assert_false(d.filled);
    assert_entries(h, 5, 5);
    detach_and_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_read_of_the_bins_moves_them),
        cmocka_unit_test(a_device_that_cannot_be_entered_loses_nothing),
        cmocka_unit_test(a_fetch_that_fails_half_way_is_not_forgotten),
        cmocka_unit_test(exact_sums_that_cannot_be_measured_stay_on_the_device)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
