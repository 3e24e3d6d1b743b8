/* Threads share the gate as readers, and a fork closes it as the writer. */
#include "src/fork_gate.h"

#include <pthread.h>
#include <stdatomic.h>

/* Threads are spread over several locks, so that those with their own histograms do not contend. */
enum { LOCKS = 16 };
static struct { _Alignas(128) pthread_rwlock_t lock; } gate[LOCKS];

static _Thread_local struct {
    pthread_rwlock_t *lock;
    unsigned depth;
} mine;

void hk_hold_forks(void) {
    static atomic_uint threads;
    if (mine.depth++)
        return;
    if (!mine.lock)
        mine.lock = &gate[threads++ % LOCKS].lock;
    pthread_rwlock_rdlock(mine.lock);
}

void hk_allow_forks(void) {
    if (--mine.depth == 0)
        pthread_rwlock_unlock(mine.lock);
}

/* A fork from inside the library is the GPU driver starting a helper program. */
static void close_gate(void) {
    for (int i = 0; !mine.depth && i < LOCKS; i++)
        pthread_rwlock_wrlock(&gate[i].lock);
}

static void open_gate(void) {
    for (int i = 0; !mine.depth && i < LOCKS; i++)
        pthread_rwlock_unlock(&gate[i].lock);
}

/* The writer goes first, or fills that overlap would keep a fork waiting for ever. */
static void renew_gate(void) {
    for (int i = 0; i < LOCKS; i++)
        gate[i].lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

__attribute__((constructor)) static void guard_forks(void) {
    renew_gate();
    pthread_atfork(close_gate, open_gate, renew_gate);
}
