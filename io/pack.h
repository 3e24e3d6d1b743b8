/* A histogram as a stream of bytes: the format of hist_pack, which docs/format.md specifies. */
#ifndef HK_PACK_H
#define HK_PACK_H

#include "src/error.h"

/* Where the bytes go or come from, in pieces of any size. */
typedef struct hk_byte_sink {
    hist_status (*write)(void *context, const void *bytes, size_t n);
    void *context;
} hk_byte_sink;

typedef struct hk_byte_source {
    hist_status (*read)(void *context, void *bytes, size_t n);
    void *context;
    size_t left; /* the most bytes that it can still give */
} hk_byte_source;

/* Whether it has unknown entry counts or labelled bins, which release 1.1 would misread. */
bool hk_needs_format_12(const hist_t *h);

/* One of n pieces, as for hist_pack_piece. The histogram is locked, or known to one thread. */
hist_status hk_pack(const hist_t *h, size_t piece, size_t n, const hk_byte_sink *sink);
hist_t *hk_unpack(hk_byte_source *source);
/* Reads any piece but the first into an empty histogram. */
hist_status hk_take_bins(hk_byte_source *source, hist_t *h);

#endif
