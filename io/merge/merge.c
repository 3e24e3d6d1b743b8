/* Merging files. Each input is read and checked whole before any of it is added. */
#include <stdlib.h>
#include <sys/stat.h>

#include "io/failure.h"
#include "io/merge/readers.h"
#include "io/merge/sum.h"

enum { MAX_JOBS = 1024 };

typedef struct merge {
    hist_merge_options options;
    const char *const *inputs;
    size_t n, n_merged;
    hk_readers readers;
    hk_sum sum;
} merge;

static hist_status check_arguments(const merge *m) {
    const hist_merge_options *options = &m->options;
    HK_TRY(hk_check_flags(options->flags,
                          HIST_OVERWRITE | HIST_UHI | HIST_SKIP_BAD | HIST_ALLOW_REPEATS));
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

typedef struct identity {
    uint64_t device, inode;
    size_t input; /* the output counts as the last */
} identity;

static int compare_identities(const void *left, const void *right) {
    const identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->input < b->input ? -1 : 1;
}

static hist_status check_distinct(const merge *m, identity *files, size_t n) {
    qsort(files, n, sizeof *files, compare_identities);
    for (const identity *b = files + 1, *a = files; b < files + n; a++, b++) {
        if (a->device != b->device || a->inode != b->inode)
            continue;
        if (b->input == m->n)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s: this input is also the output; allow repeats to add to it",
                           m->inputs[a->input]);
        return hk_fail(HIST_ERROR_VALUE,
                       "%s: the same file as %s is given twice; allow repeats to count it twice",
                       m->inputs[b->input], m->inputs[a->input]);
    }
    return HIST_OK;
}

/* Finds repeated and missing inputs before the slow part starts. */
static hist_status check_files(const merge *m, const char *output) {
    identity *files = hk_alloc(m->n + 1, sizeof *files);
    hist_status status = files ? HIST_OK : HIST_ERROR_MEMORY;
    size_t n = 0;
    for (size_t i = 0; !status && i <= m->n; i++) {
        struct stat about;
        if (stat(i < m->n ? m->inputs[i] : output, &about) == 0)
            files[n++] = (identity){about.st_dev, about.st_ino, i};
        else if (i < m->n && !(m->options.flags & HIST_SKIP_BAD))
            status = hk_at(m->inputs[i], hk_system_error("cannot open it"));
    }
    if (!status && !(m->options.flags & HIST_ALLOW_REPEATS))
        status = check_distinct(m, files, n);
    free(files);
    return status;
}

static hist_status report(const merge *m, hist_merge_event event, size_t input, const char *text) {
    if (m->options.report && !m->options.report(m->options.context, event, input, text))
        return hk_fail(HIST_ERROR_VALUE, "the merge was cancelled");
    return HIST_OK;
}

static hist_status read_and_check(merge *m, hk_contents *contents) {
    HK_TRY(hk_read_next(&m->readers, contents));
    /* A job may have had nothing to save, but a file with only other things is the wrong file. */
    if (contents->histograms.n == 0 && contents->others.n > 0)
        return hk_fail(HIST_ERROR_FORMAT, "it holds no histograms");
    return hk_check_addend(&m->sum, &contents->histograms);
}

static hist_status merge_input(merge *m, size_t i, hk_contents *contents) {
    const char *path = m->inputs[i];
    hist_status status = hk_at(path, read_and_check(m, contents));
    bool bad_input = status && status != HIST_ERROR_MEMORY && !m->readers.lost_worker;
    if (bad_input && m->options.flags & HIST_SKIP_BAD)
        return report(m, HIST_SKIPPED, i, hist_last_error());
    HK_TRY(status);
    HK_TRY(hk_at(path, hk_add(&m->sum, &contents->histograms, path)));
    m->n_merged++;
    for (size_t k = 0; k < contents->others.n; k++) {
        bool first;
        HK_TRY(hk_note_other(&m->sum, contents->others.names[k], &first));
        if (first)
            HK_TRY(report(m, HIST_LEFT_OUT, i, contents->others.names[k]));
    }
    return report(m, HIST_MERGED, i, path);
}

static hist_status merge_inputs(merge *m) {
    hist_status status = hk_start_readers(&m->readers, m->inputs, m->n, m->options.jobs);
    for (size_t i = 0; !status && i < m->n; i++) {
        hk_contents contents = {0};
        status = merge_input(m, i, &contents);
        hk_free_contents(&contents);
    }
    hk_stop_readers(&m->readers);
    if (!status && m->n_merged == 0)
        return hk_fail(HIST_ERROR_FORMAT, "every input is bad; the last: %s", hist_last_error());
    return status;
}

static hist_status merge_into(merge *m, hist_file_t *file, const char *output) {
    HK_TRY(check_files(m, output));
    HK_TRY(merge_inputs(m));
    hk_list *sums = &m->sum.histograms;
    for (size_t i = 0; i < sums->n; i++) {
        HK_TRY(hist_file_write(file, sums->hists[i], sums->names[i], m->options.flags & HIST_UHI));
        /* The file's image grows into the memory that this gives back. */
        hist_free(sums->hists[i]);
        sums->hists[i] = NULL;
    }
    return hist_file_commit(file);
}

hist_status hist_merge_files(const char *output, const char *const *inputs, size_t n,
                             const hist_merge_options *options) {
    merge m = {.inputs = inputs, .n = n};
    HK_TRY(hk_read_merge_options(&m.options, options));
    HK_TRY(check_arguments(&m));
    m.sum.tolerance = m.options.tolerance;
    hist_file_t *file = hist_file_open(output, m.options.flags & HIST_OVERWRITE ? HIST_FILE_REPLACE
                                                                                : HIST_FILE_CREATE);
    hist_status status = file ? merge_into(&m, file, output) : hist_last_status();
    hist_file_free(file);
    hk_free_sum(&m.sum);
    return status;
}
