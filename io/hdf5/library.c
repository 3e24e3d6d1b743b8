/* The lock around libhdf5, and its errors. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "io/hdf5/disk.h"
#include "src/fork_gate.h"

/* The most memory that a sound file needs: a chunk of 4 GiB, compressed and uncompressed. */
#define LARGEST_NEED ((size_t)8 << 30)

enum {
    HEADROOM = 8 << 20,          /* for a few of our chunks, and some growth of libhdf5's caches */
    HISTOGRAM_HEADER_BYTES = 600 /* of a 1D one with a name and a label */
};

hk_h5_constants hk_h5;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static H5E_auto2_t program_printer; /* how the program had libhdf5 report errors */
static void *program_printer_data;
static const char *refusal;

static bool can_map(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

bool hk_has_headroom(void) {
    return can_map(HEADROOM);
}

hist_status hk_check_headroom(void) {
    return hk_has_headroom() ? HIST_OK : hk_fail(HIST_ERROR_MEMORY, "out of memory for libhdf5");
}

herr_t hk_h5_refuse(const char *cause) {
    refusal = cause;
    return -1;
}

static herr_t refuse_link(HK_UNUSED const char *parent_file, HK_UNUSED const char *parent_group,
                          HK_UNUSED const char *file, HK_UNUSED const char *object,
                          HK_UNUSED unsigned *flags, HK_UNUSED hid_t access, HK_UNUSED void *data) {
    return hk_h5_refuse("links to other files are not followed");
}

static void make_constants(void) {
    hk_h5 = (hk_h5_constants){.driver = hk_register_driver(),
                              .access = H5Pcreate(H5P_DATASET_ACCESS),
                              .link = H5Pcreate(H5P_LINK_CREATE),
                              .group = H5Pcreate(H5P_GROUP_CREATE),
                              .unchecked = H5Pcreate(H5P_DATASET_XFER),
                              .compact = H5Pcreate(H5P_DATASET_CREATE),
                              .boolean = H5Tenum_create(H5T_NATIVE_INT8),
                              .variable_text = H5Tcopy(H5T_C_S1)};
    H5Pset_elink_cb(hk_h5.access, refuse_link, NULL);
    H5Pset_char_encoding(hk_h5.link, H5T_CSET_UTF8);
    H5Pset_obj_track_times(hk_h5.group, false);
    H5Pset_attr_phase_change(hk_h5.group, HK_COMPACT_ATTRIBUTES, 0);
    hk_h5.histogram_group = H5Pcopy(hk_h5.group);
    H5Pset_est_link_info(hk_h5.histogram_group, 1, HISTOGRAM_HEADER_BYTES);
    H5Pset_edc_check(hk_h5.unchecked, H5Z_DISABLE_EDC);
    H5Pset_obj_track_times(hk_h5.compact, false);
    H5Pset_layout(hk_h5.compact, H5D_COMPACT);
    H5Tenum_insert(hk_h5.boolean, "FALSE", &(int8_t){0});
    H5Tenum_insert(hk_h5.boolean, "TRUE", &(int8_t){1});
    H5Tset_size(hk_h5.variable_text, H5T_VARIABLE);
    H5Tset_cset(hk_h5.variable_text, H5T_CSET_UTF8);
}

static void silence(void) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

bool hk_h5_lock(void) {
    hk_hold_forks();
    pthread_mutex_lock(&mutex);
    refusal = NULL;
    errno = hk_recent_write_error = 0;
    H5open();
    H5Eget_auto2(H5E_DEFAULT, &program_printer, &program_printer_data);
    silence();
    /* The constants are missing at first, and again after the program has called H5close. */
    H5L_elink_traverse_t callback = NULL;
    H5Pget_elink_cb(hk_h5.access, &callback, NULL);
    if (callback != refuse_link)
        make_constants();
    return true;
}

void hk_h5_unlock(HK_UNUSED const bool *held) {
    H5Eset_auto2(H5E_DEFAULT, program_printer, program_printer_data);
    pthread_mutex_unlock(&mutex);
    hk_allow_forks();
}

void hk_h5_close(const hid_t *id) {
    if (*id > 0)
        H5Idec_ref(*id);
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *data) {
    hk_tag *cause = data;
    if (depth == 0 && error->desc)
        snprintf(cause->text, sizeof cause->text, "%.*s", (int)strcspn(error->desc, "\n"),
                 error->desc);
    return 0;
}

/* libhdf5 also fails to allocate when a damaged file asks for an absurd amount. The file gets the
 * blame only if there is room for the most that a sound one could need. */
static bool ran_out_of_memory(void) {
    return !can_map(errno == ENOMEM ? LARGEST_NEED : HEADROOM);
}

bool hk_h5_record(hist_status status, const char *verb, const char *what) {
    if (ran_out_of_memory()) {
        hk_record(HIST_ERROR_MEMORY, "cannot %s %s: libhdf5 is out of memory", verb, what);
        return false;
    }
    /* libhdf5 1.10 leaks a header whose checksum is wrong, and complains as the process exits. */
    static bool silent_at_exit;
    if (!silent_at_exit)
        silent_at_exit = atexit(silence) == 0;
    hk_tag cause = {"HDF5 gave no cause"};
    if (refusal)
        snprintf(cause.text, sizeof cause.text, "%s", refusal);
    else
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    refusal = NULL;
    hk_record(status, "cannot %s %s: %s", verb, what, cause.text);
    return true;
}
