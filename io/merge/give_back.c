#include "io/merge/give_back.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "src/histogram.h"

enum {
    REGION_BYTES = 2 << 20, /* a huge page, which is freed only as a whole */
    LEAST_BYTES = 32 << 20  /* less is better kept, for the next histogram to use */
};

/* The regions that lie wholly within the cells. Blocks are sent by key, and not in this order. */
typedef struct regions {
    const hk_sink *sink;
    char *start;
    size_t n;
    uint32_t *sent; /* bytes of each */
} regions;

static hist_status send_and_give_back(void *context, const void *bytes, size_t n) {
    const regions *r = context;
    for (size_t done = 0, step; done < n; done += step) {
        const char *from = (const char *)bytes + done;
        size_t i = ((uintptr_t)from - (uintptr_t)r->start) / REGION_BYTES;
        step = MIN(n - done, REGION_BYTES - (uintptr_t)from % REGION_BYTES);
        HK_TRY(r->sink->write(r->sink->context, from, step));
        if (i >= r->n)
            continue;
        r->sent[i] += (uint32_t)step;
        if (r->sent[i] != REGION_BYTES)
            continue;
        /* So that reading a cell again would crash, and never send zeros in its place. */
        if (mprotect(r->start + i * REGION_BYTES, REGION_BYTES, PROT_NONE) == 0)
            madvise(r->start + i * REGION_BYTES, REGION_BYTES, MADV_DONTNEED);
    }
    return HIST_OK;
}

static size_t bytes_of(const hist_t *h) {
    return hk_count_blocks(h->storage) * hk_block_bytes(h->storage);
}

bool hk_is_large(const hist_t *h) {
    return bytes_of(h) >= LEAST_BYTES;
}

static hist_status pack_large(const hist_t *h, const hk_sink *sink) {
    char *cells = hk_block_cells(h->storage, 0);
    size_t before = -(uintptr_t)cells % REGION_BYTES;
    regions r = {sink, cells + before, .n = (bytes_of(h) - before) / REGION_BYTES};
    r.sent = hk_alloc(r.n, sizeof *r.sent);
    hist_status status =
        r.sent ? hk_pack(h, 0, 1, &(hk_sink){send_and_give_back, &r}) : HIST_ERROR_MEMORY;
    mprotect(r.start, r.n * REGION_BYTES, PROT_READ | PROT_WRITE);
    free(r.sent);
    return status;
}

hist_status hk_pack_and_free(hist_t *h, const hk_sink *sink) {
    hist_status status = hk_is_large(h) ? pack_large(h, sink) : hk_pack(h, 0, 1, sink);
    hist_free(h);
    return status;
}
