/* The plans of GPU fills for several cards, with no GPU. */
#include <stdlib.h>
#include <sys/param.h>

#include "check.h"
#include "kernels/cuda/plan/plan.h"

#define CARD(multiprocessors, shared_kib, cache_mib)                                               \
    { multiprocessors, ((shared_kib) << 10) - HK_STATIC_SHARED, (size_t)(cache_mib) << 20 }

enum { V100, T4, A100, H200, RTX_4070, N_CARDS };
static const hk_card CARDS[N_CARDS] = {CARD(80, 96, 6), CARD(40, 64, 4), CARD(108, 163, 40),
                                       CARD(132, 227, 60), CARD(46, 99, 36)};
#define EACH_CARD for (const hk_card *card = CARDS; card < CARDS + N_CARDS; card++)

enum { MANY = 1 << 26, MOST_WEIGHTS = 300, REGIONS = 11 };

/* Plans never read a column, so any addresses will do. */
#define ADDRESS(n) ((const char *)((uintptr_t)(n) << 40)) /* NOLINT(performance-no-int-to-ptr) */
#define SCRATCH ((char *)ADDRESS(1000))

/* A fill of float32 coordinates into one regular axis. */
typedef struct fill {
    hk_job job;
    hk_weight weights[MOST_WEIGHTS];
    hk_column regions[REGIONS];
    hk_tables tables[1];
} fill;

static fill *new_fill(uint32_t nbins, size_t rows, size_t n_weights) {
    fill *f = calloc(1, sizeof *f);
    double *edges = calloc(nbins + 1, sizeof *edges);
    for (uint32_t k = 0; k <= nbins; k++)
        edges[k] = k;
    f->tables->nbins = nbins;
    assert_true(hk_build_f64(f->tables, edges) && hk_build_f32(f->tables));
    free(edges);
    f->job =
        (hk_job){.stop = rows,
                 .n_axes = 1,
                 .axes = {{.column = {ADDRESS(1), 4, .type = HIST_F32}, f->tables, .stride = 1}},
                 .combinations = {.size = 1, .n = 1},
                 .n_weights = MAX(n_weights, 1),
                 .weights = f->weights,
                 .factor.constant = 1,
                 .n_regions = 1,
                 .block_cells = nbins + 2};
    f->weights->constant = 1;
    for (uint32_t k = 0; k < n_weights; k++)
        f->weights[k] = (hk_weight){.column = {ADDRESS(2 + k), 4, .type = HIST_F32}};
    return f;
}

static void free_fill(fill *f) {
    hk_free_tables(f->tables);
    free(f);
}

static void make_matrix(fill *f) {
    for (size_t k = 0, n = f->job.n_weights; k < n; k++)
        f->weights[k].column =
            (hk_column){ADDRESS(2) + 4 * k, (ptrdiff_t)(4 * n), .type = HIST_F32};
}

static void give_regions(fill *f, size_t n) {
    f->job.regions = f->regions;
    f->job.n_regions = n;
    for (size_t r = 0; r < n; r++)
        f->regions[r] = (hk_column){ADDRESS(400 + r), 1, .type = HIST_BOOL};
}

typedef struct summary {
    const hk_card *card;
    size_t scratch_size;
    size_t launches, transposed; /* weights */
    size_t adds;                 /* entries times weights and regions */
    hk_kernel kernel;            /* of the last launch, as is its first task */
    hk_task task;
} summary;

/* A jagged task takes only the entries of some events. The one that has event 0 stands for all. */
static void check_by_bin(summary *s, const hk_launch *launch, const hk_task *task) {
    const hk_variations *v = (const hk_variations *)launch->batch.words;
    size_t each = hk_sorted_size(task->has_factor, launch->kernel.sink == HK_TO_REGIONS);
    assert_true(task->bins_at + hk_ends_size(task->local_cells) + task->block_rows * each <=
                launch->shared_size);
    assert_true(2 * launch->shared_size <= s->card->shared_size);
    assert_true(task->block_rows && task->block_rows % HK_BY_BIN_THREADS == 0);
    assert_true((size_t)launch->blocks / v->n_groups * task->block_rows >= task->n);
    assert_in_range(task->n_weights, (v->n_groups - 1) * v->group_weights + 1,
                    v->n_groups * v->group_weights);
    assert_int_equal(launch->kernel.sink == HK_TO_REGIONS, v->n_regions > 1);
    s->adds += v->first_event ? 0 : (size_t)task->n * task->n_weights * MAX(v->n_regions, 1);
}

