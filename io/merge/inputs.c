/* Checking and opening the inputs of a merge. */
#include <stdlib.h>

#include "io/merge/merge.h"

hk_outcome hk_outcome_of(hist_status status) {
    bool unreadable =
        status == HIST_ERROR_FORMAT || status == HIST_ERROR_IO || status == HIST_ERROR_NO_FILE;
    return (hk_outcome){status, unreadable && errno != EMFILE && errno != ENFILE};
}

hist_status hk_skip_input(hk_input *input) {
    input->fault = hk_strdup(hist_last_error());
    return input->fault ? HIST_OK : HIST_ERROR_MEMORY;
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static hist_status look_at(hk_merge *m, size_t i) {
    hk_input *input = &m->inputs[i];
    const hk_claim *output = &m->output->claim;
    if (stat(input->path, &input->about) == 0) {
        input->is_output = output->old >= 0 && same_file(&input->about, &output->about_old);
        return HIST_OK;
    }
    input->about = (struct stat){0};
    hk_outcome outcome = hk_outcome_of(hk_at(input->path, hk_explain_missing(input->path)));
    return outcome.bad_input && hk_may_skip(m, i) ? hk_skip_input(input) : outcome.status;
}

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
        if (sorted[i]->is_output && i >= m->appends)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s: this input is also the output; allow repeats to add to it",
                           sorted[i]->path);
    }
    qsort(sorted, m->n_inputs, sizeof *sorted, compare_files);
    for (size_t i = 1; i < m->n_inputs; i++)
        if (!sorted[i]->fault && same_file(&sorted[i - 1]->about, &sorted[i]->about))
            return hk_fail(
                HIST_ERROR_VALUE,
                "%s: the same file as %s is given twice; allow repeats to count it twice",
                sorted[i]->path, sorted[i - 1]->path);
    return HIST_OK;
}

hist_status hk_check_inputs(hk_merge *m) {
    for (size_t i = 0; i < m->n_inputs; i++) {
        HK_TRY(hk_ask_if_due(&m->watch));
        HK_TRY(look_at(m, i));
    }
    if (m->options.flags & HIST_ALLOW_REPEATS)
        return HIST_OK;
    const hk_input **sorted = hk_alloc(m->n_inputs, sizeof *sorted);
    hist_status status = sorted ? check_distinct(m, sorted) : HIST_ERROR_MEMORY;
    free(sorted);
    return status;
}

/* Each job and each pass opens it anew, and all must see one state of it. */
static hist_status check_unchanged(const struct stat *then, const struct stat *now) {
    if (same_file(then, now) && then->st_size == now->st_size &&
        memcmp(&then->st_mtim, &now->st_mtim, sizeof now->st_mtim) == 0)
        return HIST_OK;
    return hk_fail(HIST_ERROR_IO, "it changed during the merge");
}

hist_status hk_open_input(const hk_merge *m, size_t input, hist_file_t **file,
                          hk_listing *listing) {
    const hk_input *in = &m->inputs[input];
    errno = 0;
    *file = hist_file_open(in->path, HIST_FILE_READ);
    if (!*file)
        return hist_last_status();
    HK_TRY(hk_at(in->path, check_unchanged(&in->about, &(*file)->about)));
    const hk_format *format = (*file)->format;
    hk_view view = m->own_form && format->own_form == m->own_form ? HK_AS_STORED : HK_AS_VALUES;
    return hk_at(in->path, format->list((*file)->handle, "", view, listing));
}
