/* A sink that gives a large histogram's memory back to the system as its cells are sent. The worker
 * and the merge then hold one copy of it between them, and not two. */
#ifndef HK_GIVE_BACK_H
#define HK_GIVE_BACK_H

#include "io/pack.h"

bool hk_is_large(const hist_t *h);
/* Packs h, which must be known to one thread, and frees it. */
hist_status hk_pack_and_free(hist_t *h, const hk_sink *sink);

#endif
