/* Failures that say where they happened. */
#ifndef HK_FAILURE_H
#define HK_FAILURE_H

#include "src/error.h"

/* Records errno, after the words `doing`. */
hist_status hk_system_error(const char *doing);
/* Puts "place: " before the latest failure's message, if `status` is one. */
hist_status hk_at(const char *place, hist_status status);

#endif
