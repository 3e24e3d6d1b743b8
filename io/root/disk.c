/* Records are small and mostly follow each other, so both reads and writes go in larger pieces. */
#include <sys/param.h>
#include <unistd.h>

#include "io/failure.h"
#include "io/root/container.h"

enum {
    READ_AHEAD = 1 << 17, /* if a read starts close to where the last one ended */
    LEAST_READ = 1 << 12,
    MOST_PENDING = 1 << 20
};

static hist_status read_fully(int fd, uint8_t *bytes, size_t n, uint64_t seek) {
    for (ssize_t got; n; bytes += got, n -= (size_t)got, seek += (size_t)got) {
        got = pread(fd, bytes, n, (off_t)seek);
        if (got == 0)
            return hk_damaged("it is cut short");
        if (got < 0 && errno != EINTR)
            return hk_system_error("cannot read it");
        got = MAX(got, 0);
    }
    return HIST_OK;
}

static hist_status move_window(hk_tfile *file, hk_extent extent) {
    HK_TRY(hk_root_flush(file));
    bool follows = extent.seek - file->window_seek < file->window.n + LEAST_READ;
    /* Each write empties the window, so reading ahead pays only in a file that is not written. */
    size_t ahead = file->date ? 0 : follows ? READ_AHEAD : LEAST_READ;
    size_t n = MAX(extent.size, MIN(ahead, file->space.end - extent.seek));
    file->window.n = file->window.failed = 0;
    uint8_t *room = hk_extend(&file->window, n);
    hist_status status = room ? read_fully(file->fd, room, n, extent.seek) : HIST_ERROR_MEMORY;
    file->window.n = status ? 0 : n;
    file->window_seek = extent.seek;
    return status;
}

hist_status hk_root_read_bytes(hk_tfile *file, hk_extent extent, hk_span *bytes) {
    if (extent.seek > file->space.end || extent.size > file->space.end - extent.seek)
        return hk_damaged("it points beyond its end");
    if (!file->window.n || extent.seek < file->window_seek ||
        extent.seek + extent.size > file->window_seek + file->window.n)
        HK_TRY(move_window(file, extent));
    *bytes = (hk_span){file->window.bytes + (extent.seek - file->window_seek), extent.size};
    return HIST_OK;
}

static hist_status write_fully(hk_tfile *file, uint64_t seek, hk_span bytes) {
    for (size_t done = 0; done < bytes.n;) {
        ssize_t put = pwrite(file->fd, bytes.bytes + done, bytes.n - done, (off_t)(seek + done));
        if (put < 0 && errno != EINTR) {
            file->broken = true;
            return hk_system_error("cannot write it");
        }
        done += (size_t)MAX(put, 0);
    }
    return HIST_OK;
}

hist_status hk_root_flush(hk_tfile *file) {
    hk_span pending = hk_span_of(&file->pending);
    file->pending.n = 0;
    return write_fully(file, file->pending_seek, pending);
}

hist_status hk_root_write_bytes(hk_tfile *file, uint64_t seek, hk_span bytes) {
    file->window.n = 0;
    if (seek != file->pending_seek + file->pending.n || file->pending.n + bytes.n > MOST_PENDING) {
        HK_TRY(hk_root_flush(file));
        file->pending_seek = seek;
    }
    if (bytes.n > MOST_PENDING)
        return write_fully(file, seek, bytes);
    hk_append_bytes(&file->pending, bytes.bytes, bytes.n);
    return hk_buffer_status(&file->pending);
}
