/* The two steps of hist_file_open, for a merge: it claims its output long before it writes. */
#ifndef HK_FILE_H
#define HK_FILE_H

#include "histkit/file.h"
#include "src/error.h"

/* If another writer has the file and `wait` is false, *file is NULL and the status HIST_OK. */
hist_status hk_file_claim(const char *path, hist_file_mode mode, bool wait, hist_file_t **file);
hist_status hk_file_start(hist_file_t *file);

#endif
