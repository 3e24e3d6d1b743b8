/* Runs a test in an empty folder of its own. */
#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"

static inline int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                               __attribute__((unused)) int kind,
                               __attribute__((unused)) struct FTW *walk) {
    return remove(path);
}

static char scratch_folder[32];

static inline int enter_scratch(__attribute__((unused)) void **state) {
    snprintf(scratch_folder, sizeof scratch_folder, "/tmp/histkit-test-XXXXXX");
    return !mkdtemp(scratch_folder) || chdir(scratch_folder);
}

static inline int leave_scratch(__attribute__((unused)) void **state) {
    return chdir("/") || nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#endif
