/* Merging files. Histograms are added as they are read, unless bad inputs are to be skipped: then
 * each input is read and checked whole before any of it is added. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "histkit/file.h"
#include "io/failure.h"
#include "io/file/file.h"
#include "io/merge/inputs.h"
#include "io/merge/sum.h"
#include "io/merge/worker.h"

enum { MAX_JOBS = 1024 };

typedef struct merge {
    hist_merge_options options;
    const char *const *inputs;
    size_t n, n_merged;
    hk_watch watch;
    hk_worker *workers; /* worker i reads inputs i, i + n_workers and so on */
    size_t n_workers;
    hk_sum sum;
} merge;

/* The input that is being merged. */
typedef struct input {
    merge *merge;
    size_t number, n_histograms;
    hk_list held; /* its histograms, until it is known to be good */
    hk_list others;
    hk_blame blame;
} input;

static hist_status check_arguments(const merge *m) {
    const hist_merge_options *options = &m->options;
    HK_TRY(hk_check_flags(options->flags, HIST_OVERWRITE | HIST_UHI | HIST_SKIP_BAD |
                                              HIST_ALLOW_REPEATS | HIST_ISOLATE));
    if (!(options->tolerance >= 0 && options->tolerance < 0.5))
        return hk_fail(HIST_ERROR_VALUE,
                       "the tolerance is a fraction of a bin, from 0 to below 0.5, not %s",
                       hk_digits(options->tolerance).text);
    if (options->jobs > MAX_JOBS)
        return hk_fail(HIST_ERROR_VALUE, "%zu jobs are past the limit of %d", options->jobs,
                       MAX_JOBS);
    if (m->n == 0)
        return hk_fail(HIST_ERROR_VALUE, "there are no input files");
    HK_TRY(hk_given(m->inputs));
    for (size_t i = 0; i < m->n; i++)
        if (!m->inputs[i])
            return hk_fail(HIST_ERROR_VALUE, "input %zu is NULL", i);
    return HIST_OK;
}

static hist_status report(merge *m, hist_merge_event event, size_t number, const char *text) {
    if (m->options.report && !m->options.report(m->options.context, event, number, text))
        return hk_cancel(&m->watch);
    return HIST_OK;
}

static hist_status add(const input *in, const char *name, hist_t *h) {
    merge *m = in->merge;
    const char *path = m->inputs[in->number], *warning;
    HK_TRY(hk_add_to_sum(&m->sum, name, h, path, &warning));
    if (warning && m->options.warn) {
        char text[2048];
        snprintf(text, sizeof text, "%s: %s: %s", path, name, warning);
        m->options.warn(m->options.context, in->number, text);
    }
    return hk_ask_if_due(&m->watch);
}

static hist_status receive(void *context, const char *name, hist_t *h) {
    input *in = context;
    in->n_histograms++;
    if (in->merge->options.flags & HIST_SKIP_BAD) {
        HK_TRY(hk_append(&in->held, name, h));
        return hk_ask_if_due(&in->merge->watch);
    }
    return add(in, name, h);
}

static void empty(input *in) {
    hk_free_list(&in->held);
    hk_free_list(&in->others);
    in->n_histograms = 0;
}

static hist_status start_worker(merge *m, size_t first) {
    return hk_start_worker(&m->workers[first % m->n_workers], m->inputs, m->n, first, m->n_workers,
                           &m->watch);
}

static hist_status read_input(input *in) {
    merge *m = in->merge;
    const hk_receiver receiver = {.receive = receive, .context = in};
    if (!m->n_workers)
        return hk_read_input_file(m->inputs[in->number], &receiver, &in->others, &in->blame);
    hk_worker *worker = &m->workers[in->number % m->n_workers];
    in->blame = HK_THE_SYSTEM;
    if (!worker->pid)
        HK_TRY(start_worker(m, in->number));
    return hk_receive_input(worker, &receiver, &in->others, &in->blame);
}

static hist_status read_and_check(input *in) {
    hist_status status = read_input(in);
    /* An earlier input may have corrupted the worker. So if none of this one is in the sum yet, a
     * new worker tries it again. */
    if (in->blame == HK_A_CRASH && in->n_histograms == in->held.n) {
        empty(in);
        status = read_input(in);
    }
    HK_TRY(status);
    /* A job may have had nothing to save, but a file with only other things is the wrong file. */
    if (in->n_histograms == 0 && in->others.n > 0)
        return hk_fail(HIST_ERROR_FORMAT, "it holds no histograms");
    for (size_t i = 0; i < in->held.n; i++)
        HK_TRY(hk_check_addend(&in->merge->sum, in->held.names[i], in->held.hists[i]));
    return HIST_OK;
}

