/* Checking and opening the inputs of a merge. */
#include <stdlib.h>

#include "io/merge/merge.h"

#define ALLOW_REPEATS "--allow-repeats (allow_repeats=True, HIST_ALLOW_REPEATS)"

hk_outcome hk_outcome_of(hist_status status) {
    bool unreadable =
        status == HIST_ERROR_FORMAT || status == HIST_ERROR_IO || status == HIST_ERROR_NO_FILE;
    return (hk_outcome){status, unreadable && errno != EMFILE && errno != ENFILE};
}

hist_status hk_skip_input(hk_input *input) {
    input->skip_reason = hk_strdup(hist_last_error());
    return input->skip_reason ? HIST_OK : HIST_ERROR_MEMORY;
}

static hist_status stat_input(hk_merge *m, size_t i) {
    hk_input *input = &m->inputs[i];
    const hk_claim *output = &m->output->claim;
    if (stat(input->path, &input->about) == 0) {
        input->is_output = output->old >= 0 && hk_same_file(&input->about, &output->about_old);
        return HIST_OK;
    }
    input->about = (struct stat){0};
    hk_outcome outcome = hk_outcome_of(hk_at(input->path, hk_explain_missing(input->path)));
    return outcome.bad_input && hk_may_skip(m, i) ? hk_skip_input(input) : outcome.status;
}

/* Brings the same file together, in the order of the inputs. */
static int compare_files(const void *left, const void *right) {
    const hk_input *a = *(hk_input *const *)left, *b = *(hk_input *const *)right;
    if (a->about.st_dev != b->about.st_dev)
        return a->about.st_dev < b->about.st_dev ? -1 : 1;
    if (a->about.st_ino != b->about.st_ino)
        return a->about.st_ino < b->about.st_ino ? -1 : 1;
    return a < b ? -1 : 1;
}

static hist_status check_distinct(const hk_merge *m, const hk_input **sorted) {
    for (size_t i = 0; i < m->n_inputs; i++) {
        sorted[i] = &m->inputs[i];
        if (sorted[i]->is_output && i >= m->first_given)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s: this input is also the output; to add to it, give " ALLOW_REPEATS,
                           sorted[i]->path);
    }
    qsort(sorted, m->n_inputs, sizeof *sorted, compare_files);
    for (size_t i = 1; i < m->n_inputs; i++)
        if (!sorted[i]->skip_reason && hk_same_file(&sorted[i - 1]->about, &sorted[i]->about))
            return hk_fail(
                HIST_ERROR_VALUE,
                "%s: the same file as %s is given twice; to count it twice, give " ALLOW_REPEATS,
                sorted[i]->path, sorted[i - 1]->path);
    return HIST_OK;
}

hist_status hk_check_inputs(hk_merge *m) {
    for (size_t i = 0; i < m->n_inputs; i++) {
        HK_TRY(hk_poll_if_due(&m->progress));
        HK_TRY(stat_input(m, i));
    }
    if (m->options.flags & HIST_ALLOW_REPEATS)
        return HIST_OK;
    const hk_input **sorted = hk_alloc(m->n_inputs, sizeof *sorted);
    hist_status status = sorted ? check_distinct(m, sorted) : HIST_ERROR_MEMORY;
    free(sorted);
    return status;
}

hist_status hk_open_input(const hk_merge *m, size_t input, hist_file_t **file,
                          hk_listing *listing) {
    const hk_input *in = &m->inputs[input];
    errno = 0;
    *file = hist_file_open(in->path, HIST_FILE_READ);
    if (!*file)
        return hist_last_status();
    /* Each job and each pass opens the input anew, and all must see the same contents. */
    if (!hk_is_unchanged(&in->about, &(*file)->about))
        return hk_fail(HIST_ERROR_IO, "%s: it changed during the merge", in->path);
    const hk_format *format = (*file)->format;
    hk_view view = m->own_form && format->own_form == m->own_form ? HK_AS_STORED : HK_AS_VALUES;
    return hk_at(in->path, format->list((*file)->handle, "", view, listing));
}
