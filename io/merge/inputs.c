#include "io/merge/inputs.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "io/failure.h"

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

static hist_status check_distinct(const char *const *inputs, size_t n_inputs, identity *files,
                                  size_t n) {
    qsort(files, n, sizeof *files, compare_identities);
    for (const identity *b = files + 1, *a = files; b < files + n; a++, b++) {
        if (a->device != b->device || a->inode != b->inode)
            continue;
        if (b->input == n_inputs)
            return hk_fail(HIST_ERROR_VALUE,
                           "%s: this input is also the output; allow repeats to add to it",
                           inputs[a->input]);
        return hk_fail(HIST_ERROR_VALUE,
                       "%s: the same file as %s is given twice; allow repeats to count it twice",
                       inputs[b->input], inputs[a->input]);
    }
    return HIST_OK;
}

hist_status hk_check_inputs(const char *output, const char *const *inputs, size_t n_inputs,
                            unsigned flags) {
    identity *files = hk_alloc(n_inputs + 1, sizeof *files);
    hist_status status = files ? HIST_OK : HIST_ERROR_MEMORY;
    size_t n = 0;
    for (size_t i = 0; !status && i <= n_inputs; i++) {
        struct stat about;
        if (stat(i < n_inputs ? inputs[i] : output, &about) == 0)
            files[n++] = (identity){about.st_dev, about.st_ino, i};
        else if (i < n_inputs && !(flags & HIST_SKIP_BAD))
            status = hk_at(inputs[i], hk_system_error("cannot open it"));
    }
    if (!status && !(flags & HIST_ALLOW_REPEATS))
        status = check_distinct(inputs, n_inputs, files, n);
    free(files);
    return status;
}