static hist_status add_held(input *in) {
    for (size_t i = 0; i < in->held.n; i++) {
        hist_t *h = in->held.hists[i];
        in->held.hists[i] = NULL;
        HK_TRY(add(in, in->held.names[i], h));
    }
    return HIST_OK;
}

static hist_status merge_input(merge *m, input *in) {
    const char *path = m->inputs[in->number];
    hist_status status = hk_at(path, read_and_check(in));
    bool bad_input = status && status != HIST_ERROR_MEMORY && in->blame != HK_THE_SYSTEM;
    if (bad_input && m->options.flags & HIST_SKIP_BAD && !m->watch.stopped)
        return report(m, HIST_SKIPPED, in->number, hist_last_error());
    HK_TRY(status);
    HK_TRY(hk_at(path, add_held(in)));
    m->n_merged++;
    for (size_t k = 0; k < in->others.n; k++) {
        bool first;
        HK_TRY(hk_note_other(&m->sum, in->others.names[k], &first));
        if (first)
            HK_TRY(report(m, HIST_LEFT_OUT, in->number, in->others.names[k]));
    }
    return report(m, HIST_MERGED, in->number, path);
}

static hist_status start_workers(merge *m) {
    size_t jobs = m->options.jobs ? m->options.jobs : 1;
    if (jobs == 1 && !(m->options.flags & HIST_ISOLATE))
        return HIST_OK;
    m->workers = hk_alloc(jobs, sizeof *m->workers);
    if (!m->workers)
        return HIST_ERROR_MEMORY;
    m->n_workers = jobs < m->n ? jobs : m->n;
    /* libhdf5 starts once here, and not again in each worker. */
    HK_TRY(hk_check_headroom());
    hk_h5_enter();
    hk_h5_leave();
    for (size_t i = 0; i < m->n_workers; i++)
        HK_TRY(start_worker(m, i));
    return HIST_OK;
}

static hist_status merge_inputs(merge *m) {
    hist_status status = start_workers(m);
    for (size_t i = 0; !status && i < m->n; i++) {
        input in = {.merge = m, .number = i};
        status = merge_input(m, &in);
        empty(&in);
    }
    for (size_t i = 0; i < m->n_workers; i++)
        hk_end_worker(&m->workers[i]);
    free(m->workers);
    if (!status && m->n_merged == 0)
        return hk_fail(HIST_ERROR_FORMAT, "every input is bad; the last: %s", hist_last_error());
    return status;
}

static hist_status write_sum(merge *m, hist_file_t *file) {
    HK_TRY(hk_file_start(file));
    hk_list *sums = &m->sum.histograms;
    for (size_t i = 0; i < sums->n; i++) {
        HK_TRY(hist_file_write(file, sums->hists[i], sums->names[i], m->options.flags & HIST_UHI));
        HK_TRY(hk_ask_if_due(&m->watch));
        /* libhdf5's caches grow into the memory that this gives back. */
        hist_free(sums->hists[i]);
        sums->hists[i] = NULL;
    }
    HK_TRY(hk_ask_now(&m->watch));
    return hist_file_commit(file);
}

static hist_status claim_output(merge *m, const char *output, hist_file_t **file) {
    hist_file_mode mode = m->options.flags & HIST_OVERWRITE ? HIST_FILE_REPLACE : HIST_FILE_CREATE;
    for (;; poll(NULL, 0, HK_WATCH_MILLISECONDS)) {
        HK_TRY(hk_file_claim(output, mode, !m->watch.cancelled, file));
        if (*file)
            return HIST_OK;
        HK_TRY(hk_ask_now(&m->watch));
    }
}

static hist_status run(merge *m, const char *output, hist_file_t **file) {
    HK_TRY(claim_output(m, output, file));
    HK_TRY(hk_check_inputs(output, m->inputs, m->n, m->options.flags));
    HK_TRY(merge_inputs(m));
    return write_sum(m, *file);
}

hist_status hist_merge_files(const char *output, const char *const *inputs, size_t n,
                             const hist_merge_options *options) {
    merge m = {.inputs = inputs, .n = n};
    HK_TRY(hk_read_sized(hist_merge_options, &m.options, options));
    HK_TRY(check_arguments(&m));
    m.sum.tolerance = m.options.tolerance;
    m.watch = (hk_watch){.cancelled = m.options.cancelled, .context = m.options.context};
    hist_file_t *file = NULL;
    hist_status status = run(&m, output, &file);
    hist_file_free(file);
    hk_free_sum(&m.sum);
    return m.watch.stopped ? hk_cancel(&m.watch) : status;
}
