/* What the steps of a merge share.
 *
 * A survey lists every input and makes a catalog of their names. Then each pass sums a run of the
 * catalog that fits in memory, and writes it. Jobs share out the names and not the files, so every
 * sum is taken in the order of the inputs, however many jobs and passes there are. */
#ifndef HK_MERGE_H
#define HK_MERGE_H

#include "io/file/file.h"
#include "io/merge/catalog.h"
#include "io/merge/worker.h"

enum { HK_MAX_JOBS = 1024 };

typedef struct hk_input {
    const char *path;
    struct stat about; /* zeroed if it is missing */
    bool is_output;
    bool has_left_out; /* else each of its names has the kind that the catalog says */
    char *fault;       /* why it is skipped, or NULL */
} hk_input;

typedef struct hk_merge {
    hist_merge_options options;
    hk_watch watch;
    hk_input *inputs;
    size_t n_inputs;
    bool appends; /* input 0 is the output, and is not one of the caller's */
    hist_file_t *output;

    /* From the survey. */
    const hk_own_form *own_form; /* NULL where objects cross as histograms and numbers */
    hk_rules rules;
    hk_catalog catalog, left_out;
    bool keeps_output; /* the sums go into a copy of it, beside what else it holds */
} hk_merge;

static inline bool hk_uses_workers(const hk_merge *m) {
    return m->options.jobs > 1 || m->options.flags & HIST_ISOLATE;
}

static inline bool hk_may_skip(const hk_merge *m, size_t input) {
    return m->options.flags & HIST_SKIP_BAD && !m->inputs[input].is_output && !m->watch.stopped;
}

/* ---- inputs.c ---- */

/* Finds those that are missing or repeated, before the slow part starts. */
hist_status hk_check_inputs(hk_merge *m);
/* Leaves out an input for the latest failure. */
hist_status hk_skip_input(hk_input *input);
/* Free both even on failure. */
hist_status hk_open_input(const hk_merge *m, size_t input, hist_file_t **file, hk_listing *listing);
/* Whose fault a failure to read an input is. Call it straight after. */
hk_outcome hk_outcome_of(hist_status status);

/* ---- survey.c ---- */

/* A thorough survey also reads every object, to find all the bad inputs at once. */
hist_status hk_survey(hk_merge *m, bool thorough);

/* ---- pass.c ---- */

/* Sums the catalog into the output. `bad_input` says that skipping one might help. */
hk_outcome hk_sum_in_passes(hk_merge *m);

#endif
