#include "src/object.h"
static inline void hk_drop_finders(hist_t *h) {
    (void)h;
}
