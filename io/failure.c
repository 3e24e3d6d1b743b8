#include "io/failure.h"

#include <errno.h>
#include <string.h>

hist_status hk_system_error(const char *doing) {
    hist_status status = errno == ENOENT   ? HIST_ERROR_NO_FILE
                         : errno == ENOMEM ? HIST_ERROR_MEMORY
                                           : HIST_ERROR_IO;
    return hk_fail(status, "%s: %s", doing, strerror(errno));
}

hist_status hk_at(const char *place, hist_status status) {
    return status ? hk_fail(status, "%s: %s", place, hist_last_error()) : HIST_OK;
}

hist_status hist_set_last_error(hist_status status, const char *message) {
    return hk_fail(status, "%s", message ? message : "");
}
