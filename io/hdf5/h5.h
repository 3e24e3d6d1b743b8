/* A thin layer over libhdf5: one lock, one-line errors, and arrays checked before they are read.
 * Every function here needs HK_H5_LOCK, except the two that test for headroom. */
#ifndef HK_H5_H
#define HK_H5_H

#define H5_USE_110_API
#include <hdf5.h>

/* Every use of a constant such as H5T_NATIVE_DOUBLE would call H5open. HK_H5_LOCK calls it once. */
#undef H5OPEN
#define H5OPEN

#include "io/freed.h"
#include "src/axis/axis.h"

enum {
    /* An object header message holds 64 KiB, and only what is in a header shares its checksum. */
    HK_HEADER_BYTES = 65000,
    /* How many links and attributes stay in a group's header: enough for most histograms. */
    HK_COMPACT_LINKS = 32,
    HK_COMPACT_ATTRIBUTES = 64,
    HK_NAME_BYTES = 4096, /* of a histogram's path in a file */
    HK_MAX_DEPTH = 64     /* groups within groups */
};

/* For the parameters of callbacks. */
#define HK_UNUSED __attribute__((unused))

/* Holds the lock around libhdf5 to the end of the scope, and keeps libhdf5 from printing errors.
 * Lock any histogram first. */
bool hk_h5_lock(void);
void hk_h5_unlock(const bool *held);
#define HK_H5_LOCK __attribute__((cleanup(hk_h5_unlock), unused)) bool hk_held = hk_h5_lock()

/* Declares an identifier of any kind that is closed when it goes out of scope. */
void hk_h5_close(const hid_t *id);
#define HK_ID __attribute__((cleanup(hk_h5_close))) hid_t

/* hk_read_ok and hk_write_ok turn the result of an HDF5 call into a status and a message. Use them
 * at once, since the next HDF5 call forgets the cause. hk_h5_record returns false if the cause was
 * a lack of memory, and then records HIST_ERROR_MEMORY instead of `status`. */
bool hk_h5_record(hist_status status, const char *verb, const char *what);
#define hk_h5_ok(result, status, verb, what)                                                       \
    ((result) >= 0 ? HIST_OK : hk_h5_record(status, verb, what) ? (status) : HIST_ERROR_MEMORY)
#define hk_read_ok(result, what) hk_h5_ok(result, HIST_ERROR_FORMAT, "read", what)
#define hk_write_ok(result, what) hk_h5_ok(result, HIST_ERROR_IO, "write", what)

/* For callbacks: makes the HDF5 call under way fail with this cause, which must be a constant. */
herr_t hk_h5_refuse(const char *cause);

/* Gives up an optional way of doing something, such as the shortcuts of header.h and draft.h. The
 * caller has another way, so users never see the message. */
#define hk_decline() hk_fail(HIST_ERROR_FORMAT, "declined")

static inline hist_status hk_decline_unless(bool condition) {
    return condition ? HIST_OK : hk_decline();
}

/* Fails unless a few megabytes are free. Out of memory, libhdf5 may crash or blame the file. */
hist_status hk_check_headroom(void);
/* The same test, which a signal handler may use. */
bool hk_has_headroom(void);

/* The driver, property lists and types that are made once and never closed. */
typedef struct hk_h5_constants {
    hid_t driver;          /* see disk.h */
    hid_t access;          /* for links and datasets: follows no link to another file */
    hid_t link;            /* UTF-8 names */
    hid_t group;           /* no time stamps, so that equal contents give equal bytes */
    hid_t histogram_group; /* the same, with room for a histogram's attributes in the header */
    hid_t unchecked;       /* for reads: skips the checksums of chunks */
    hid_t compact;         /* a dataset inside its header */
    hid_t boolean;         /* h5py's type */
    hid_t variable_text;   /* UTF-8 of variable length */
} hk_h5_constants;
extern hk_h5_constants hk_h5;

/* ---- Files ---- */

typedef struct hk_disk hk_disk;

/* Starts zeroed, and borrows its descriptor. Close it even if opening fails. */
typedef struct hk_h5_file {
    hid_t id;
    hk_disk *disk;       /* NULL for a file that the program itself has open in libhdf5 */
    bool reads_headers;  /* the shortcut of header.h applies */
    bool accepts_drafts; /* the shortcut of draft.h applies */
} hk_h5_file;

bool hk_is_hdf5(int fd);
/* `fd` is a descriptor of that path. It gets a shared lock, as libhdf5's readers take. */
hist_status hk_open_to_read(const char *path, int fd, hk_h5_file *file);
/* Takes no lock. A writable file that is empty becomes a new HDF5 file. */
hist_status hk_open_descriptor(int fd, bool writable, hk_h5_file *file);
/* Fails if a write to the disk has failed, which libhdf5 is never told. */
hist_status hk_check_written(const hk_h5_file *file);
/* The same for any write since the lock was taken, so that a long save can stop early. */
hist_status hk_check_recent_writes(void);
/* Writes out all that libhdf5 holds. The file can then only be closed. */
hist_status hk_finish_writing(hk_h5_file *file);
void hk_close_file(hk_h5_file *file);
#define HK_H5_FILE(variable) __attribute__((cleanup(hk_close_file))) hk_h5_file variable = {0}

