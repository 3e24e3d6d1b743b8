/* Streams host columns to the device through a few staging buffers of fixed size, so input of any
 * length needs the same memory. One thread cannot copy pageable memory as fast as the bus takes it,
 * so several threads do. Each fills one of its stages while the other is sent and binned.
 *
 * The jobs go in rounds, usually just one. A round's rows are cut into steps of about one stage. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cpu/threads.h"
#include "kernels/cuda/stage.h"

/* The most columns in one round: one row of each must still fit in a stage. */
enum { MOST_COLUMNS = HK_STAGE_SIZE / (2 * HK_PIECE_ALIGNMENT) };

/* A little less than a stage, so that few steps need halving. */
enum { STEP_SIZE = HK_STAGE_SIZE / 16 * 15 };

typedef struct copier {
    hk_stage_slice slice;
    size_t turn;
    bool started;
    hk_gpu_error error;
} copier;

typedef struct feed {
    const hk_gpu_scope *scope;
    hk_job *jobs;
    size_t n;
    hk_launcher *launch;
    void *argument;
    size_t most_jobs, most_columns; /* in one round */
    bool has_layers, pageable;
    size_t n_steps;
    atomic_size_t next_step;
    copier copiers[HK_MOST_COPIERS];
} feed;

static hk_gpu_error feed_span(feed *f, size_t who, double from, double to) {
    copier *c = &f->copiers[who];
    const hk_stage *stage = &f->scope->context->stages[who][c->turn % HK_STAGES];
    hk_gpu_scope staged = *f->scope;
    staged.stream = stage->stream;
    staged.stage_scratch = stage->scratch;
    HK_CUDA(hk_cut_slice(&c->slice, &staged, f->jobs, f->n, from, to, stage));
    if (c->slice.size > HK_STAGE_SIZE) {
        HK_CUDA(feed_span(f, who, from, (from + to) / 2));
        return feed_span(f, who, (from + to) / 2, to);
    }
    c->turn++;
    HK_CUDA(cudaStreamSynchronize(stage->stream));
    HK_CUDA(hk_send_slice(&c->slice, stage));
    return f->launch(&staged, c->slice.jobs, f->n, f->argument, &c->started);
}

static void run_copier(void *context, size_t who) {
    feed *f = context;
    hk_gpu_error error = who ? (hk_gpu_error)cudaSetDevice(f->scope->device) : 0;
    double steps = (double)f->n_steps;
    for (size_t step; !error && (step = f->next_step++) < f->n_steps;)
        error = feed_span(f, who, (double)step / steps, (double)(step + 1) / steps);
    for (size_t s = 0; s < HK_STAGES; s++) {
        hk_gpu_error late = cudaStreamSynchronize(f->scope->context->stages[who][s].stream);
        error = error ? error : late;
    }
    f->copiers[who].error = error;
}

static hk_gpu_error reserve_stage(hk_stage *stage, bool with_scratch) {
    if (with_scratch && !stage->scratch)
        HK_CUDA(cudaMalloc((void **)&stage->scratch, HK_STAGE_SIZE));
    if (!stage->device)
        HK_CUDA(cudaMalloc((void **)&stage->device, HK_STAGE_SIZE));
    if (!stage->pinned && cudaHostAlloc((void **)&stage->pinned, HK_STAGE_SIZE, 0))
        return HK_NO_HOST_MEMORY;
    return stage->stream
               ? 0
               : (hk_gpu_error)cudaStreamCreateWithFlags(&stage->stream, cudaStreamNonBlocking);
}

