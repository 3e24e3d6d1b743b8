/* Several threads on one histogram. The totals show a lost entry, and ThreadSanitizer a race. */
#include <pthread.h>
#include <stdio.h>

#include "bins.h"

enum { ROUNDS = 60, SMALL = 10, LARGE = 1 << 19, LARGE_EVERY = 20 };

/* Both have a growing integer axis and a regular one. */
static hist_t *shared, *twin;
static double values[LARGE];

static hist_t *empty(void) {
    return HIST(0, hist_axis_integers(NULL, 0, HIST_GROW), unit_bins(8));
}

static hist_status fill(hist_t *h, int64_t category, size_t n) {
    const hist_fill_options options = {.size = sizeof options, .threads = 2};
    const hist_column label = COLUMN(HIST_PER_CALL, HIST_I64, int64_t, category);
    return hist_fill_columns(h, &INPUT(label, {.data = values, .length = n}), &options);
}

static hist_status fill_small(int round) {
    return fill(shared, round, SMALL);
}

static hist_status fill_large(int round) {
    return round % LARGE_EVERY ? HIST_OK : fill(shared, -round, LARGE);
}

static hist_status push(int round) {
    return hist_push_atomic(shared, DOUBLES(round % 7, 1), 1);
}

/* In both orders, which would deadlock if the locks were taken as given. */
static hist_status fill_both(int round) {
    const hist_input input = INPUT(COLUMN(HIST_PER_CALL, HIST_I32, int32_t, round), VALUES(3));
    hist_t *hists[] = {shared, twin, shared};
    return hist_fill_many(hists + round % 2, (hist_input[]){input, input}, 2, NULL);
}

static hist_status merge_in(int round) {
    hist_t *part = empty();
    bool failed = fill(part, 1000 + round, SMALL) || hist_merge(shared, part);
    hist_free(part);
    return failed ? hist_last_status() : HIST_OK;
}

/* A snapshot must never show half a fill. */
static hist_status read_out(int round) {
    hist_t *copy = round % 2 ? hist_copy(shared) : empty();
    double integral = 0;
    uint64_t nentries = 0;
    bool equal;
    bool failed = (round % 2 == 0 && hist_merge(copy, shared)) ||
                  hist_equal(twin, shared, &equal) || hist_integral(copy, 0, &integral) ||
                  hist_get_entries(copy, &nentries, NULL) || hist_scale(shared, 1) ||
                  hist_nbins(shared, 0) < hist_nbins(copy, 0);
    hist_free(copy);
    return failed || integral != (double)nentries ? HIST_ERROR_VALUE : HIST_OK;
}

/* Each thread must see its own message. */
static hist_status make_mistakes(int round) {
    char own[32];
    snprintf(own, sizeof own, "no axis %d:", 2 + round);
    hist_rename_axis(shared, 2 + (size_t)round, "x", NULL);
    return strstr(hist_last_error(), own) ? HIST_OK : HIST_ERROR_VALUE;
}

typedef struct worker {
    hist_status (*step)(int round);
    pthread_t thread;
    hist_status status; /* cmocka's assertions work in the main thread only */
} worker;

static pthread_barrier_t start;

static void *work(void *argument) {
    worker *self = argument;
    pthread_barrier_wait(&start);
    for (int round = 0; round < ROUNDS && !self->status; round++)
        self->status = self->step(round);
    return NULL;
}

/* Two threads for each step. */
static void run_together(hist_status (*const *steps)(int), size_t n) {
    worker workers[16];
    pthread_barrier_init(&start, NULL, 2 * n);
    for (size_t i = 0; i < 2 * n; i++) {
        workers[i] = (worker){.step = steps[i % n]};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < 2 * n; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);
    for (size_t i = 0; i < 2 * n; i++)
        assert_int_equal(workers[i].status, HIST_OK);
}

TEST(filling_reading_and_merging_at_once) {
    hist_status (*const steps[])(int) = {fill_small, fill_large, push,         fill_both,
                                         merge_in,   read_out,   make_mistakes};
    for (size_t i = 0; i < LARGE; i++)
        values[i] = (double)(i % 8);
    shared = empty();
    twin = empty();
    run_together(steps, LENGTH(steps));
    hist_t *together = shared;
    shared = empty();
    for (size_t i = 0; i < 2 * LENGTH(steps); i++)
        for (int round = 0; round < ROUNDS; round++)
            assert_ok(steps[i / 2](round));
    assert_true(are_equal(together, shared));
    const int total = 2 * (ROUNDS * (2 * SMALL + 2) + ROUNDS / LARGE_EVERY * LARGE);
    assert_entries(together, total, total);
    hist_free(together);
    hist_free(shared);
    hist_free(twin);
}

static hist_status push_plainly(int round) {
    return hist_push_atomic(shared, DOUBLES(round % 2), 1);
}

/* Enough bins that the threads of a fill add straight into the histogram. */
static hist_status fill_in_place(int round) {
    const hist_fill_options options = {.size = sizeof options, .threads = 2};
    const hist_input input = INPUT({.data = values, .length = LARGE});
    return round ? HIST_OK : hist_fill_columns(shared, &input, &options);
}

TEST(pushing_beside_a_fill_of_many_bins) {
    for (size_t i = 0; i < LARGE; i++)
        values[i] = (double)i;
    shared = HIST(0, unit_bins(LARGE));
    run_together((hist_status(*[])(int)){push_plainly, fill_in_place}, 2);
    assert_ok(hist_get_bins(shared, values, NULL, LARGE, 0));
    for (size_t i = 0; i < LARGE; i++)
        assert_true(values[i] == (i < 2 ? 2 + ROUNDS : 2));
    hist_free(shared);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(filling_reading_and_merging_at_once),
                                       cmocka_unit_test(pushing_beside_a_fill_of_many_bins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
