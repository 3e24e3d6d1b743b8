/* The bytes of an open file, as libhdf5 and the header shortcut reach them.
 *
 * Reads are served from a buffer, because a cluster's file system charges for each call. Writes
 * never fail: libhdf5 1.10 cannot close a file after a failed write, and then crashes at exit. So
 * the failure is remembered for the caller, and later writes stay in memory until the file closes.
 */
#ifndef HK_DISK_H
#define HK_DISK_H

#include <sys/types.h>

#include "io/hdf5/h5.h"

/* A global heap that is full of copies of one word, for hk_write_word in drafts. */
typedef struct hk_word_heap {
    const char *word;
    uint64_t address;
    uint32_t left; /* the copies that nothing refers to yet */
} hk_word_heap;

struct hk_disk {
    H5FD_t base; /* libhdf5's part, which must come first */
    int fd;
    int users;          /* the owner, and libhdf5 while it has the file open */
    uint64_t size, end; /* of the file, and of the space that libhdf5 has allocated in it */

    pid_t writer; /* the process that may write, or 0 */
    int error;    /* the errno of the first write that failed */
    struct hk_unwritten *first_unwritten, *last_unwritten;
    hk_word_heap heaps[2]; /* for the two types of UHI storage that histkit writes */

    uint8_t *buffer; /* only for reading */
    uint64_t buffer_at, buffered_so_far;
    size_t buffered;
};

/* It borrows the descriptor until it is released. NULL on failure. */
hk_disk *hk_new_disk(int fd, bool writable);
/* Ends the owner's use, or libhdf5's. The last one frees it. */
void hk_release_disk(hk_disk *disk);

/* Reads past the end give zeros. False, with errno set, if the system refuses, and with ENODATA if
 * the file has shrunk since it was opened. */
bool hk_disk_read(hk_disk *disk, uint64_t at, size_t n, void *data);
/* If the buffer holds the whole file, the bytes from `at` on, which stay valid. Otherwise NULL. */
const uint8_t *hk_disk_view(const hk_disk *disk, uint64_t at);
void hk_disk_write(hk_disk *disk, uint64_t at, size_t n, const void *data);
/* Allocates the space as libhdf5 would, by moving `end`. */
void hk_disk_append(hk_disk *disk, size_t n, const void *data);
void hk_disk_resize(hk_disk *disk, uint64_t size);

/* The errno for hk_check_recent_writes, or 0. */
extern int hk_recent_write_error;

/* False if the bytes just read start a global heap that would make libhdf5 loop or crash. */
bool hk_is_sound_heap(hk_disk *disk, uint64_t at, size_t n, const void *data);

/* Takes an unused copy of the word. `id` gets its heap's address, and its index in 4 bytes. */
void hk_take_heap_word(hk_disk *disk, const char *word, uint8_t *id);

/* The file driver that gives libhdf5 a disk. Register it again after H5close. */
hid_t hk_register_driver(void);

#endif
