#include "io/failure.h"

hist_status hk_at(const char *place, hist_status status) {
    return status ? hk_fail(status, "%s: %s", place, hist_last_error()) : HIST_OK;
}

hist_status hist_set_last_error(hist_status status, const char *message) {
    return hk_fail(status, "%s", message ? message : "");
}