/* ---- Reading ---- */

/* An object that libhdf5 has open, or else its parsed header: see header.h. One that is not open
 * has no links and no attributes. */
typedef struct hk_header hk_header;
typedef struct hk_object {
    hid_t id;
    hk_header *header;
} hk_object;
void hk_close_object(hk_object *object);
#define HK_OBJECT(variable) __attribute__((cleanup(hk_close_object))) hk_object variable = {0}

bool hk_is_group(hk_object object);
hist_status hk_open_group(hk_object parent, const char *name, hk_object *group);
/* Leaves *group unopened if the parent has no such link. */
hist_status hk_open_optional_group(hk_object parent, const char *name, hk_object *group);
hist_status hk_follow_reference(hk_object from, hobj_ref_t reference, hk_object *group);
hist_status hk_count_links(hk_object group, size_t *n);
/* `name` is one step, not a path. */
hist_status hk_has_link(hk_object group, const char *name, bool *has);
hist_status hk_has_attribute(hk_object object, const char *name, bool *has);
/* Both go in the stored order, up to the first failure. `what` names the object in messages. Only a
 * hard link has an address: others get HADDR_UNDEF. */
typedef hist_status hk_link_handler(void *context, const char *name, haddr_t address);
hist_status hk_for_each_link(hk_object group, const char *what, hk_link_handler *handle,
                             void *context);
typedef hist_status hk_attribute_handler(void *context, const char *name);
hist_status hk_for_each_attribute(hk_object object, const char *what, hk_attribute_handler *handle,
                                  void *context);

/* An open dataset or attribute. */
typedef struct hk_array {
    const char *name;
    hid_t id, type;
    const uint8_t *bytes; /* the data, if it comes from a parsed header; then there is no id */
    hk_header *header;    /* a dataset's own, which holds those bytes */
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
/* That it has one dimension, and at most `limit` elements. */
hist_status hk_check_list(const hk_array *array, size_t limit);
hist_status hk_check_numbers(const hk_array *array);
/* Refuses a dataset with elements but no storage: a tiny file can declare terabytes that way. */
hist_status hk_check_stored(const hk_array *array);

/* All elements, converted to `type`. */
hist_status hk_read_array(const hk_array *array, hid_t type, void *data);
hist_status hk_read_doubles(const hk_array *array, double *data);
/* A box of a dataset that libhdf5 has open. This does not check the checksum of checksum.c. */
hist_status hk_read_hyperslab(const hk_array *array, hid_t type, const hsize_t *start,
                              const hsize_t *count, hid_t transfer, void *data);
/* The only element, of any type that stands for a number. A long double holds every int64. */
hist_status hk_read_scalar(const hk_array *array, long double *number);
/* An array of array->n strings, in one allocation that the caller frees, even on failure. */
hist_status hk_read_strings(const hk_array *array, char ***strings);

/* Attributes with a single value. Where there is none, these leave the result as it is. */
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
hist_status hk_make_reference(hid_t object, hobj_ref_t *reference);
/* Creates it with libhdf5, so a draft declines. */
hist_status hk_create_dataset(hid_t group, const char *name, hid_t type, int rank,
                              const hsize_t *shape, hid_t creation, hid_t *dataset);
/* Chunks of whole rows, and of nearly equal size, since HDF5 pads the last one. */
void hk_choose_chunk(size_t item_bytes, int rank, const hsize_t *shape, hsize_t *chunk);
/* The creation list of a chunked dataset, and the last step in writing one. */
hid_t hk_chunked(int rank, const hsize_t *chunk, bool compressed);
hist_status hk_finish_chunks(hid_t dataset, const char *name, uint64_t checksum);
/* Checksummed. `type` is the same in memory and in the file. */
hist_status hk_write_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data);
hist_status hk_write_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data);
hist_status hk_write_count(hid_t object, const char *name, uint64_t count);
hist_status hk_write_flag(hid_t object, const char *name, bool flag);
/* An attribute of fixed length. NULL writes nothing. */
hist_status hk_write_text(hid_t object, const char *name, const char *text);
/* An attribute of variable length. The word is a constant of 1 to HK_LONGEST_WORD bytes. */
enum { HK_LONGEST_WORD = 16 };
hist_status hk_write_word(hid_t object, const char *name, const char *word);
/* A dataset whose size is in proportion to its contents. */
hist_status hk_write_strings(hid_t group, const char *name, const char *const *strings, size_t n);

#endif
