#include "io/merge/channel.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "io/failure.h"

enum {
    PIECE_BYTES = 256 << 10, /* are worth a call to the system */
    MOST_AHEAD = 32 << 20    /* bytes that a reader gathers while the merge is at another input */
};

static hist_status lost(hk_channel *c) {
    c->closed = true;
    return hk_fail(HIST_ERROR_IO, "the other process is gone");
}

static hist_status reserve(hk_channel *c, size_t capacity) {
    if (capacity <= c->capacity)
        return HIST_OK;
    capacity += capacity / 2;
    char *buffer = realloc(c->buffer, capacity);
    if (!buffer)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory to pass histograms on");
    c->buffer = buffer;
    c->capacity = capacity;
    return HIST_OK;
}

/* Without `wait`, it sends what the socket has room for. */
static hist_status send_from(hk_channel *c, const char *bytes, size_t *done, size_t n, bool wait) {
    while (*done < n) {
        ssize_t sent =
            send(c->socket, bytes + *done, n - *done, MSG_NOSIGNAL | (wait ? 0 : MSG_DONTWAIT));
        if (sent < 0 && errno == EAGAIN)
            break;
        if (sent < 0 && errno != EINTR)
            return lost(c);
        *done += sent > 0 ? (size_t)sent : 0;
    }
    return HIST_OK;
}

static hist_status send_buffer(hk_channel *c, bool wait) {
    HK_TRY(send_from(c, c->buffer, &c->start, c->stop, wait));
    if (c->start == c->stop)
        c->start = c->stop = 0;
    return HIST_OK;
}

hist_status hk_channel_flush(hk_channel *channel) {
    return send_buffer(channel, true);
}

hist_status hk_channel_write(void *channel, const void *bytes, size_t n) {
    hk_channel *c = channel;
    /* With no room to gather more, it waits for the merge instead. */
    if (c->stop + n > MOST_AHEAD || reserve(c, c->stop + n)) {
        HK_TRY(hk_channel_flush(c));
        return send_from(c, bytes, &(size_t){0}, n, true);
    }
    size_t sent = 0;
    if (n >= PIECE_BYTES) {
        HK_TRY(send_buffer(c, false));
        HK_TRY(c->stop ? HIST_OK : send_from(c, bytes, &sent, n, false));
    }
    memcpy(c->buffer + c->stop, (const char *)bytes + sent, n - sent);
    c->stop += n - sent;
    return c->stop % PIECE_BYTES < n ? send_buffer(c, false) : HIST_OK;
}

static hist_status receive(hk_channel *c, char *bytes, size_t most, size_t *got) {
    for (;;) {
        HK_TRY(hk_ask_if_due(c->watch));
        ssize_t n = recv(c->socket, bytes, most, MSG_DONTWAIT);
        if (n > 0) {
            *got = (size_t)n;
            return HIST_OK;
        }
        if (n == 0 || (errno != EAGAIN && errno != EINTR))
            return lost(c);
        poll(&(struct pollfd){.fd = c->socket, .events = POLLIN}, 1, HK_WATCH_MILLISECONDS);
    }
}

hist_status hk_channel_read(void *channel, void *bytes, size_t n) {
    hk_channel *c = channel;
    for (size_t done = 0, got = 0; done < n; done += got) {
        if (c->start == c->stop && n - done >= PIECE_BYTES) {
            HK_TRY(receive(c, (char *)bytes + done, n - done, &got));
            continue;
        }
        if (c->start == c->stop) {
            c->start = c->stop = 0;
            HK_TRY(reserve(c, PIECE_BYTES));
            HK_TRY(receive(c, c->buffer, PIECE_BYTES, &c->stop));
        }
        got = MIN(n - done, c->stop - c->start);
        memcpy((char *)bytes + done, c->buffer + c->start, got);
        c->start += got;
    }
    return HIST_OK;
}

hist_status hk_channel_await_reply(hk_channel *channel) {
    HK_TRY(hk_channel_flush(channel));
    char reply;
    return TEMP_FAILURE_RETRY(recv(channel->socket, &reply, 1, 0)) == 1 ? HIST_OK : lost(channel);
}

/* If the other end is gone, the next read says so. If it is not, it must not wait for ever. */
void hk_channel_reply(hk_channel *channel) {
    if (TEMP_FAILURE_RETRY(send(channel->socket, "", 1, MSG_NOSIGNAL)) != 1)
        shutdown(channel->socket, SHUT_WR);
}

void hk_close_channel(hk_channel *channel) {
    close(channel->socket);
    free(channel->buffer);
}