static hk_gpu_error reserve_copier(feed *f, size_t who) {
    hk_stage_slice *slice = &f->copiers[who].slice;
    slice->jobs = calloc(f->most_jobs, sizeof *slice->jobs);
    slice->weights = calloc(f->most_columns, sizeof *slice->weights);
    slice->regions = calloc(f->most_columns, sizeof *slice->regions);
    slice->pieces = calloc(f->most_columns, sizeof *slice->pieces);
    if (!slice->jobs || !slice->weights || !slice->regions || !slice->pieces)
        return HK_NO_HOST_MEMORY;
    for (size_t s = 0; s < HK_STAGES; s++)
        HK_CUDA(reserve_stage(&f->scope->context->stages[who][s], f->has_layers));
    return 0;
}

/* Takes the next jobs, up to MOST_COLUMNS columns in all, and sets the number of steps they
 * need. */
static hk_gpu_error start_round(feed *f, hk_job *jobs, const hk_job *end) {
    f->jobs = jobs;
    f->n = 0;
    for (size_t columns = 0; jobs + f->n < end; f->n++) {
        columns += hk_count_columns(&jobs[f->n]);
        if (columns > MOST_COLUMNS)
            break;
    }
    hk_stage_slice *whole = &f->copiers[0].slice;
    HK_CUDA(hk_cut_slice(whole, f->scope, jobs, f->n, 0, 1, f->scope->context->stages[0]));
    f->n_steps = whole->size / STEP_SIZE + 1;
    f->next_step = 0;
    return 0;
}

static size_t copiers_for(const feed *f, size_t threads) {
    size_t useful = f->pageable ? f->n_steps / HK_STAGES : 1;
    if (useful < 2)
        return 1;
    threads = threads ? threads : hk_allowed_threads();
    return MIN(threads, MIN(useful, HK_MOST_COPIERS));
}

/* Everything is reserved before the first launch, so running out of memory loses nothing. */
static hk_gpu_error run_rounds(feed *f, hk_job *jobs, size_t n, size_t threads) {
    const hk_job *end = jobs + n;
    HK_CUDA(reserve_copier(f, 0));
    HK_CUDA(start_round(f, jobs, end));
    size_t n_copiers = copiers_for(f, threads);
    for (size_t who = 1; who < n_copiers; who++)
        HK_CUDA(reserve_copier(f, who));
    for (;;) {
        hk_in_parallel(n_copiers, run_copier, f);
        for (size_t who = 0; who < n_copiers; who++)
            HK_CUDA(f->copiers[who].error);
        if (f->jobs + f->n == end)
            return 0;
        HK_CUDA(start_round(f, f->jobs + f->n, end));
    }
}

hk_gpu_error hk_feed(const hk_gpu_scope *scope, hk_job *jobs, size_t n, size_t threads,
                     hk_launcher *launch, void *argument, bool *started) {
    size_t columns = 0;
    bool on_host = false, pageable = false, has_layers = false;
    for (hk_job *job = jobs; job < jobs + n; job++)
        for (size_t i = 0; i < hk_count_columns(job); i++, columns++) {
            const hk_column *column = hk_nth_column(job, i);
            has_layers |= hk_count_layers(job) > 1;
            on_host |= hk_on_host(column);
            pageable |= hk_on_host(column) && column->place == HK_PAGEABLE;
        }
    if (!on_host)
        return launch(scope, jobs, n, argument, started);

    /* The stages have streams of their own, so the caller's must have produced its data first. */
    HK_CUDA(hk_gpu_wait(scope));
    feed f = {.scope = scope,
              .launch = launch,
              .argument = argument,
              .has_layers = has_layers,
              .pageable = pageable,
              .most_jobs = MIN(n, MOST_COLUMNS),
              .most_columns = MIN(columns, MOST_COLUMNS)};
    pthread_mutex_lock(&scope->context->stages_lock);
    hk_gpu_error error = run_rounds(&f, jobs, n, threads);
    pthread_mutex_unlock(&scope->context->stages_lock);
    for (copier *c = f.copiers; c < f.copiers + HK_MOST_COPIERS; c++) {
        *started |= c->started;
        free(c->slice.jobs);
        free(c->slice.weights);
        free(c->slice.regions);
        free(c->slice.pieces);
    }
    return error;
}
