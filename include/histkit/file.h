/* Storing histograms as bytes and in files, and merging files. */
#ifndef HISTKIT_FILE_H
#define HISTKIT_FILE_H

#include "histkit/fill.h"
#include "histkit/histogram.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- As bytes ---- */

/* All that h holds, to send to another process or to store: every later release reads it. Equal
 * contents give equal bytes. Sets *needed, and writes them if `size` is at least that. */
hist_status hist_pack(const hist_t *h, void *bytes, size_t size, size_t *needed);
hist_t *hist_unpack(const void *bytes, size_t size);
/* The same in n pieces that share out the blocks, so that no second copy of them is held. h must
 * not change between them. hist_unpack takes piece 0, and hist_unpack_piece adds each other one. */
hist_status hist_pack_piece(const hist_t *h, size_t piece, size_t n, void *bytes, size_t size,
                            size_t *needed);
hist_status hist_unpack_piece(hist_t *h, const void *bytes, size_t size);

/* ---- Files ---- */

/* Files are ROOT's, or HDF5 in FHist.jl's layout or UHI's. One that exists is known by its
 * contents. A new one is ROOT's if its path ends in ".root", unless a format is given: HIST_FHIST,
 * HIST_UHI or HIST_ROOT. A name is a path in the file, such as "a/b". A file on disk changes all at
 * once or not at all. */

/* Creates the file or adds to it; an existing name is an error. */
hist_status hist_save(const hist_t *h, const char *file, const char *name);
hist_t *hist_load(const char *file, const char *name);

/* Stored beside the histograms, such as a sum of weights. This struct will never change. */
typedef struct hist_number {
    uint32_t type; /* HIST_I64 for `integer`, or HIST_F64 for `real` */
    int64_t integer;
    double real;
} hist_number;

/* For many histograms in one file. */
typedef struct hist_file hist_file_t;

typedef enum hist_file_mode {
    HIST_FILE_READ = 0,
    HIST_FILE_ADD = 1,    /* keep what the file holds, or create it */
    HIST_FILE_CREATE = 2, /* an existing file is an error */
    HIST_FILE_REPLACE = 3 /* start empty */
} hist_file_mode;

/* A format may be added to the mode: HIST_FILE_ADD | HIST_ROOT.
 *
 * To be written, a file is built under a hidden name. Other writers of that path wait in this call
 * until it is committed or freed, so one thread must not open it for writing twice. A forked child
 * can only free a file that its parent opened for writing. */
hist_file_t *hist_file_open(const char *path, unsigned mode);
/* The same, but it never waits: while another writer has the path, it gives HIST_OK and NULL. */
hist_status hist_file_try_open(const char *path, unsigned mode, hist_file_t **file);

typedef enum hist_item_kind {
    HIST_ITEM_HISTOGRAM = 0,
    HIST_ITEM_NUMBER = 1,
    HIST_ITEM_DIRECTORY = 2,
    HIST_ITEM_UNSUPPORTED = 3 /* a histogram that is listed but cannot be read, such as a THn */
} hist_item_kind;

/* The kind of item that has this name. It reads only the directories on the name's path. */
hist_status hist_file_find(hist_file_t *file, const char *name, hist_item_kind *kind);
/* The names of all histograms, sorted. They are valid until the next hist_file_select, or until the
 * file is written to or freed. */
hist_status hist_file_list(hist_file_t *file, const char *const **names, size_t *n);
/* The same for the histograms and numbers that match any of the patterns, or for all if there are
 * no patterns. Unless a pattern is itself a name, *, ? and [...] match within one part of a path,
 * and the part ** matches any directories. A directory matches all below it. A pattern that matches
 * nothing gives HIST_ERROR_NO_NAME. These names are not valid after a hist_file_list either. */
hist_status hist_file_select(hist_file_t *file, const char *const *patterns, size_t n_patterns,
                             const char *const **names, size_t *n);
