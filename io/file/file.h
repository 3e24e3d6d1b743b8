/* The file handle. A merge takes hist_file_open in two steps, since it claims its output long
 * before it writes. */
#ifndef HK_FILE_H
#define HK_FILE_H

#include "io/file/format.h"

enum { HK_FORMAT_FLAGS = HIST_FHIST | HIST_UHI | HIST_ROOT, HK_LONGEST_NAME = 4096 };

struct hist_file {
    char *path;
    hist_file_mode mode;
    unsigned flags; /* the format that was asked for */
    const hk_format *format;
    void *handle; /* the format's; NULL before the start and after the commit */
    int fd;       /* of a file that is read, or -1 */
    struct stat about;
    hk_claim claim;

    /* The latest selection, sorted. It spares reads the search for their names. */
    hk_listing selected;
    const char **names, **histogram_names;
    bool selected_all;
};

/* Learns the format, and for writing takes the file's turn. If another writer has it and `wait` is
 * false, *file is NULL and the status HIST_OK. */
hist_status hk_file_claim(const char *path, unsigned mode, bool wait, hist_file_t **file);
hist_status hk_file_start(hist_file_t *file, int compression);
/* Drops what was written, and keeps the turn, so that it can be started again. */
void hk_file_discard(hist_file_t *file);
/* hist_file_write, for either kind of value. */
hist_status hk_file_write(hist_file_t *file, const char *name, const hk_value *value,
                          unsigned flags);

/* Records why a path, which stat has just refused, cannot be opened. */
hist_status hk_explain_missing(const char *path);
/* Fails once the file is committed. */
hist_status hk_check_open(const hist_file_t *file);
/* Checks a caller's name, and drops a leading slash. */
hist_status hk_take_name(const char **name);
/* As the format's `find`, for a name that was taken. */
hist_status hk_file_find(hist_file_t *file, const char *name, hk_item *item);
void hk_drop_selection(hist_file_t *file);

#endif
