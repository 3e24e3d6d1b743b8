/* Failures that say where they happened. */
#ifndef HK_FAILURE_H
#define HK_FAILURE_H

#include <errno.h>
#include <string.h>

#include "src/error.h"

/* Records errno, after the words `doing`. Inline, so that analysers see that it is a failure. */
static inline hist_status hk_system_error(const char *doing) {
    hist_status status = errno == ENOENT   ? HIST_ERROR_NO_FILE
                         : errno == ENOMEM ? HIST_ERROR_MEMORY
                                           : HIST_ERROR_IO;
    return hk_fail(status, "%s: %s", doing, strerror(errno));
}

/* Puts "place: " before the latest failure's message, if `status` is one. */
hist_status hk_at(const char *place, hist_status status);

#endif
