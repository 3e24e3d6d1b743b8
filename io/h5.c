/* The lock around libhdf5, its errors, and opening files and groups. */
#include "io/h5.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/disk.h"

/* More attributes than a histogram has, so that they stay in the group's header. */
enum { COMPACT_ATTRIBUTES = 64 };

hk_h5_lists hk_lists;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static H5E_auto2_t host_printer;
static void *host_printer_data;
static bool met_external_link;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

/* A fork waits for the lock, so that no child starts in the middle of another thread's call. */
static void guard_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *file,
                          const char *object, unsigned *flags, hid_t access, void *data) {
    met_external_link = true;
    return -1;
}
// NOLINTEND(misc-unused-parameters)
#pragma GCC diagnostic pop

static void make_lists(void) {
    hk_lists = (hk_h5_lists){H5Pcreate(H5P_DATASET_ACCESS), H5Pcreate(H5P_LINK_CREATE),
                             H5Pcreate(H5P_GROUP_CREATE), H5Pcreate(H5P_DATASET_CREATE)};
    H5Pset_elink_cb(hk_lists.access, refuse_link, NULL);
    H5Pset_char_encoding(hk_lists.link, H5T_CSET_UTF8);
    H5Pset_obj_track_times(hk_lists.group, false);
    H5Pset_attr_phase_change(hk_lists.group, COMPACT_ATTRIBUTES, 0);
    H5Pset_obj_track_times(hk_lists.compact, false);
    H5Pset_layout(hk_lists.compact, H5D_COMPACT);
}

void hk_h5_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    lock();
    H5Eget_auto2(H5E_DEFAULT, &host_printer, &host_printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (!hk_lists.access)
        make_lists();
}

void hk_h5_leave(void) {
    H5Eset_auto2(H5E_DEFAULT, host_printer, host_printer_data);
    unlock();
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

void hk_h5_record(hist_status status, const char *verb, const char *what) {
    hk_tag cause = {"HDF5 gave no cause"};
    if (met_external_link)
        cause = (hk_tag){"links to other files are not followed"};
    else
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
    met_external_link = false;
    hk_record(status, "cannot %s %s: %s", verb, what, cause.text);
}

hist_status hk_open_to_read(const char *path, hid_t *file) {
    /* HDF5 would not tell a missing file from a damaged one, and would wait on a pipe. */
    int fd;
    struct stat about;
    HK_TRY(hk_open_regular(path, &fd, &about));
    close(fd);
    if (about.st_size == 0)
        return hk_fail(HIST_ERROR_FORMAT, "the file is empty");
    *file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    return hk_read_ok(*file, "it as HDF5");
}

hist_status hk_open_group(hid_t parent, const char *name, hid_t *group) {
    *group = H5Oopen(parent, name, hk_lists.access);
    HK_TRY(hk_read_ok(*group, name));
    if (H5Iget_type(*group) != H5I_GROUP)
        return hk_fail(HIST_ERROR_FORMAT, "%s is not a group", name);
    return HIST_OK;
}

hist_status hk_has_link(hid_t group, const char *name, bool *has) {
    htri_t found = H5Lexists(group, name, H5P_DEFAULT);
    *has = found > 0;
    return hk_read_ok(found, name);
}

hist_status hk_has_attribute(hid_t object, const char *name, bool *has) {
    htri_t found = H5Aexists(object, name);
    *has = found > 0;
    return hk_read_ok(found, name);
}
