/* What the steps of a merge share.
 *
 * A survey lists every input and makes a catalog of their names. Then each pass sums as many
 * consecutive entries of the catalog as fit in memory, and writes them. Jobs share out the names
 * and not the files, so every sum is taken in the order of the inputs, however many jobs and passes
 * there are. A job runs in a forked worker, unless it is the only one and need not be isolated. */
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
    bool has_left_out; /* if not, each of its names has the kind that the catalog gives */
    char *skip_reason; /* NULL unless it is skipped */
} hk_input;

typedef struct hk_merge {
    hist_merge_options options;
    hk_progress progress;
    hk_input *inputs;
    size_t n_inputs;
    size_t first_given; /* by the caller: 1 when appending, where input 0 is the output */
    hist_file_t *output;

    /* From the survey. */
    const hk_own_form *own_form; /* NULL where objects are converted to hk_value */
    hk_rules rules;
    hk_catalog catalog, left_out;
    bool keeps_output; /* the sums go into a copy of the old output, whose other objects stay */
} hk_merge;

static inline bool hk_uses_workers(const hk_merge *m) {
    return m->options.jobs > 1 || m->options.flags & HIST_ISOLATE;
}

static inline bool hk_may_skip(const hk_merge *m, size_t input) {
    return m->options.flags & HIST_SKIP_BAD && !m->inputs[input].is_output &&
           !m->progress.cancelled;
}

/* ---- inputs.c ---- */

/* Finds the inputs that are missing or repeated, before the slow part starts. */
hist_status hk_check_inputs(hk_merge *m);
/* Skips an input, with the latest failure as the reason. */
hist_status hk_skip_input(hk_input *input);
/* Opens and lists an input. Free the file and the listing even on failure. */
hist_status hk_open_input(const hk_merge *m, size_t input, hist_file_t **file, hk_listing *listing);
/* Whether a failure to read an input is the fault of that input. It looks at errno. */
hk_outcome hk_outcome_of(hist_status status);

/* ---- survey.c ---- */

/* A thorough survey also reads every object, to find all the bad inputs at once. */
hist_status hk_survey(hk_merge *m, bool thorough);

/* ---- pass.c ---- */

/* Sums the catalog into the output. `bad_input` says that skipping an input might help. */
hk_outcome hk_sum_in_passes(hk_merge *m);

#endif
