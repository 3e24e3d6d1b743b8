/* Says what memory later chunks will read. Adding takes longer than finding cells, so it is while
 * adding that the fetches must be under way. They make masked, jagged and profile fills 1.1 to 1.4
 * times as fast. */
#ifndef HK_PREFETCH_H
#define HK_PREFETCH_H

#include "kernels/cpu/path.h"

/* `in_pass` is for a pass that adds as it goes, and itself fetches the arrays it reads in place. */
void hk_look_ahead(hk_streams *ahead, const hk_chunk *chunk, const hk_job *job, bool in_pass);

#endif
