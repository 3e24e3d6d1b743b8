/* A thin layer over libhdf5: one lock, one-line errors, and arrays checked before they are read.
 * Everything here but hk_h5_enter must be called between hk_h5_enter and hk_h5_leave. */
#ifndef HK_H5_H
#define HK_H5_H

#define H5_USE_110_API
#include <hdf5.h>

/* Each H5T_NATIVE_DOUBLE and its like would call H5open, which hk_h5_enter has done. */
#undef H5OPEN
#define H5OPEN

#include "src/axis/axis.h"

enum {
    /* An object header message holds 64 KiB, and only what is in a header shares its checksum. */
    HK_HEADER_BYTES = 65000,
    /* More than a histogram's group has, so that all stay in its header. */
    HK_COMPACT_LINKS = 32,
    HK_COMPACT_ATTRIBUTES = 64,
    HK_NAME_BYTES = 4096, /* of a histogram's path in a file */
    HK_MAX_DEPTH = 64     /* groups within groups */
};

/* For the parameters of callbacks. */
#define HK_UNUSED __attribute__((unused))

/* Takes the lock and silences HDF5's error stack. Lock any histogram first. */
void hk_h5_enter(void);
void hk_h5_leave(void);

/* Declares an identifier of any kind that is closed when it goes out of scope. */
void hk_h5_close(const hid_t *id);
#define HK_ID __attribute__((cleanup(hk_h5_close))) hid_t

/* Records why the HDF5 call just made failed. Any later HDF5 call forgets the cause. Returns false
 * if it was for lack of memory, which it then records instead of `status`. */
bool hk_h5_record(hist_status status, const char *verb, const char *what);
#define hk_h5_ok(result, status, verb, what)                                                       \
    ((result) >= 0 ? HIST_OK : hk_h5_record(status, verb, what) ? (status) : HIST_ERROR_MEMORY)
#define hk_read_ok(result, what) hk_h5_ok(result, HIST_ERROR_FORMAT, "read", what)
#define hk_write_ok(result, what) hk_h5_ok(result, HIST_ERROR_IO, "write", what)

/* For callbacks: makes the HDF5 call under way fail with this cause, which must be a constant. */
herr_t hk_h5_refuse(const char *cause);

/* Fails unless libhdf5 has room to work. It may crash, or blame the file, when it runs out. */
hist_status hk_check_headroom(void);
/* The same test, which a signal handler may use. */
bool hk_has_headroom(void);

/* Identifiers that are made once. */
typedef struct hk_h5_lists {
    hid_t driver;   /* see disk.h */
    hid_t access;   /* for links and datasets: follows no link to another file */
    hid_t link;     /* UTF-8 names */
    hid_t group;    /* no time stamps, so that equal contents give equal bytes */
    hid_t roomy;    /* the same, with a header that holds a histogram's attributes in one piece */
    hid_t trusting; /* for reads: leaves out the checksums of chunks */
    hid_t compact;  /* a dataset inside its header */
} hk_h5_lists;
extern hk_h5_lists hk_lists;

/* ---- Files ---- */

typedef struct hk_disk hk_disk;

/* Starts zeroed. Close it even if opening fails. */
typedef struct hk_h5_file {
    hid_t id;
    hk_disk *disk; /* NULL for a file that the program itself has open in libhdf5 */
    int own_fd;
    bool owns_fd;
} hk_h5_file;

hist_status hk_open_to_read(const char *path, hk_h5_file *file);
/* The same, with a borrowed descriptor of that path. */
hist_status hk_open_shared(const char *path, int fd, hk_h5_file *file);
/* Borrows the descriptor. A writable file that is empty becomes a new HDF5 file. */
hist_status hk_open_descriptor(int fd, bool writable, hk_h5_file *file);
/* Fails if a write to the disk has failed, which libhdf5 is never told. */
hist_status hk_check_written(const hk_h5_file *file);
/* Writes out all that libhdf5 holds. The file can then only be closed. */
hist_status hk_finish_writing(hk_h5_file *file);
void hk_close_file(hk_h5_file *file);

/* ---- Reading ---- */

/* An object that libhdf5 has open, or else its parsed header: see header.h. */
typedef struct hk_header hk_header;
typedef struct hk_object {
    hid_t id;
    hk_header *header;
} hk_object;
void hk_close_object(hk_object *object);
#define HK_OBJECT(variable) __attribute__((cleanup(hk_close_object))) hk_object variable = {0}

static inline bool hk_is_open(hk_object object) {
    return object.id || object.header;
}

