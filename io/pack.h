/* A histogram as bytes, to pass between processes of one program. This is not a file format.
 * It uses the public API alone, since libhistkit_mpi is built from it too. */
#ifndef HK_PACK_H
#define HK_PACK_H

#include "histkit/hist.h"

/* Starts zeroed; the owner frees `data`. After a failure, which sets `status`, puts do nothing. */
typedef struct hk_packet {
    char *data;
    size_t size, capacity;
    size_t taken;
    hist_status status;
} hk_packet;

/* Appends room for that many bytes, aligned for any number. NULL on failure. */
void *hk_put_room(hk_packet *packet, size_t bytes);
void hk_put_count(hk_packet *packet, uint64_t count);
void hk_put_text(hk_packet *packet, const char *text);
/* No other thread may be changing h. */
void hk_put_histogram(hk_packet *packet, const hist_t *h);

/* Take things out in the order in which they were put. The text stays in the packet. */
uint64_t hk_take_count(hk_packet *packet);
const char *hk_take_text(hk_packet *packet);
hist_t *hk_take_histogram(hk_packet *packet);

#endif
