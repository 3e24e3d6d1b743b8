/* An open ROOT file, as the format interface sees it. */
#ifndef HK_ROOT_FILE_H
#define HK_ROOT_FILE_H

#include "io/root/container.h"
#include "io/root/th1.h"

typedef struct hk_root_file {
    hk_tfile container;
    int compression;     /* of what is written */
    hk_tlist *streamers; /* once they are needed */
    size_t n_stored_streamers;
    hk_tclass_set encoded; /* the classes that we wrote */
    /* In a merge: the inputs' streamer records, and the classes of all that was put. */
    hk_tlist offered;
    hist_axis_t *wanted;
    /* The list that was read last, since its members are mostly asked for in turn. */
    const hk_tentry *list_entry;
    hk_tobject *list;
} hk_root_file;

static inline hk_tentry *hk_root_entry_of(const hk_item *item) {
    return (hk_tentry *)(uintptr_t)item->place; // NOLINT(performance-no-int-to-ptr)
}

/* ---- format.c ---- */

extern const hk_tkey HK_STREAMERS_KEY;

hist_status hk_root_load_streamers(hk_root_file *file);
hist_status hk_root_read_object(hk_root_file *file, const hk_tkey *key, const hk_tlist *streamers,
                                hk_tobject **object);
/* Appends a record. Unless its length is given, the key gets room for long offsets. */
hist_status hk_root_append_object(hk_buffer *out, hk_tkey key, const hk_tobject *object,
                                  int compression, hk_tused *used);

/* ---- read.c ---- */

hist_status hk_root_list(void *file, const char *directory, hk_view view, hk_listing *listing);
hist_status hk_root_find(void *file, const char *name, hk_item *item);
hist_status hk_root_read(void *file, const hk_item *item, hk_value *value);
/* Why a histogram of this class cannot be converted, or NULL if it is no histogram. */
const char *hk_root_refusal(const char *class_name);

/* ---- write.c ---- */

hist_status hk_root_write(void *file, const char *name, const hk_value *value, unsigned flags);
/* The directory at the first `length` bytes of a path. Those that are missing are made. */
hist_status hk_root_make_path(hk_root_file *file, const char *path, size_t length,
                              hk_tdirectory **directory);

/* ---- own_form.c ---- */

extern const hk_own_form hk_root_own_form;

#endif