bool hk_is_group(hk_object object);
hist_status hk_open_group(hk_object parent, const char *name, hk_object *group);
hist_status hk_follow_reference(hk_object from, hobj_ref_t reference, hk_object *group);
hist_status hk_count_links(hk_object group, size_t *n);
/* `name` is one step, not a path. */
hist_status hk_has_link(hk_object group, const char *name, bool *has);
hist_status hk_has_attribute(hk_object object, const char *name, bool *has);
/* In the order in which they are stored, up to the first failure. `what` is for messages. */
typedef hist_status hk_name_handler(void *context, const char *name);
hist_status hk_for_each_attribute(hk_object object, const char *what, hk_name_handler *handle,
                                  void *context);

/* An open dataset or attribute. */
typedef struct hk_array {
    const char *name;
    hid_t id, type;
    const uint8_t *bytes; /* the data, if it comes from a parsed header; then there is no id */
    hk_header *header;
    bool attribute;
    size_t item_bytes;
    H5T_class_t kind;
    int rank;
    hsize_t shape[H5S_MAX_RANK];
    size_t n; /* elements, or SIZE_MAX if there are more */
} hk_array;
void hk_close_array(hk_array *array);
#define HK_ARRAY(variable) __attribute__((cleanup(hk_close_array))) hk_array variable = {0}

/* The array must be zeroed. This refuses data that lies in other files or needs a plug-in. */
hist_status hk_open_dataset(hk_object group, const char *name, hk_array *array);
hist_status hk_open_attribute(hk_object object, const char *name, hk_array *array);
hist_status hk_check_shape(const hk_array *array, int rank, const hsize_t *shape);
hist_status hk_check_numbers(const hk_array *array);
/* The n elements of a dataset that one H5Dread is to read, side by side. */
typedef struct hk_selection {
    size_t n;
    hid_t in_memory, in_file, transfer;
} hk_selection;
hist_status hk_read_selection(const hk_array *array, hid_t type, const hk_selection *part,
                              void *data);
/* All elements, converted to `type`. */
hist_status hk_read_array(const hk_array *array, hid_t type, void *data);
hist_status hk_read_doubles(const hk_array *array, double *data);
/* An array of array->n strings, in one block that the caller frees. */
hist_status hk_read_strings(const hk_array *array, char ***strings);

/* Single attributes. Where there is none, these leave the result as it is. */
hist_status hk_read_number(hk_object object, const char *name, long double *number);
hist_status hk_read_count(hk_object object, const char *name, uint64_t *count);
hist_status hk_read_flag(hk_object object, const char *name, bool *flag);
/* Sets *text, which the caller frees, as hk_set_text does. It ignores what is not a string. */
hist_status hk_read_text(hk_object object, const char *name, char **text);

/* ---- Checksums of contents: see checksum.c ---- */

/* What n bytes add to a dataset's checksum if they start at its 8-byte word number `first`. */
uint64_t hk_checksum(const void *bytes, size_t n, uint64_t first);
hist_status hk_write_checksum(hid_t dataset, uint64_t checksum);
hist_status hk_has_checksum(const hk_array *array, bool *has);
/* Passes if the array has no checksum. */
hist_status hk_check_checksum(const hk_array *array, uint64_t checksum);

/* ---- Writing. Unlike libhdf5, these also take a draft's identifiers: see draft.h. ---- */

hist_status hk_create_group(hid_t parent, const char *name, hid_t *group);
/* For a dataset of type H5T_STD_REF_OBJ in the same histogram. */
hist_status hk_make_reference(hid_t parent, const char *name, hobj_ref_t *reference);
/* Chunks of whole rows, and of nearly equal size, since HDF5 pads the last one. */
void hk_choose_chunk(size_t item_bytes, int rank, const hsize_t *shape, hsize_t *chunk);
/* The creation list of a chunked dataset, and the last step in writing one. */
hid_t hk_chunked(int rank, const hsize_t *chunk, bool compressed);
hist_status hk_finish_chunks(hid_t dataset, const char *name, uint64_t checksum);
/* Fails if a write to any disk has failed since hk_h5_enter, so that a long save can stop early. */
hist_status hk_check_disk(void);
/* Checksummed. `type` is the same in memory and in the file. */
hist_status hk_write_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data);
hist_status hk_write_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data);
hist_status hk_write_count(hid_t object, const char *name, uint64_t count);
/* As h5py writes a Boolean. */
hist_status hk_write_flag(hid_t object, const char *name, bool flag);
/* Strings have a fixed length, since HDF5 has no checksum on the others. NULL writes nothing. */
hist_status hk_write_text(hid_t object, const char *name, const char *text);
/* The length of the longest, and at least 1. NULL counts as "". */
size_t hk_longest(char *const *strings, size_t n);
hist_status hk_write_strings(hid_t group, const char *name, char *const *strings, size_t n);

#endif
