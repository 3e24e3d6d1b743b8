/* A binomial tree of merges. A rank that has failed still takes every step, and passes its failure
 * on in place of its sum, so no rank is left waiting. The root then broadcasts the outcome. */
#include "histkit/file.h"
#include "histkit/mpi.h"
#include "histkit/operations.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PIECE_BYTES = 1 << 30, /* MPI counts in ints */
    MESSAGE_BYTES = 1024
};

typedef struct outcome {
    hist_status status;
    size_t size; /* of the packed histogram that follows */
    char message[MESSAGE_BYTES];
} outcome;

typedef struct reduction {
    MPI_Comm comm;
    int rank, size;
    hist_t *sum; /* of this rank's subtree; on the root, without its own part */
    outcome outcome;
} reduction;

/* Keeps the first failure. `other` is the rank that was being added, or -1. */
static void check(reduction *r, hist_status status, int other) {
    if (!status || r->outcome.status)
        return;
    r->outcome.status = status;
    if (other < 0)
        snprintf(r->outcome.message, MESSAGE_BYTES, "rank %d: %s", r->rank, hist_last_error());
    else
        snprintf(r->outcome.message, MESSAGE_BYTES, "merging rank %d with rank %d: %s", r->rank,
                 other, hist_last_error());
}

/* MPI returns errors only where the program has asked it not to abort. */
static hist_status mpi_status(int code) {
    if (code == MPI_SUCCESS)
        return HIST_OK;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(code, text, &(int){0});
    return hist_set_last_error(HIST_ERROR_IO, text);
}

static bool transfer(reduction *r, void *data, size_t size, int peer, bool sending) {
    hist_status status = HIST_OK;
    for (size_t done = 0; !status && done < size; done += PIECE_BYTES) {
        char *at = (char *)data + done;
        int n = (int)(size - done < PIECE_BYTES ? size - done : PIECE_BYTES);
        status =
            mpi_status(sending ? MPI_Send(at, n, MPI_BYTE, peer, 0, r->comm)
                               : MPI_Recv(at, n, MPI_BYTE, peer, 0, r->comm, MPI_STATUS_IGNORE));
    }
    check(r, status, -1);
    return !status;
}

static void *allocate(reduction *r, size_t size) {
    void *bytes = malloc(size);
    if (!bytes)
        check(r, hist_set_last_error(HIST_ERROR_MEMORY, "out of memory to pass histograms on"), -1);
    return bytes;
}

static void send_to(reduction *r, int parent) {
    size_t size = 0;
    if (!r->outcome.status)
        check(r, hist_pack(r->sum, NULL, 0, &size), -1);
    void *bytes = size && !r->outcome.status ? allocate(r, size) : NULL;
    if (bytes)
        check(r, hist_pack(r->sum, bytes, size, &size), -1);
    r->outcome.size = size;
    bool wanted = false;
    if (transfer(r, &r->outcome, sizeof r->outcome, parent, true) &&
        transfer(r, &wanted, sizeof wanted, parent, false) && wanted)
        transfer(r, bytes, size, parent, true);
    free(bytes);
}

static void receive_from(reduction *r, int child) {
    outcome theirs = {0};
    if (transfer(r, &theirs, sizeof theirs, child, false) && theirs.status && !r->outcome.status)
        r->outcome = theirs;
    /* The child sends nothing more until it hears that there is room. */
    void *bytes = theirs.size && !r->outcome.status ? allocate(r, theirs.size) : NULL;
    bool wanted = bytes != NULL;
    if (transfer(r, &wanted, sizeof wanted, child, true) && wanted &&
        transfer(r, bytes, theirs.size, child, false)) {
        hist_t *part = hist_unpack(bytes, theirs.size);
        check(r, part ? hist_merge(r->sum, part) : hist_last_status(), child);
        hist_free(part);
    }
    free(bytes);
}

static void climb(reduction *r, int root) {
    int place = (r->rank - root + r->size) % r->size;
    for (int step = 1; step < r->size; step *= 2) {
        if (place & step) {
            send_to(r, (place - step + root) % r->size);
            return;
        }
        if (place + step < r->size)
            receive_from(r, (place + step + root) % r->size);
    }
}

static hist_status check_root(const reduction *r, int root) {
    long mine[] = {root, -(long)root}, most[2];
    hist_status status = mpi_status(MPI_Allreduce(mine, most, 2, MPI_LONG, MPI_MAX, r->comm));
    if (status || (most[0] == -most[1] && root >= 0 && root < r->size))
        return status;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "all ranks must name one root from 0 to %d, but they name %ld to %ld", r->size - 1,
             -most[1], most[0]);
    return hist_set_last_error(HIST_ERROR_VALUE, message);
}

static hist_status reduce(reduction *r, hist_t *h, int root) {
    r->sum = hist_copy(h);
    if (!r->sum)
        check(r, hist_last_status(), -1);
    else if (r->rank == root)
        hist_reset(r->sum);
    climb(r, root);
    if (r->rank == root && !r->outcome.status)
        check(r, hist_merge(h, r->sum), -1);
    hist_free(r->sum);
    check(r, mpi_status(MPI_Bcast(&r->outcome, sizeof r->outcome, MPI_BYTE, root, r->comm)), -1);
    return r->outcome.status ? hist_set_last_error(r->outcome.status, r->outcome.message) : HIST_OK;
}

hist_status hist_mpi_reduce(hist_t *h, int root, MPI_Comm comm) {
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended || comm == MPI_COMM_NULL)
        return hist_set_last_error(HIST_ERROR_VALUE,
                                   "hist_mpi_reduce needs a communicator of a running MPI");
    /* A copy, so that our messages cannot meet the program's. */
    reduction r = {0};
    hist_status status = mpi_status(MPI_Comm_dup(comm, &r.comm));
    if (status)
        return status;
    MPI_Comm_rank(r.comm, &r.rank);
    MPI_Comm_size(r.comm, &r.size);
    status = check_root(&r, root);
    if (!status)
        status = reduce(&r, h, root);
    MPI_Comm_free(&r.comm);
    return status;
}
