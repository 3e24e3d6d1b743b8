/* A pool of device memory, because cudaMalloc and cudaFree take longer than a small fill.
 *
 * A slab is one allocation, cut into pieces of one size. The caller's streams may still read a
 * piece when it is freed, so it is reused only after a wait for the whole device, as in cudaFree.
 * Here one such wait serves every piece that was freed before it. */
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cuda/runtime.h"

enum {
    /* Bytes. Pieces are rounded up to few sizes, so that they can be reused. */
    SMALLEST_PIECE = 512,
    LARGE_STEP = 2 << 20, /* CUDA's own granularity; smaller pieces are powers of two */
    SLAB_SIZE = 4 << 20,
    /* In a slab, which has a bit for each in one word. */
    MOST_PIECES = 64,
    IDLE_SHARE = 64 /* unused slabs keep at most 1/64 of a card's memory */
};

typedef struct slab {
    struct slab *next;
    char *memory;
    size_t piece, size;
    int device;
    uint64_t all, ready, freed; /* a bit for each piece; a freed one is ready after a wait */
} slab;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static slab *slabs;
static size_t idle_bytes, most_idle;

static bool is_idle(const slab *s) {
    return (s->ready | s->freed) == s->all;
}

static size_t piece_for(size_t bytes) {
    size_t piece = SMALLEST_PIECE;
    while (piece < MIN(bytes, LARGE_STEP))
        piece *= 2;
    return roundup(MAX(bytes, piece), piece);
}

static void drop(slab **link) {
    slab *s = *link;
    *link = s->next;
    idle_bytes -= s->size;
    cudaFree(s->memory);
    free(s);
}

static void drop_idle_slabs(void) {
    for (slab **link = &slabs; *link;)
        if (is_idle(*link))
            drop(link);
        else
            link = &(*link)->next;
}

static hk_gpu_error add_slab(int device, size_t piece) {
    size_t n = MAX(MIN(SLAB_SIZE / piece, MOST_PIECES), 1);
    size_t spare, total;
    if (!most_idle && !cudaMemGetInfo(&spare, &total))
        most_idle = total / IDLE_SHARE;
    uint64_t all = UINT64_MAX >> (64 - n);
    slab *s = malloc(sizeof *s);
    if (!s)
        return HK_NO_HOST_MEMORY;
    *s = (slab){.piece = piece, .size = n * piece, .device = device, .all = all, .ready = all};
    hk_gpu_error error = cudaMalloc((void **)&s->memory, s->size);
    if (error) {
        drop_idle_slabs();
        error = cudaMalloc((void **)&s->memory, s->size);
    }
    if (error) {
        free(s);
        return error;
    }
    s->next = slabs;
    slabs = s;
    idle_bytes += s->size;
    return 0;
}

/* A slab with a piece that is ready, or else one with a piece that was freed, or else NULL. */
static slab *find_slab(int device, size_t piece) {
    slab *found = NULL;
    for (slab *s = slabs; s && !(found && found->ready); s = s->next)
        if (s->device == device && s->piece == piece && (s->ready || s->freed))
            found = s;
    return found;
}

static hk_gpu_error take_piece(int device, size_t piece, void **memory) {
    slab *s = find_slab(device, piece);
    if (!s) {
        HK_CUDA(add_slab(device, piece));
        s = slabs;
    }
    if (!s->ready) {
        HK_CUDA(cudaDeviceSynchronize());
        for (slab *any = slabs; any; any = any->next)
            if (any->device == device) {
                any->ready |= any->freed;
                any->freed = 0;
            }
    }
    idle_bytes -= is_idle(s) ? s->size : 0;
    *memory = s->memory + (size_t)__builtin_ctzll(s->ready) * piece;
    s->ready &= s->ready - 1;
    return 0;
}

hk_gpu_error hk_gpu_alloc(void **memory, size_t bytes) {
    int device;
    if (bytes > SIZE_MAX / 2)
        return cudaErrorMemoryAllocation;
    HK_CUDA(cudaGetDevice(&device));
    pthread_mutex_lock(&lock);
    hk_gpu_error error = take_piece(device, piece_for(bytes), memory);
    pthread_mutex_unlock(&lock);
    return error;
}

static void free_piece(uintptr_t address) {
    slab **link = &slabs;
    while (*link && address - (uintptr_t)(*link)->memory >= (*link)->size)
        link = &(*link)->next;
    slab *s = *link;
    if (!s)
        return;
    s->freed |= UINT64_C(1) << (address - (uintptr_t)s->memory) / s->piece;
    idle_bytes += is_idle(s) ? s->size : 0;
    if (is_idle(s) && s->size > most_idle)
        drop(link);
    else if (idle_bytes > most_idle)
        drop_idle_slabs();
}

void hk_gpu_free(void *memory) {
    if (!memory || hk_gpu_start())
        return;
    pthread_mutex_lock(&lock);
    free_piece((uintptr_t)memory);
    pthread_mutex_unlock(&lock);
}
