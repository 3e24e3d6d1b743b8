#include "io/hdf5/disk.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/failure.h"

enum {
    SMALL_FILE = 4 << 20,   /* up to here, a file is read in one piece */
    MEDIUM_FILE = 32 << 20, /* up to here too, once scattered reads have cost as many bytes */
    LEAST_READ = 16 << 10,  /* holds the headers of a small histogram */
    MOST_READ = 1 << 20     /* reads double up to this while they follow each other */
};

int hk_recent_write_error;

/* A write that did not reach the file. */
typedef struct hk_unwritten {
    struct hk_unwritten *next;
    uint64_t at;
    size_t n;
    uint8_t bytes[];
} hk_unwritten;

hk_disk *hk_new_disk(int fd, bool writable) {
    struct stat about;
    if (fstat(fd, &about) != 0) {
        hk_system_error("cannot open it");
        return NULL;
    }
    size_t size = (size_t)about.st_size;
    size_t capacity = writable ? 0 : size <= MEDIUM_FILE ? size : MOST_READ;
    hk_disk *disk = malloc(sizeof *disk + capacity);
    if (!disk) {
        hk_record(HIST_ERROR_MEMORY, "out of memory for the file's buffer");
        return NULL;
    }
    *disk = (hk_disk){.fd = fd,
                      .users = 1,
                      .size = size,
                      .writer = writable ? getpid() : 0,
                      .buffer = (uint8_t *)(disk + 1)};
    return disk;
}

void hk_release_disk(hk_disk *disk) {
    if (--disk->users)
        return;
    for (hk_unwritten *u = disk->first_unwritten, *next; u; u = next) {
        next = u->next;
        free(u);
    }
    free(disk);
}

static bool read_directly(const hk_disk *disk, uint64_t at, size_t n, uint8_t *data) {
    size_t done = 0;
    while (done < n && at + done < disk->size) {
        ssize_t got = pread(disk->fd, data + done, n - done, (off_t)(at + done));
        if (got < 0 && errno != EINTR)
            return false;
        /* A writer's size includes what it failed to write. */
        if (got == 0 && disk->writer)
            break;
        if (got == 0) {
            errno = ENODATA;
            return false;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    memset(data + done, 0, n - done);
    return true;
}

static bool is_buffered(const hk_disk *disk, uint64_t at, size_t n) {
    return at >= disk->buffer_at && n <= disk->buffered &&
           at - disk->buffer_at <= disk->buffered - n;
}

static bool refill(hk_disk *disk, uint64_t at, size_t n) {
    bool follows = at >= disk->buffer_at && at - disk->buffer_at <= disk->buffered + LEAST_READ;
    size_t wanted = MIN(MAX(MAX(n, LEAST_READ), follows ? 2 * disk->buffered : 0), MOST_READ);
    bool whole = disk->size <= SMALL_FILE ||
                 (disk->size <= MEDIUM_FILE && disk->buffered_so_far > disk->size);
    disk->buffer_at = whole ? 0 : at;
    disk->buffered = whole ? disk->size : wanted;
    disk->buffered_so_far += disk->buffered;
    if (read_directly(disk, disk->buffer_at, disk->buffered, disk->buffer))
        return true;
    disk->buffered = 0;
    return false;
}

/* Lays the writes that failed over what was read, in their order. */
static void overlay(const hk_disk *disk, uint64_t at, size_t n, uint8_t *data) {
    for (const hk_unwritten *u = disk->first_unwritten; u; u = u->next) {
        uint64_t from = MAX(at, u->at), to = MIN(at + n, u->at + u->n);
        if (from < to)
            memcpy(data + (from - at), u->bytes + (from - u->at), to - from);
    }
}

bool hk_disk_read(hk_disk *disk, uint64_t at, size_t n, void *data) {
    bool bufferable = !disk->writer && n < MOST_READ / 4 && n <= disk->size && at <= disk->size - n;
    if (bufferable && !is_buffered(disk, at, n) && !refill(disk, at, n))
        return false;
    if (is_buffered(disk, at, n))
        memcpy(data, disk->buffer + (at - disk->buffer_at), n);
    else if (!read_directly(disk, at, n, data))
        return false;
    overlay(disk, at, n, data);
    return true;
}

const uint8_t *hk_disk_view(const hk_disk *disk, uint64_t at) {
    return disk->buffered == disk->size && at < disk->size ? disk->buffer + at : NULL;
}

/* A forked child must not: it shares the descriptor, and libhdf5 flushes all files at exit. */
static bool may_write(hk_disk *disk) {
    if (!disk->error && disk->writer != getpid())
        disk->error = EBADF;
    return !disk->error;
}

void hk_disk_write(hk_disk *disk, uint64_t at, size_t n, const void *data) {
    disk->size = MAX(disk->size, at + n);
    for (size_t done = 0; done < n && may_write(disk);) {
        ssize_t put = pwrite(disk->fd, (const char *)data + done, n - done, (off_t)(at + done));
        if (put < 0 && errno != EINTR)
            disk->error = errno;
        done += put > 0 ? (size_t)put : 0;
    }
    if (!disk->error)
        return;
    hk_recent_write_error = disk->error;
    hk_unwritten *kept = malloc(sizeof *kept + n);
    if (!kept)
        return;
    *kept = (hk_unwritten){.at = at, .n = n};
    memcpy(kept->bytes, data, n);
    *(disk->last_unwritten ? &disk->last_unwritten->next : &disk->first_unwritten) = kept;
    disk->last_unwritten = kept;
}

void hk_disk_append(hk_disk *disk, size_t n, const void *data) {
    hk_disk_write(disk, disk->end, n, data);
    disk->end += n;
}

void hk_disk_resize(hk_disk *disk, uint64_t size) {
    if (size != disk->size && may_write(disk) && ftruncate(disk->fd, (off_t)size) != 0)
        disk->error = errno;
    disk->size = size;
}
