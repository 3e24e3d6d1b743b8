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
