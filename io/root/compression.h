/* The payload of a record: plain, or blocks that each name their algorithm. */
#ifndef HK_ROOT_COMPRESSION_H
#define HK_ROOT_COMPRESSION_H

#include "io/root/bytes.h"

/* Appends the payload. `setting` is ROOT's: 100 times the algorithm, plus the level. What would
 * not get smaller stays plain. */
hist_status hk_root_compress(hk_span plain, int setting, hk_buffer *out);
/* Gives the n plain bytes of a payload. If it is compressed, they replace what `scratch` holds. */
hist_status hk_root_decompress(hk_span payload, size_t n, hk_buffer *scratch, hk_span *plain);

#endif
