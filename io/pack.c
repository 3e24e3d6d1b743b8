#include "io/pack.h"

#include <stdlib.h>
#include <string.h>

static size_t aligned(size_t bytes) {
    return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

static hist_status out_of_memory(void) {
    hist_set_last_error(HIST_ERROR_MEMORY, "out of memory to pass histograms on");
    return HIST_ERROR_MEMORY;
}

void *hk_put_room(hk_packet *packet, size_t bytes) {
    size_t size = packet->size + aligned(bytes);
    if (!packet->status && (size > packet->capacity || !packet->data)) {
        size_t capacity = size + packet->capacity / 2 + 256;
        char *data = realloc(packet->data, capacity);
        if (data) {
            packet->data = data;
            packet->capacity = capacity;
        } else {
            packet->status = out_of_memory();
        }
    }
    if (packet->status)
        return NULL;
    char *room = packet->data + packet->size;
    memset(room + bytes, 0, aligned(bytes) - bytes);
    packet->size = size;
    return room;
}

static void *take(hk_packet *packet, size_t bytes) {
    char *at = packet->data + packet->taken;
    packet->taken += aligned(bytes);
    return at;
}

void hk_put_count(hk_packet *packet, uint64_t count) {
    uint64_t *room = hk_put_room(packet, sizeof count);
    if (room)
        *room = count;
}

uint64_t hk_take_count(hk_packet *packet) {
    return *(uint64_t *)take(packet, sizeof(uint64_t));
}

void hk_put_text(hk_packet *packet, const char *text) {
    char *room = hk_put_room(packet, strlen(text) + 1);
    if (room)
        memcpy(room, text, strlen(text) + 1);
}

const char *hk_take_text(hk_packet *packet) {
    return take(packet, strlen(packet->data + packet->taken) + 1);
}

static void put_strings(hk_packet *packet, const hist_axis_t *axis, size_t n) {
    const char **strings = calloc(n + 1, sizeof *strings);
    if (!strings) {
        packet->status = out_of_memory();
        return;
    }
    hist_axis_get_strings(axis, strings, n);
    for (size_t i = 0; i < n; i++)
        hk_put_text(packet, strings[i]);
    free(strings);
}

static hist_axis_t *take_strings(hk_packet *packet, size_t n, unsigned flags) {
    const char **strings = calloc(n + 1, sizeof *strings);
    if (!strings) {
        out_of_memory();
        return NULL;
    }
    for (size_t i = 0; i < n; i++)
        strings[i] = hk_take_text(packet);
    hist_axis_t *axis = hist_axis_strings(strings, n, flags);
    free(strings);
    return axis;
}

static void put_axis(hk_packet *packet, const hist_axis_t *axis) {
    hist_axis_kind kind = hist_axis_kind_of(axis);
    size_t n = hist_axis_nbins(axis);
    hk_put_count(packet, kind);
    hk_put_count(packet, n);
    hk_put_count(packet, hist_axis_flags(axis));
    hk_put_text(packet, hist_axis_name(axis));
    hk_put_text(packet, hist_axis_label(axis));
    if (kind == HIST_AXIS_STRINGS) {
        put_strings(packet, axis, n);
        return;
    }
    void *room = hk_put_room(packet, (n + (kind == HIST_AXIS_EDGES)) * sizeof(double));
    if (room && kind == HIST_AXIS_EDGES)
        hist_axis_get_edges(axis, room, n + 1);
    else if (room)
        hist_axis_get_integers(axis, room, n);
}

static hist_axis_t *take_axis(hk_packet *packet) {
    uint64_t kind = hk_take_count(packet);
    size_t n = hk_take_count(packet);
    unsigned flags = (unsigned)hk_take_count(packet);
    const char *name = hk_take_text(packet);
    const char *label = hk_take_text(packet);
    hist_axis_t *axis;
    if (kind == HIST_AXIS_EDGES)
        axis = hist_axis_variable(take(packet, (n + 1) * sizeof(double)), n + 1);
    else if (kind == HIST_AXIS_INTEGERS)
        axis = hist_axis_integers(take(packet, n * sizeof(int64_t)), n, flags);
    else
        axis = take_strings(packet, n, flags);
    if (axis && !hist_axis_set_name(axis, name) && !hist_axis_set_label(axis, label))
        return axis;
    hist_axis_free(axis);
    return NULL;
}

void hk_put_histogram(hk_packet *packet, const hist_t *h) {
    hk_put_count(packet, hist_ndim(h));
    hk_put_count(packet, hist_flags(h));
    for (size_t a = 0; !packet->status && a < hist_ndim(h); a++) {
        hist_axis_t *axis = hist_copy_axis(h, a);
        if (axis)
            put_axis(packet, axis);
        else
            packet->status = hist_last_status();
        hist_axis_free(axis);
    }
    hk_put_text(packet, hist_title(h));
    size_t n = hist_size(h, HIST_FLOW);
    double *bins = hk_put_room(packet, 2 * n * sizeof *bins);
    if (bins)
        packet->status = hist_get_bins(h, bins, bins + n, n, HIST_FLOW);
    uint64_t *entries = hk_put_room(packet, 2 * sizeof *entries);
    if (entries)
        packet->status = hist_get_entries(h, &entries[0], &entries[1]);
}

static hist_status take_contents(hk_packet *packet, hist_t *h) {
    const char *title = hk_take_text(packet);
    size_t n = hist_size(h, HIST_FLOW);
    const double *bins = take(packet, 2 * n * sizeof *bins);
    const uint64_t *entries = take(packet, 2 * sizeof *entries);
    hist_status status = hist_set_title(h, title);
    if (!status)
        status = hist_set_bins(h, bins, bins + n, n, HIST_FLOW);
    return status ? status : hist_set_entries(h, entries[0], entries[1]);
}

hist_t *hk_take_histogram(hk_packet *packet) {
    size_t ndim = hk_take_count(packet), made = 0;
    unsigned flags = (unsigned)hk_take_count(packet);
    hist_axis_t *axes[HIST_MAX_AXES];
    for (; made < ndim; made++) {
        axes[made] = take_axis(packet);
        if (!axes[made])
            break;
    }
    hist_t *h = made == ndim ? hist_new_nd(axes, ndim, flags) : NULL;
    while (made)
        hist_axis_free(axes[--made]);
    if (h && !take_contents(packet, h))
        return h;
    hist_free(h);
    return NULL;
}