static void check_task(summary *s, const hk_launch *launch, const hk_task *task) {
    const hk_kernel *kernel = &launch->kernel;
    size_t end =
        (const char *)(hk_factor_of(task) + task->has_factor) - (const char *)&launch->batch;
    assert_true(end <= sizeof launch->batch.words);
    assert_true(task->n > 0 && task->n <= 1U << 31);
    assert_true(task->bins_at % 16 == 0 && task->bins_at < launch->shared_size);
    if (kernel->sink < HK_TO_GLOBAL && task->local_cells) {
        assert_true(task->local_cells * task->copies <= task->n_slots);
        size_t least = kernel->sink == HK_TO_COUNTERS ? HK_COUNTER_SIZE : HK_LIMBS_SIZE;
        assert_true(task->bins_at + task->n_slots * least <= launch->shared_size);
    }
    if (kernel->sink == HK_TO_GLOBAL)
        assert_in_range(task->n_slots, 1,
                        (launch->shared_size - task->bins_at) / HK_CACHE_SLOT_SIZE);
    if (task->n_parts) {
        assert_true(task->n_parts <= HK_MOST_PARTS && task->local_cells <= UINT16_MAX);
        assert_true((size_t)task->n_tiles * HK_BLOCK_TILE >= task->n);
        assert_true(HK_TOTALS_SIZE +
                        (size_t)task->n_tiles * hk_record_size(task->n_parts, kernel->w_size) <=
                    s->scratch_size);
    }
    if (kernel->loop == HK_BY_BIN)
        check_by_bin(s, launch, task);
    if (kernel->loop == HK_BY_PART || kernel->loop == HK_BY_BIN)
        return;
    assert_true((size_t)launch->blocks * task->block_rows >= task->n);
    s->adds += task->n;
}

static int check_launch(const hk_launch *launch, void *argument) {
    summary *s = argument;
    assert_true(launch->shared_size <= s->card->shared_size);
    assert_in_range(launch->threads, 32, HK_THREADS);
    const hk_task *first = hk_task_of(&launch->batch, 0);
    if (launch->kernel.loop == HK_TRANSPOSE) {
        size_t last = (size_t)(first->n - 1) * first->layer_step + first->n_weights;
        assert_true(first->scratch + last * launch->kernel.w_size <= SCRATCH + s->scratch_size);
        s->transposed += (size_t)first->n * first->n_weights;
        return 0;
    }
    assert_in_range(launch->blocks, 1,
                    launch->kernel.loop == HK_BY_BIN ? INT32_MAX / HK_BATCH_TASKS
                                                     : s->card->multiprocessors);
    for (unsigned t = 0; t < launch->n_tasks; t++)
        check_task(s, launch, hk_task_of(&launch->batch, t));
    s->launches++;
    s->kernel = launch->kernel;
    s->task = *hk_task_of(&launch->batch, 0);
    return 0;
}

/* Also checks that every launch fits the card, and that they add each entry once. */
static summary plan_with(const hk_card *card, const hk_job *jobs, size_t n, size_t scratch_size) {
    summary s = {card, .scratch_size = scratch_size};
    assert_int_equal(
        hk_plan_fills(card, jobs, n, (hk_scratch){SCRATCH, scratch_size}, check_launch, &s), 0);
    size_t adds = 0;
    for (size_t i = 0; i < n; i++)
        adds += jobs[i].stop * hk_count_layers(&jobs[i]);
    assert_int_equal(s.adds, adds);
    return s;
}

static summary plan(const hk_card *card, const hk_job *jobs, size_t n) {
    size_t wanted = hk_scratch_wanted(card, jobs, n);
    assert_true(wanted <= HK_MOST_SCRATCH);
    return plan_with(card, jobs, n, wanted);
}

static summary plan_bins(const hk_card *card, size_t nbins, size_t rows, size_t n_weights) {
    fill *f = new_fill((uint32_t)nbins, rows, n_weights);
    summary s = plan(card, &f->job, 1);
    free_fill(f);
    return s;
}

static void assert_kernel(summary s, hk_loop loop, hk_sink sink) {
    assert_int_equal(s.kernel.loop, loop);
    assert_int_equal(s.kernel.sink, sink);
}

static void plan_variants(const hk_card *card, fill *f) {
    for (unsigned variant = 0; variant < 12; variant++) {
        f->job.cell_type = variant % 3;
        f->job.value =
            (hk_column){variant % 3 == HK_PROFILE_CELL ? ADDRESS(500) : NULL, 8, .type = HIST_F64};
        f->job.offsets = (hk_column){variant / 3 % 2 ? ADDRESS(501) : NULL, 8, .type = HIST_I64};
        f->job.stop_event = f->job.offsets.data ? 7 : 0;
        if (variant == 6 && f->job.n_weights > 1)
            make_matrix(f);
        else if (variant == 6)
            f->weights->column.type = HIST_I32;
        plan(card, &f->job, 1);
    }
}

TEST(every_plan_fits_its_card_and_adds_each_entry_once) {
    const size_t rows[] = {1, 100000, MANY + 1}, weights[] = {0, 1, 3, 12, 101, MOST_WEIGHTS};
    for (uint32_t nbins = 1; nbins < 400000; nbins = nbins * 3 / 2 + 1) {
        for (size_t k = 0; k < LENGTH(weights); k++)
            for (size_t i = 0; i < LENGTH(rows); i++) {
                fill *f = new_fill(nbins, rows[i], weights[k]);
                EACH_CARD plan_variants(card, f);
                free_fill(f);
            }
    }
}

