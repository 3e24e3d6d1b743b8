/* A ROOT file as directories of records. Nothing here knows what a payload means.
 *
 * The header points to the top directory, to the streamer records and to the list of free space. A
 * directory has a record that stays in its place, and points to its list of keys, which is written
 * anew when it changes. */
#ifndef HK_ROOT_CONTAINER_H
#define HK_ROOT_CONTAINER_H

#include "io/root/key.h"
#include "io/root/space.h"
#include "src/hash_index.h"

enum { HK_DEEPEST_DIRECTORY = 100, HK_LAST_CYCLE = INT16_MAX };
enum { HK_LONG_FILE = 1000000 }; /* added to the header's version if its offsets have 64 bits */

/* A name in a directory. */
typedef struct hk_tentry {
    hk_tkey *keys; /* its cycles, the latest first */
    size_t n_keys;
    struct hk_tdirectory *parent;
    struct hk_tdirectory *inside; /* a directory's or a list's contents, once read */
    size_t position;              /* in its list, if it is a member of one and so has no record */
    hk_tkey only_key;             /* spares most names an allocation for `keys` */
    char name[];                  /* as part of a path: "/" is %2F, and "" is % */
} hk_tentry;

typedef struct hk_tdirectory {
    hk_tentry **entries; /* in the file's order */
    size_t n;
    uint32_t *hashes; /* of their names, side by side, so that a search rarely touches an entry */
    hk_hash_index index;
    hk_tentry *owner; /* NULL for the top */
    int depth;
    hk_extent record; /* without its key */
    uint64_t seek, parent_seek;
    hk_extent keys;
    uint32_t created, name_size;
    bool changed;
} hk_tdirectory;

typedef struct hk_tfile {
    int fd;
    uint32_t version; /* of ROOT */
    uint32_t begin, name_size;
    int compression;
    hk_extent streamers, free_list;
    hk_space space;
    hk_tdirectory *top;
    uint64_t bytes_of_keys; /* read so far; a damaged file's directories may form a loop */

    hk_buffer window; /* what was last read */
    uint64_t window_seek;
    hk_buffer plain; /* what was last decompressed */

    hk_buffer pending; /* what is still to be written */
    uint64_t pending_seek;
    uint32_t date; /* for new keys; 0 if the file is only read */
    bool broken;   /* by a write that failed half way */
} hk_tfile;

/* ---- disk.c ---- */

/* The bytes are valid until the next read. */
hist_status hk_root_read_bytes(hk_tfile *file, hk_extent extent, hk_span *bytes);
hist_status hk_root_write_bytes(hk_tfile *file, uint64_t seek, hk_span bytes);
hist_status hk_root_flush(hk_tfile *file);

/* ---- directory.c ---- */

hk_tdirectory *hk_root_new_directory(hk_tentry *owner);
void hk_root_free_directory(hk_tdirectory *directory);
bool hk_root_is_directory(const hk_tkey *key);
/* By a part of a path, or by the name in a key. Both give NULL if there is none. */
hk_tentry *hk_root_find_entry(const hk_tdirectory *directory, const char *name, size_t length);
hk_tentry *hk_root_find_name(const hk_tdirectory *directory, const char *name);
/* Sizes the index for n names in all. */
hist_status hk_root_reserve(hk_tdirectory *directory, size_t n);
/* Adds the key last among the cycles of its name. The directory owns it; on failure it is freed. */
hist_status hk_root_add_key(hk_tdirectory *directory, hk_tkey *key, hk_tentry **entry);
void hk_root_sort_cycles(hk_tentry *entry);
/* Leaves it with no keys. */
void hk_root_clear_entry(hk_tentry *entry);

/* ---- open.c ---- */

bool hk_root_recognises(int fd);
/* `file` starts zeroed, and is to be closed even if this fails. */
hist_status hk_root_open(hk_tfile *file, int fd);
void hk_root_close(hk_tfile *file);
/* Sets entry->inside for a directory. */
hist_status hk_root_enter(hk_tfile *file, hk_tentry *entry);

/* Its payload is valid until the next read. */
typedef struct hk_trecord {
    hk_tkey key; /* without its texts */
    hk_span stored, plain;
} hk_trecord;

/* Checks that the record agrees with the key that its directory lists. */
hist_status hk_root_read_record(hk_tfile *file, const hk_tkey *listed, hk_trecord *record);
/* For a record that the header points to. */
hist_status hk_root_read_unlisted(hk_tfile *file, hk_extent extent, hk_trecord *record);
/* For a record that starts these bytes. `listed` may be NULL. */
hist_status hk_root_unpack_record(hk_tfile *file, hk_span bytes, const hk_tkey *listed,
                                  hk_trecord *record);

/* Reads the next entry of the list of free space. The last, beyond the file's end, gives false. */
bool hk_root_next_gap(const hk_tfile *file, hk_cursor *list, hk_extent *gap);

/* ---- update.c ---- */

/* Opens a file to add to, or starts one if it is empty. */
hist_status hk_root_create(hk_tfile *file, int fd, const char *path, int compression);
/* Writes a record from hk_root_append_record as the next cycle of its name, and moves the cursor
 * past it. */
hist_status hk_root_add_record(hk_tfile *file, hk_tdirectory *directory, hk_cursor *records);
/* The name must be free, or that of an entry that was just removed. */
hist_status hk_root_add_directory(hk_tfile *file, hk_tdirectory *parent, const char *name,
                                  const char *title, hk_tdirectory **added);
/* Removes all its cycles and all that is inside. The entry stays listed with no keys, so the caller
 * must at once add a record of that name. */
hist_status hk_root_remove(hk_tfile *file, hk_tentry *entry);
/* For an entry with several cycles. */
hist_status hk_root_remove_latest(hk_tfile *file, hk_tentry *entry);
/* Refuses a file that is broken, whose directories may then be in any state. */
hist_status hk_root_check_intact(const hk_tfile *file);
/* `streamers` is a record that replaces the file's, unless it is empty. */
hist_status hk_root_finish(hk_tfile *file, hk_span streamers);

#endif