hist_t *hist_file_read(hist_file_t *file, const char *name);
hist_status hist_file_read_number(hist_file_t *file, const char *name, hist_number *number);
/* Flags: HIST_UHI, and HIST_OVERWRITE, which replaces a histogram or a number but nothing else. */
hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags);
hist_status hist_file_write_number(hist_file_t *file, const hist_number *number, const char *name,
                                   unsigned flags);
/* Puts what was written on disk. Whether or not it succeeds, the file can then only be freed. */
hist_status hist_file_commit(hist_file_t *file);
/* Drops whatever was not committed. */
void hist_file_free(hist_file_t *file);
/* Removes the hidden files of every write under way, none of which can then be committed. It is
 * safe in a signal handler, for a program that is about to end. */
void hist_abandon_files(void);

/* ---- Merging files ---- */

typedef enum hist_merge_event {
    HIST_MERGED = 0,  /* the input is in the sum; the text is its path */
    HIST_SKIPPED = 1, /* with HIST_SKIP_BAD, none of it is; the text says why */
    HIST_LEFT_OUT = 2 /* the text names an object that the flags leave out; each is named once */
} hist_merge_event;

#define HIST_MERGE_MEMORY 1500000000
/* For `compression`, beside ROOT's own settings such as 101 or 505. */
enum { HIST_UNCOMPRESSED = -1, HIST_AS_FIRST_INPUT = -2 };

typedef struct hist_merge_options {
    size_t size;
    /* A format, and any of:
     * HIST_OVERWRITE or HIST_APPEND, for an output that exists;
     * HIST_SKIP_BAD, which leaves out, whole, the inputs that cannot be read;
     * HIST_ONLY_HISTOGRAMS or HIST_NO_TREES, without which what cannot be merged is an error;
     * HIST_ALLOW_REPEATS, which also lets the output be an input;
     * HIST_ISOLATE, with which an input that crashes libhdf5 is just a bad one. */
    unsigned flags;
    size_t jobs;      /* above 1, that many forked processes share the objects; at most 1024 */
    double tolerance; /* edges may differ by this fraction of a bin, below 0.5; the first stay */
    /* Told what was merged, skipped or left out, in the order of the inputs and before the output
     * appears. Returning false cancels the merge. */
    bool (*report)(void *context, hist_merge_event event, size_t input, const char *text);
    void *context; /* for the callbacks, which are called in this thread */
    /* Asked about 20 times a second, also during waits. Returning true cancels the merge. */
    bool (*cancelled)(void *context);
    /* Told how many inputs a pass has read. Pass 0 lists them, and later passes add them up. */
    void (*progress)(void *context, size_t pass, size_t inputs);
    /* Chooses what is merged; a directory that leads to a choice is kept. It is also called in the
     * forked processes, so its answer must depend on the name alone. */
    bool (*wanted)(void *context, const char *name);
    size_t memory;   /* a sum of more bytes is made in passes; 0 means HIST_MERGE_MEMORY */
    int compression; /* of a ROOT output; 0 means 101 */
} hist_merge_options;

/* Writes a new file with the sum, over the inputs, of each histogram and number that any of them
 * has. Sums are taken in the order of the inputs, so they depend on neither `jobs` nor `memory`. */
hist_status hist_merge_files(const char *output, const char *const *inputs, size_t n,
                             const hist_merge_options *options);

/* ---- Filling from a file ---- */

/* Columns of an HDF5 file, of equal length, named by their paths. Each is a dataset of shape (N) or
 * (N, 1), a field of a compound dataset ("events/pt") or a column of a pandas table ("frame/pt").
 */
typedef struct hist_events {
    size_t size;
    const char *const *coords; /* one for each axis */
    size_t n_coords;
    const char *weight;
    size_t part, n_parts; /* use only this one, from 0, of n_parts equal runs of rows */
} hist_events;

/* Reads the columns piece by piece, so memory does not grow with their length. */
hist_status hist_fill_file(hist_t *h, const char *file, const hist_events *events,
                           const hist_fill_options *options);

#ifdef __cplusplus
}
#endif

#endif
