/* An open ROOT file, as the format interface sees it. */
#ifndef HK_ROOT_FILE_H
#define HK_ROOT_FILE_H

#include "io/root/container.h"
#include "io/root/th1.h"

typedef struct hk_root_file {
    hk_tfile container;
    int compression;     /* of what is written */
    hk_tlist *streamers; /* once they are needed */
    hist_axis_t *wanted; /* the classes of all that was written */
    hk_tlist offered;    /* the streamer records of the files that it came from */
    uint64_t last_offer; /* its hash: histograms from one file all bring the same records */
    /* The list that was read last, since its members are mostly asked for in turn. */
    const hk_tentry *list_entry;
    hk_tobject *list;
} hk_root_file;

static inline hk_tentry *hk_root_entry_of(const hk_item *item) {
    return (hk_tentry *)(uintptr_t)item->place; // NOLINT(performance-no-int-to-ptr)
}

/* ---- records.c ---- */

/* `streamers` is as in hk_tpayload. */
hist_status hk_root_read_object(hk_root_file *file, const hk_tkey *key, const hk_tlist *streamers,
                                hk_tobject **object);

/* Records that are ready for a file. Starts zeroed. */
typedef struct hk_root_batch {
    hk_buffer records;
    hk_buffer classes; /* the names, each with its NUL, of those that the file must describe */
} hk_root_batch;

/* Appends a record. Unless its length is given, the key gets room for long offsets. */
hist_status hk_root_append_object(hk_root_batch *batch, hk_tkey key, const hk_tobject *object,
                                  int compression);
void hk_root_free_batch(hk_root_batch *batch);
/* Writes the two parts of a batch. */
hist_status hk_root_add_batch(hk_root_file *file, hk_tdirectory *directory, hk_span records,
                              hk_span classes);

/* Sets file->streamers, unless it is set. */
hist_status hk_root_load_streamers(hk_root_file *file);
/* Checks the record that holds the file's streamer records, and appends it as it is stored. */
hist_status hk_root_copy_streamers(hk_root_file *file, hk_buffer *out);
/* Gives a file that is being written such copies, for classes that we cannot describe ourselves. */
hist_status hk_root_offer_streamers(hk_root_file *file, hk_span copies);
/* Appends the record that must replace the file's own, or nothing if that describes enough. */
hist_status hk_root_append_streamers(hk_root_file *file, hk_root_batch *batch);

/* ---- read.c ---- */

hist_status hk_root_list(void *file, const char *directory, hk_view view, hk_listing *listing);
hist_status hk_root_find(void *file, const char *name, hk_item *item);
hist_status hk_root_read(void *file, const hk_item *item, hk_value *value);
/* Why a histogram of this class cannot be converted, or NULL if it is no histogram. */
const char *hk_root_refusal(const char *class_name);

/* ---- write.c ---- */

hist_status hk_root_write(void *file, const char *name, const hk_value *value, unsigned flags);
/* Finds the directory at the first `length` bytes of a path. If it is missing, it is made if `make`
 * is set, and is otherwise NULL. */
hist_status hk_root_follow(hk_root_file *file, const char *path, size_t length, bool make,
                           hk_tdirectory **directory);

/* ---- merge.c ---- */

extern const hk_own_form hk_root_own_form;

#endif
