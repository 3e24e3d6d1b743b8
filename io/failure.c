#include "io/failure.h"

#include <string.h>

enum { LONGEST_PLACE = 600 }; /* bytes; a path and a name then leave room for the cause */

hist_status hk_at(const char *place, hist_status status) {
    if (!status)
        return HIST_OK;
    const char *cut = strlen(place) > LONGEST_PLACE ? "..." : "";
    return hk_fail(status, "%.*s%s: %s", LONGEST_PLACE, place, cut, hist_last_error());
}

hist_status hist_set_last_error(hist_status status, const char *message) {
    return hk_fail(status, "%s", message ? message : "");
}