TEST(bins_stay_in_shared_memory_up_to_each_cards_limit) {
    EACH_CARD for (size_t weighted = 0; weighted < 2; weighted++) {
        hk_sink sink = weighted ? HK_TO_LIMBS : HK_TO_COUNTERS;
        size_t slots =
            weighted ? card->shared_size / HK_LIMBS_SIZE : card->shared_size / HK_COUNTER_SIZE - 32;
        size_t most = slots / 2 * 2 - 2;
        assert_kernel(plan_bins(card, most, MANY, weighted), HK_DENSE, sink);
        assert_kernel(plan_bins(card, most + 1, MANY, weighted), HK_BY_PART, sink);
        assert_kernel(plan_bins(card, most + 1, 1000, weighted), HK_GENERAL, HK_TO_GLOBAL);
    }
}

TEST(a_larger_card_gets_more_copies) {
    const unsigned copies[N_CARDS] = {16, 8, 32, 32, 16};
    EACH_CARD assert_int_equal(plan_bins(card, 200, MANY, 1).task.copies, copies[card - CARDS]);
}

TEST(less_scratch_takes_more_launches_and_none_still_fills) {
    fill *f = new_fill(1000000, MANY, 1);
    EACH_CARD {
        assert_int_equal(plan(card, &f->job, 1).launches, 2);
        assert_in_range(plan_with(card, &f->job, 1, 64 << 20).launches, 14, 16);
        assert_kernel(plan_with(card, &f->job, 1, 1 << 20), HK_GENERAL, HK_TO_GLOBAL);
        assert_kernel(plan_with(card, &f->job, 1, 0), HK_GENERAL, HK_TO_GLOBAL);
    }
    f->weights->column = (hk_column){ADDRESS(2), 8, .type = HIST_F64};
    assert_kernel(plan(&CARDS[V100], &f->job, 1), HK_BY_PART, HK_TO_LIMBS);
    assert_int_equal(hk_scratch_wanted(&CARDS[T4], &f->job, 1), 0); /* a tile does not fit */
    free_fill(f);
}

TEST(more_than_32_bits_of_rows_are_cut) {
    EACH_CARD assert_int_equal(plan_bins(card, 10, (1UL << 32) + 1, 1).launches, 3);
}

TEST(a_matrix_is_read_once_and_in_place) {
    fill *f = new_fill(1000, MANY, 101);
    make_matrix(f);
    EACH_CARD {
        summary s = plan(card, &f->job, 1);
        assert_kernel(s, HK_BY_BIN, HK_TO_REGISTERS);
        assert_int_equal(s.launches, 1);
        assert_int_equal(s.transposed, 0);
    }
    free_fill(f);
}

TEST(fills_that_share_columns_of_weights_transpose_them_once) {
    const size_t rows[] = {1, 200000, MANY + 1};
    for (size_t i = 0; i < 2 * LENGTH(rows); i++) {
        fill *f = new_fill(40, rows[i / 2], 41);
        give_regions(f, REGIONS);
        f->job.factor.column = (hk_column){i % 2 ? ADDRESS(399) : NULL, 8, .type = HIST_F64};
        hk_job jobs[30];
        for (size_t j = 0; j < LENGTH(jobs); j++)
            jobs[j] = f->job;
        EACH_CARD {
            summary s = plan(card, jobs, LENGTH(jobs));
            assert_kernel(s, HK_BY_BIN, HK_TO_REGIONS);
            assert_int_equal(s.transposed, 41 * rows[i / 2]);
            assert_int_equal(plan_with(card, jobs, 3, 1 << 20).transposed, 41 * rows[i / 2]);
            assert_int_equal(plan_with(card, jobs, 1, 0).kernel.sink, HK_TO_LIMBS);
        }
        free_fill(f);
    }
}

TEST(the_weights_of_events_are_transposed_in_pieces) {
    fill *f = new_fill(40, MANY, 41);
    give_regions(f, 2);
    f->job.offsets = (hk_column){ADDRESS(501), 8, .type = HIST_I64};
    f->job.stop_event = MANY / 3;
    for (size_t k = 0; k < f->job.n_weights; k++)
        f->weights[k].column.per_event = true;
    EACH_CARD assert_int_equal(plan(card, &f->job, 1).transposed, 41UL * (MANY / 3));
    free_fill(f);
}

TEST(small_fills_share_launches) {
    fill *f = new_fill(25, 200000, 1);
    hk_job *jobs = calloc(200, sizeof *jobs);
    for (size_t i = 0; i < 200; i++)
        jobs[i] = f->job;
    EACH_CARD assert_in_range(plan(card, jobs, 200).launches, 13, 17);
    free(jobs);
    free_fill(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_fits_its_card_and_adds_each_entry_once),
        cmocka_unit_test(bins_stay_in_shared_memory_up_to_each_cards_limit),
        cmocka_unit_test(a_larger_card_gets_more_copies),
        cmocka_unit_test(less_scratch_takes_more_launches_and_none_still_fills),
        cmocka_unit_test(more_than_32_bits_of_rows_are_cut),
        cmocka_unit_test(a_matrix_is_read_once_and_in_place),
        cmocka_unit_test(fills_that_share_columns_of_weights_transpose_them_once),
        cmocka_unit_test(the_weights_of_events_are_transposed_in_pieces),
        cmocka_unit_test(small_fills_share_launches)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
