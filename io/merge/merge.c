/* Merging files: the steps in order. See merge.h. */
#include "io/merge/merge.h"

#include <poll.h>
#include <stdlib.h>

enum {
    FLAGS = HK_FORMAT_FLAGS | HIST_OVERWRITE | HIST_APPEND | HIST_SKIP_BAD | HIST_ONLY_HISTOGRAMS |
            HIST_NO_TREES | HIST_ALLOW_REPEATS | HIST_ISOLATE
};

static hist_status take_options(hist_merge_options *options, const hist_merge_options *given) {
    HK_TRY(hk_read_sized(hist_merge_options, options, given));
    HK_TRY(hk_check_flags(options->flags, FLAGS));
    if (!(options->tolerance >= 0 && options->tolerance < 0.5))
        return hk_fail(HIST_ERROR_VALUE,
                       "the tolerance is a fraction of a bin, from 0 to below 0.5, not %s",
                       hk_digits(options->tolerance).text);
    if (options->jobs > HK_MAX_JOBS)
        return hk_fail(HIST_ERROR_VALUE, "%zu jobs are past the limit of %d", options->jobs,
                       HK_MAX_JOBS);
    if (options->compression < HIST_AS_FIRST_INPUT)
        return hk_fail(HIST_ERROR_VALUE, "%d is not a compression setting", options->compression);
    options->jobs = options->jobs ? options->jobs : 1;
    options->memory = options->memory ? options->memory : HIST_MERGE_MEMORY;
    return HIST_OK;
}

static hist_status check_paths(const char *const *paths, size_t n) {
    if (n == 0)
        return hk_fail(HIST_ERROR_VALUE, "there are no input files");
    HK_TRY(hk_given(paths));
    for (size_t i = 0; i < n; i++)
        if (!paths[i])
            return hk_fail(HIST_ERROR_VALUE, "input %zu is NULL", i);
    return HIST_OK;
}

/* If the caller can cancel, the wait for another writer is a loop that polls the caller. */
static hist_status claim_output(hk_merge *m, const char *path) {
    unsigned flags = m->options.flags;
    hist_file_mode mode = flags & HIST_APPEND      ? HIST_FILE_ADD
                          : flags & HIST_OVERWRITE ? HIST_FILE_REPLACE
                                                   : HIST_FILE_CREATE;
    for (;; poll(NULL, 0, HK_POLL_MILLISECONDS)) {
        HK_TRY(hk_file_claim(path, mode | (flags & HK_FORMAT_FLAGS), !m->options.cancelled,
                             &m->output));
        if (m->output)
            return HIST_OK;
        HK_TRY(hk_poll_caller(&m->progress));
    }
}

static hist_status take_inputs(hk_merge *m, const char *output, const char *const *paths,
                               size_t n) {
    const hk_claim *claim = &m->output->claim;
    m->first_given =
        m->options.flags & HIST_APPEND && claim->old >= 0 && claim->about_old.st_size > 0;
    m->inputs = hk_alloc(n + 1, sizeof *m->inputs);
    if (!m->inputs)
        return HIST_ERROR_MEMORY;
    if (m->first_given)
        m->inputs[m->n_inputs++].path = output;
    for (size_t i = 0; i < n; i++)
        m->inputs[m->n_inputs++].path = paths[i];
    return hk_check_inputs(m);
}

static hk_outcome try_merging(hk_merge *m, bool thorough) {
    hist_status status = hk_survey(m, thorough);
    m->output->mode = m->keeps_output ? HIST_FILE_ADD : HIST_FILE_REPLACE;
    if (!status)
        status = hk_file_start(m->output, m->rules.compression);
    return status ? (hk_outcome){.status = status} : hk_sum_in_passes(m);
}

/* Damage inside an object is found only when part of its file is already in the sums. To skip that
 * file whole, the merge starts again, with a thorough survey that finds all such files. */
static hist_status merge_good_inputs(hk_merge *m) {
    hk_outcome outcome = try_merging(m, false);
    if (!outcome.bad_input || !(m->options.flags & HIST_SKIP_BAD) || m->progress.cancelled)
        return outcome.status;
    hk_file_discard(m->output);
    return try_merging(m, true).status;
}

static hist_status report(hk_merge *m, hist_merge_event event, size_t input, const char *text) {
    if (m->options.report(m->options.context, event, input - m->first_given, text))
        return HIST_OK;
    return hk_cancel(&m->progress);
}

static hist_status report_all(hk_merge *m) {
    const hk_entry *left_out = m->left_out.entries;
    for (size_t i = m->first_given; m->options.report && i < m->n_inputs; i++) {
        const hk_input *input = &m->inputs[i];
        for (size_t k = 0; k < m->left_out.n; k++)
            if (left_out[k].first_input == i)
                HK_TRY(report(m, HIST_LEFT_OUT, i, left_out[k].name));
        HK_TRY(input->skip_reason ? report(m, HIST_SKIPPED, i, input->skip_reason)
                                  : report(m, HIST_MERGED, i, input->path));
    }
    return hk_poll_caller(&m->progress);
}

static hist_status run(hk_merge *m, const char *output, const char *const *inputs, size_t n) {
    HK_TRY(check_paths(inputs, n));
    HK_TRY(claim_output(m, output));
    HK_TRY(take_inputs(m, output, inputs, n));
    HK_TRY(merge_good_inputs(m));
    HK_TRY(report_all(m));
    return hist_file_commit(m->output);
}

hist_status hist_merge_files(const char *output, const char *const *inputs, size_t n,
                             const hist_merge_options *options) {
    hk_merge m = {.progress.caller = &m.options};
    HK_TRY(take_options(&m.options, options));
    hist_status status = run(&m, output, inputs, n);
    hist_file_free(m.output);
    for (size_t i = 0; i < m.n_inputs; i++)
        free(m.inputs[i].skip_reason);
    free(m.inputs);
    hk_free_catalog(&m.catalog);
    hk_free_catalog(&m.left_out);
    return m.progress.cancelled ? hk_cancel(&m.progress) : status;
}
