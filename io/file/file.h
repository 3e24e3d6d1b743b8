/* The inside of hist_file_t. */
#ifndef HK_FILE_H
#define HK_FILE_H

#include "io/file/format.h"

enum { HK_FORMAT_FLAGS = HIST_FHIST | HIST_UHI | HIST_ROOT, HK_LONGEST_NAME = 4096 };

struct hist_file {
    char *path;
    hist_file_mode mode;
    unsigned asked_format; /* one of HK_FORMAT_FLAGS, or 0 */
    const hk_format *format;
    void *handle;      /* the format's; NULL before the start and after the commit */
    int fd;            /* of a file that is read, or -1 */
    struct stat about; /* likewise */
    hk_claim claim;    /* on a file that is written */

    /* The latest selection, sorted. Reading one of its names needs no search in the file. */
    hk_listing selected;
    const char **names; /* of its items, for the caller */
    bool is_list;       /* it is from hist_file_list */
};

/* hist_file_open in two steps, since a merge locks its output long before it writes. The first
 * finds the format and, for writing, takes the write lock. If another writer holds that and `wait`
 * is false, it gives HIST_OK and a NULL *file. */
hist_status hk_file_claim(const char *path, unsigned mode, bool wait, hist_file_t **file);
hist_status hk_file_start(hist_file_t *file, int compression);
/* Drops what was written, and keeps the lock, so that the file can be started again. */
void hk_file_discard(hist_file_t *file);
/* hist_file_write, for either kind of value. */
hist_status hk_file_write(hist_file_t *file, const char *name, const hk_value *value,
                          unsigned flags);

/* Fails once the file is committed. */
hist_status hk_check_open(const hist_file_t *file);
/* Checks a caller's name, and drops a leading slash. */
hist_status hk_take_name(const char **name);
/* As the format's `find`, for a name that hk_take_name has checked. */
hist_status hk_file_find(hist_file_t *file, const char *name, hk_item *item);
void hk_drop_selection(hist_file_t *file);

#endif
