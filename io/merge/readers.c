#include "io/merge/readers.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/failure.h"

/* Lets a worker go on to its next file while the last waits for its turn. Linux may give less. */
enum { SOCKET_BYTES = 4 << 20 };

/* Precedes a file's packet, or on failure the message. */
typedef struct heading {
    size_t status, size;
} heading;

static hist_status read_whole(const char *path, hk_contents *contents) {
    hid_t file = 0;
    hk_h5_enter();
    hist_status status = hk_open_to_read(path, &file);
    if (!status)
        status = hk_walk(file, true, contents);
    hk_h5_close(&file);
    hk_h5_leave();
    return status;
}

static bool transfer(int socket, void *data, size_t size, bool sending) {
    for (size_t done = 0; done < size;) {
        char *at = (char *)data + done;
        ssize_t moved = sending ? send(socket, at, size - done, MSG_NOSIGNAL)
                                : recv(socket, at, size - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

static void put_list(hk_packet *packet, const hk_list *list, bool with_histograms) {
    hk_put_count(packet, list->n);
    for (size_t i = 0; i < list->n; i++) {
        hk_put_text(packet, list->names[i]);
        if (with_histograms)
            hk_put_histogram(packet, list->hists[i]);
    }
}

static hist_status take_list(hk_packet *packet, hk_list *list, bool with_histograms) {
    for (size_t n = hk_take_count(packet); n > 0; n--) {
        const char *name = hk_take_text(packet);
        hist_t *h = with_histograms ? hk_take_histogram(packet) : NULL;
        if (with_histograms && !h)
            return hist_last_status();
        HK_TRY(hk_append(list, name, h));
    }
    return HIST_OK;
}

static bool send_file(int socket, const char *path, hk_packet *packet) {
    hk_contents contents = {0};
    packet->size = 0;
    packet->status = read_whole(path, &contents);
    put_list(packet, &contents.histograms, true);
    put_list(packet, &contents.others, false);
    hk_free_contents(&contents);
    const char *body = packet->status ? hist_last_error() : packet->data;
    heading head = {packet->status, packet->status ? strlen(body) + 1 : packet->size};
    return transfer(socket, &head, sizeof head, true) &&
           transfer(socket, (char *)body, head.size, true);
}

static _Noreturn void work(hk_readers *readers, int socket, size_t jobs) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < readers->n_workers; i++)
        close(readers->workers[i].socket);
    for (size_t i = readers->n_workers; i < readers->n_paths; i += jobs)
        if (!send_file(socket, readers->paths[i], &readers->packet))
            break;
    /* Not exit: the exit handlers and the buffered output are the parent's. */
    _exit(0);
}

static hist_status start_worker(hk_readers *readers, size_t jobs) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return hk_system_error("cannot start a reading process");
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        work(readers, ends[1], jobs);
    }
    hist_status status = pid < 0 ? hk_system_error("cannot start a reading process") : HIST_OK;
    close(ends[1]);
    if (status)
        close(ends[0]);
    else
        readers->workers[readers->n_workers++] = (hk_worker){pid, ends[0]};
    return status;
}

hist_status hk_start_readers(hk_readers *readers, const char *const *paths, size_t n, size_t jobs) {
    *readers = (hk_readers){.paths = paths, .n_paths = n};
    jobs = jobs < n ? jobs : n;
    if (jobs < 2)
        return HIST_OK;
    readers->workers = hk_alloc(jobs, sizeof *readers->workers);
    if (!readers->workers)
        return HIST_ERROR_MEMORY;
    while (readers->n_workers < jobs)
        HK_TRY(start_worker(readers, jobs));
    return HIST_OK;
}

/* Returns its wait status. */
static int end_worker(hk_worker *worker) {
    int status = 0;
    /* Asked first: where the program reaps its children itself, the id may be another's by now. */
    if (worker->pid && waitpid(worker->pid, &status, WNOHANG) == 0) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    worker->pid = 0;
    return status;
}

static hist_status report_loss(hk_readers *readers, hk_worker *worker) {
    readers->lost_worker = true;
    int status = end_worker(worker);
    return hk_fail(HIST_ERROR_IO, "the process that was reading it died (%s)",
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "cause unknown");
}

hist_status hk_read_next(hk_readers *readers, hk_contents *contents) {
    size_t i = readers->next++;
    if (!readers->n_workers)
        return read_whole(readers->paths[i], contents);
    hk_worker *worker = &readers->workers[i % readers->n_workers];
    hk_packet *packet = &readers->packet;
    heading head = {0};
    if (!transfer(worker->socket, &head, sizeof head, false))
        return report_loss(readers, worker);
    packet->size = packet->taken = 0;
    if (!hk_put_room(packet, head.size))
        return packet->status;
    if (!transfer(worker->socket, packet->data, head.size, false))
        return report_loss(readers, worker);
    if (head.status)
        return hk_fail((hist_status)head.status, "%s", packet->data);
    HK_TRY(take_list(packet, &contents->histograms, true));
    return take_list(packet, &contents->others, false);
}

void hk_stop_readers(hk_readers *readers) {
    for (size_t i = 0; i < readers->n_workers; i++) {
        close(readers->workers[i].socket);
        end_worker(&readers->workers[i]);
    }
    free(readers->workers);
    free(readers->packet.data);
    *readers = (hk_readers){0};
}
