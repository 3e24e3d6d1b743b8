/* The one interface to a file format: list, read and write. The file handle and the merge use
 * nothing else of HDF5 or ROOT.
 *
 * A name is a path with no leading slash, in which "/" only ever separates directories. Callers put
 * the file's path and the name before a message. A file that cannot be read gives HIST_ERROR_FORMAT
 * or HIST_ERROR_IO, and only such a file may be skipped by a merge. */
#ifndef HK_FORMAT_H
#define HK_FORMAT_H

#include "io/file/listing.h"
#include "io/file/replace.h"

/* A histogram or a number, as it crosses between formats. */
typedef struct hk_value {
    hist_t *h; /* NULL for a number */
    hist_number number;
    const char *no_sum; /* NULL, or a static text that says why it must not be added */
} hk_value;

/* The options of a merge that hk_own_form needs. */
typedef struct hk_rules {
    unsigned flags;   /* HIST_ONLY_HISTOGRAMS, HIST_NO_TREES: for what lies inside a list */
    double tolerance; /* as in hist_merge_options */
    int compression;  /* ROOT's setting for the output, such as 101 */
} hk_rules;

/* Names that follow each other in memory, each with its NUL. */
typedef struct hk_names {
    const char *at, *end;
} hk_names;

/* Merging objects in the format's own form, with no conversion to hist_t, where the inputs and the
 * output all have this format.
 *
 * Each item of the view HK_AS_STORED, except trees and others, is turned into bytes: by `copy`, or
 * by `add` for each input in order and then `encode`. This may happen in a forked process, and a
 * sum outlives the handles of its inputs. The bytes, which the caller frees, then go to `put`, in
 * the order of the listings. */
typedef struct hk_own_form {
    /* For an item that no other input has. */
    hist_status (*copy)(void *file, const hk_item *item, const hk_rules *rules, void **bytes,
                        size_t *n);
    /* *sum is NULL for the first. After a failure it can only be freed. */
    hist_status (*add)(void *file, const hk_item *item, const hk_rules *rules, void **sum);
    size_t (*memory)(const void *sum);
    /* The sum can then only be freed. */
    hist_status (*encode)(void *sum, const hk_rules *rules, void **bytes, size_t *n);
    void (*free)(void *sum);
    /* Replaces what has that name, except that a directory and earlier cycles stay. Points
     * `left_out` into the bytes, at the types of what the rules left out from inside the item. */
    hist_status (*put)(void *file, const char *name, const void *bytes, size_t n,
                       hk_names *left_out);
} hk_own_form;

typedef struct hk_format {
    const char *name;
    bool (*recognises)(int fd);

    /* Both may set *file even if they fail. They borrow their arguments until `close`. */
    hist_status (*open)(const char *path, int fd, void **file);
    /* Opens claim->new to read and write. It is empty, or a copy of a file to add to. */
    hist_status (*create)(hk_claim *claim, int compression, void **file);
    /* Makes claim->new whole, and checks that it opens. The caller syncs and renames it. */
    hist_status (*finish)(void *file);
    void (*close)(void *file);

    /* Appends all that lies below a directory, at any depth and in the file's order, a directory
     * just before its contents. "" is the whole file. Each name comes once. */
    hist_status (*list)(void *file, const char *directory, hk_view view, hk_listing *listing);
    /* One item of HK_AS_VALUES, whose name is borrowed, or HIST_ERROR_NO_NAME. It reads only what
     * leads there, and finding every name in turn takes linear time. */
    hist_status (*find)(void *file, const char *name, hk_item *item);
    /* An item of HK_AS_VALUES, from this handle since its last write. If it is neither a
     * histogram nor a number, this fails with a message that says what it is. */
    hist_status (*read)(void *file, const hk_item *item, hk_value *value);
    /* The histogram is locked and current. Flags: HIST_UHI, and HIST_OVERWRITE, which replaces only
     * a histogram or a number. If a failure leaves the file half changed, `finish` must fail. */
    hist_status (*write)(void *file, const char *name, const hk_value *value, unsigned flags);

    const hk_own_form *own_form; /* NULL if converting to hk_value loses nothing */
} hk_format;

extern const hk_format hk_hdf5_format;
extern const hk_format hk_root_format;

enum { HK_DEFAULT_COMPRESSION = 101 };

#endif
