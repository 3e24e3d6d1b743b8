/* One end of the buffered socket from a reading process to the merge. */
#ifndef HK_CHANNEL_H
#define HK_CHANNEL_H

#include "io/merge/watch.h"

/* Starts zeroed, but for the socket and the watch. */
typedef struct hk_channel {
    int socket;
    hk_watch *watch; /* asked while the receiving end waits */
    bool closed;     /* by the other end */
    char *buffer;
    size_t start, stop, capacity;
} hk_channel;

/* The callbacks of an hk_sink and an hk_source. */
hist_status hk_channel_write(void *channel, const void *bytes, size_t n);
hist_status hk_channel_read(void *channel, void *bytes, size_t n);
/* Waits until all that was written has been sent. */
hist_status hk_channel_flush(hk_channel *channel);
/* Flushes, and waits until the receiving end replies. */
hist_status hk_channel_await_reply(hk_channel *channel);
void hk_channel_reply(hk_channel *channel);
void hk_close_channel(hk_channel *channel);

#endif
