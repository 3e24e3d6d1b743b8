/* ---- Files ---- */

/* Files are HDF5, in FHist.jl's layout or UHI's; reading detects which. A name is a path in the
 * file, such as "a/b". A file on disk changes all at once or not at all. */

/* Creates the file or adds to it; an existing name is an error. */
hist_status hist_save(const hist_t *h, const char *file, const char *name);
hist_t *hist_load(const char *file, const char *name);

/* For many histograms in one file. */
typedef struct hist_file hist_file_t;

typedef enum hist_file_mode {
    HIST_FILE_READ = 0,
    HIST_FILE_ADD = 1,    /* keep what the file holds, or create it */
    HIST_FILE_CREATE = 2, /* an existing file is an error */
    HIST_FILE_REPLACE = 3 /* start empty */
} hist_file_mode;

/* To be written, a file is held in memory, and other writers of that path wait in this call until
 * it is committed or freed. So one thread must not open it for writing twice. */
hist_file_t *hist_file_open(const char *path, hist_file_mode mode);
/* The names of all histograms, sorted. They are valid until the file is written to or freed. */
hist_status hist_file_list(hist_file_t *file, const char *const **names, size_t *n);
hist_t *hist_file_read(hist_file_t *file, const char *name);
/* Flags: HIST_UHI, and HIST_OVERWRITE, which replaces a histogram but nothing else. */
hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags);
/* Puts what was written on disk. Whether or not it succeeds, the file can then only be freed. */
hist_status hist_file_commit(hist_file_t *file);
/* Drops whatever was not committed. */
void hist_file_free(hist_file_t *file);

/* ---- Merging files ---- */

typedef enum hist_merge_event {
    HIST_MERGED = 0,  /* the input is in the sum; the text is its path */
    HIST_SKIPPED = 1, /* with HIST_SKIP_BAD, none of it is; the text says why */
    HIST_LEFT_OUT = 2 /* the text names an object that is not a histogram; each is named once */
} hist_merge_event;

typedef struct hist_merge_options {
    size_t size;
    /* HIST_OVERWRITE, HIST_UHI, HIST_SKIP_BAD, and HIST_ALLOW_REPEATS, which also lets the output
     * be an input. */
    unsigned flags;
    size_t jobs;      /* above 1, that many forked processes read the inputs; at most 1024 */
    double tolerance; /* edges may differ by this fraction of a bin, below 0.5; the first stay */
    /* Called in this thread, in the order of the inputs. Returning false cancels the merge. */
    bool (*report)(void *context, hist_merge_event event, size_t input, const char *text);
    void *context;
} hist_merge_options;

/* Writes a new file with the sum, over the inputs, of each histogram that any of them has. Sums are
 * taken in the order of the inputs, so the output's bytes do not depend on `jobs`. */
hist_status hist_merge_files(const char *output, const char *const *inputs, size_t n,
                             const hist_merge_options *options);

/* ---- Filling from a file ---- */

/* Columns of an HDF5 file: one-dimensional datasets of equal length, named by their paths. */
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

/* For libraries built on this one: sets this thread's latest failure, and returns `status`. */
hist_status hist_set_last_error(hist_status status, const char *message);
