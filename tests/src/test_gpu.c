/* The GPU calls, from a program that does not link CUDA. */
#include <stdio.h>

#include "bins.h"

enum { SKIPPED = 77 }; /* as tests/CMakeLists.txt tells CTest */

TEST(host_data_fills_the_same_bins_as_on_the_cpu) {
    const double x[] = {0, 1, nextafter(1, 0), 2, -1, NAN}, w[] = {1, -3, 0.5, 2, 4, 8};
    hist_t *h = HIST(0, unit_bins(2));
    assert_ok(hist_fill_gpu(h, x, w, LENGTH(x)));
    assert_ok(hist_fill(h, x, NULL, 1));
    assert_ok(hist_fill_gpu(h, NULL, NULL, 0));
    assert_false(hist_gpu_busy(h));
    assert_counts(h, 4, 2.5, -3, 10);
    assert_sumw2(h, 16, 2.25, 9, 68);
    assert_entries(h, 4, 7);
    hist_free(h);

    hist_t *gpu = HIST(0, unit_bins(2), hist_axis_log(3, 1, 8)), *cpu = hist_copy(gpu);
    assert_ok(hist_fill_2d_gpu(gpu, x, w, w, LENGTH(x)));
    assert_ok(hist_fill_2d(cpu, x, w, w, LENGTH(x)));
    assert_true(are_equal(gpu, cpu));
    hist_free(gpu);
    hist_free(cpu);
}

/* The counts cannot be copied back without CUDA, so they serve as the data of further fills. */
TEST(counts_stay_on_the_device) {
    int device = HIST_GPU;
    double *counts = hist_gpu_alloc(3 * sizeof *counts, &device);
    assert_non_null(counts);
    assert_true(device >= HIST_CUDA(0));
    hist_t *h = HIST(0, unit_bins(3));
    const hist_input input = INPUT(VALUES(0, 0, 2, 7));
    assert_fails(hist_gpu_bincounts(h, &input, counts, 2, NULL), HIST_ERROR_VALUE, "3 bins");
    assert_fails(hist_gpu_bincounts(h, &input, (double[3]){0}, 3, NULL), HIST_ERROR_VALUE,
                 "device memory");
    assert_ok(hist_gpu_bincounts(h, &input, counts, 3, NULL));
    assert_entries(h, 0, 0);

    assert_ok(hist_fill_gpu(h, DOUBLES(0, 1, 2), counts, 3));
    assert_counts(h, 0, 2, 0, 1, 0);
    const hist_fill_options async = {.size = sizeof async, .flags = HIST_ASYNC, .device = device};
    assert_ok(hist_fill_columns(h, &INPUT({.data = counts, .length = 3}), &async));
    assert_ok(hist_gpu_wait(NULL));
    assert_false(hist_gpu_busy(h));
    assert_counts(h, 0, 3, 1, 2, 0);
    hist_gpu_free(counts);
    hist_free(h);
}

TEST(bins_are_read_on_the_device) {
    int device = HIST_GPU;
    double *counts = hist_gpu_alloc(8 * sizeof *counts, &device), *sumw2 = counts + 4;
    hist_t *h = HIST(0, unit_bins(2)), *copy = HIST(0, unit_bins(8));
    assert_int_equal(hist_gpu_device(h), HIST_GPU);
    assert_ok(hist_fill_gpu(h, DOUBLES(0, 1, 1, 5), DOUBLES(2, 3, 4, 5), 4));
    assert_int_equal(hist_gpu_device(h), device);
    assert_fails(hist_gpu_get_bins(h, counts, NULL, 4, 0, NULL), HIST_ERROR_VALUE, "2 bins");
    assert_fails(hist_gpu_get_bins(h, counts, (double[2]){0}, 2, 0, NULL), HIST_ERROR_VALUE,
                 "sumw2 must be in device memory");
    assert_ok(hist_gpu_get_bins(h, counts, sumw2, 4, HIST_FLOW, NULL));
    assert_ok(hist_fill_gpu(copy, DOUBLES(0, 1, 2, 3, 4, 5, 6, 7), counts, 8));
    assert_counts(copy, 0, 0, 2, 7, 5, 0, 4, 25, 25, 0);
    assert_ok(hist_gpu_wait_on(device, NULL));
    hist_gpu_free(counts);
    hist_free(copy);
    hist_free(h);
}

TEST(devices_are_named_and_checked) {
    int count = 0;
    char name[4] = "";
    assert_ok(hist_gpu_count(&count));
    assert_ok(hist_gpu_name(HIST_CUDA(count - 1), name, sizeof name));
    assert_int_equal(strlen(name), 3);
    assert_fails(hist_gpu_name(HIST_CUDA(count), name, sizeof name), HIST_ERROR_VALUE,
                 "there is no GPU");
    assert_not_made(hist_gpu_alloc(8, &(int){HIST_CPU}), HIST_ERROR_VALUE, "neither");
    assert_not_made(hist_gpu_alloc((size_t)1 << 50, &(int){HIST_GPU}), HIST_ERROR_MEMORY, "memory");
}

TEST(without_a_gpu_every_call_says_so_and_nothing_is_filled) {
    const hist_status none = HIST_ERROR_NO_GPU;
    const char *why = "no usable GPU: ";
    double x[] = {0};
    int count = 1;
    hist_t *h = HIST(0, unit_bins(1)), *plane = HIST(0, unit_bins(1), unit_bins(1));
    assert_fails(hist_gpu_count(&count), none, why);
    assert_int_equal(count, 0);
    assert_fails(hist_fill_gpu(h, x, NULL, 1), none, why);
    assert_fails(hist_fill_2d_gpu(plane, x, x, NULL, 1), none, why);
    assert_fails(hist_gpu_bincounts(h, &INPUT(VALUES(0)), x, 1, NULL), none, why);
    assert_fails(hist_gpu_name(HIST_GPU, (char[8]){0}, 8), none, why);
    assert_fails(hist_gpu_wait(NULL), none, why);
    assert_fails(hist_gpu_get_bins(h, x, NULL, 1, 0, NULL), none, why);
    assert_not_made(hist_gpu_alloc(8, &(int){HIST_GPU}), none, why);
    assert_entries(h, 0, 0);
    assert_entries(plane, 0, 0);
    hist_free(h);
    hist_free(plane);
}

int main(void) {
    const struct CMUnitTest with[] = {cmocka_unit_test(host_data_fills_the_same_bins_as_on_the_cpu),
                                      cmocka_unit_test(counts_stay_on_the_device),
                                      cmocka_unit_test(bins_are_read_on_the_device),
                                      cmocka_unit_test(devices_are_named_and_checked)};
    const struct CMUnitTest without[] = {
        cmocka_unit_test(without_a_gpu_every_call_says_so_and_nothing_is_filled)};
    if (hist_gpu_count(&(int){0}) == HIST_OK)
        return cmocka_run_group_tests(with, NULL, NULL);
    printf("The GPU tests cannot run: %s\n", hist_last_error());
    const char *required = getenv("HISTKIT_REQUIRE_GPU");
    if (cmocka_run_group_tests(without, NULL, NULL) || (required && strcmp(required, "1") == 0))
        return EXIT_FAILURE;
    return SKIPPED;
}
