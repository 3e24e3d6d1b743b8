/* histkit: histograms with exact binning, filled on the CPU or a CUDA GPU. BSD-3-Clause.
 *
 * Rules for every function:
 * - One that returns hist_status gives HIST_OK or the kind of error. One that returns a new object
 *   gives NULL on error, and the caller frees the object. Either way hist_last_error() then says
 *   what was wrong, and histograms and files are as they were.
 * - Nothing keeps a pointer to the caller's memory, unless it says so. Text is UTF-8.
 * - Several threads may use one histogram at once, except through hist_push and hist_free.
 * - The floating-point rounding mode must be the default one.
 * - Axes and bins count from 0. Underflow is bin -1, and overflow is bin `nbins`, if they exist.
 * - A struct that starts with `size` must have it set to the struct's sizeof. Zero in any other
 *   member means the default, and so does NULL for a whole options struct. */
#ifndef HISTKIT_HIST_H
#define HISTKIT_HIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HIST_VERSION "1.1.0"

/* Limits, in which flow bins count. Later releases may raise them. A block is the bins of one
 * combination of categories, and takes memory only once it is filled. */
#define HIST_MAX_AXES 8
#define HIST_MAX_BINS 268435456           /* 2^28, in one block, or in one array of all bins */
#define HIST_MAX_ALL_BINS 281474976710656 /* 2^48, over all blocks, filled or not */
#define HIST_MAX_CATEGORIES 100000        /* on one axis */
#define HIST_MAX_MASKS 4                  /* in one fill */
#define HIST_MAX_WEIGHTS 4096             /* weight columns in one fill */
#define HIST_MAX_ATTRS 1000               /* on one histogram */
#define HIST_MAX_EVENTS 4000000000        /* in one jagged fill; entries have no limit */

typedef struct hist hist_t;
typedef struct hist_axis hist_axis_t;

/* Bits for `flags` arguments. Each function names those it takes, and refuses the rest. */
enum {
    HIST_CLAMP = 1 << 0,          /* entries outside an axis go to its first or last bin */
    HIST_GROW = 1 << 1,           /* a fill may add categories */
    HIST_FLOW = 1 << 2,           /* include underflow and overflow bins */
    HIST_WIDTH = 1 << 3,          /* take bin volumes into account */
    HIST_BACKWARD = 1 << 4,       /* run from the last bin to the first */
    HIST_UNIFORM = 1 << 5,        /* draw anywhere inside a bin */
    HIST_ASYNC = 1 << 6,          /* return once the work is queued on the stream */
    HIST_OVERWRITE = 1 << 7,      /* replace what is there */
    HIST_UHI = 1 << 8,            /* write UHI's layout instead of FHist's */
    HIST_SKIP_BAD = 1 << 9,       /* leave out inputs that cannot be merged */
    HIST_ALLOW_REPEATS = 1 << 10, /* accept the same input twice */
    HIST_ISOLATE = 1 << 11,       /* read inputs in another process, even with one job */
    HIST_PROFILE = 1 << 12,       /* each bin holds the mean of a value */
    HIST_EXACT = 1 << 13,         /* sums are never rounded until they are read */
    HIST_NO_UNDERFLOW = 1 << 14,  /* the axis has edges, but no underflow bin */
    HIST_NO_OVERFLOW = 1 << 15,   /* likewise no overflow bin */
    HIST_INTEGER = 1 << 16,       /* the axis is from hist_axis_integer_range */
    HIST_BOOLEAN = 1 << 17,       /* the axis is from hist_axis_boolean */
    HIST_WILSON = 1 << 18         /* Wilson's score interval */
};

/* ---- Errors ---- */

typedef enum hist_status {
    HIST_OK = 0,
    HIST_ERROR_VALUE = 1,    /* a bad argument, an impossible request or a limit passed */
    HIST_ERROR_TYPE = 2,     /* a column or axis of the wrong kind */
    HIST_ERROR_MISMATCH = 3, /* histograms whose axes, overflow modes or kinds differ */
    HIST_ERROR_MEMORY = 4,   /* out of host or device memory */
    HIST_ERROR_NO_NAME = 5,  /* no such histogram in the file, category or attribute */
    HIST_ERROR_NO_FILE = 6,  /* no such file */
    HIST_ERROR_EXISTS = 7,   /* the file or the name is taken */
    HIST_ERROR_IO = 8,       /* the system refused a read or a write */
    HIST_ERROR_FORMAT = 9,   /* a damaged or foreign file */
    HIST_ERROR_NO_GPU = 10,  /* no usable GPU, or a build without CUDA */
    HIST_ERROR_GPU = 11      /* a device fault; if sums were lost, reads fail until hist_reset */
} hist_status;

/* The message and the kind of this thread's latest failure. Valid until its next one. */
const char *hist_last_error(void);
hist_status hist_last_status(void);
/* What looked wrong to a call that still succeeded, or NULL. Each call of hist_merge,
 * hist_subtract, hist_multiply, hist_divide or hist_assign sets or clears it for its thread. */
const char *hist_last_warning(void);
/* For libraries built on this one: sets this thread's latest failure, and returns `status`. */
hist_status hist_set_last_error(hist_status status, const char *message);

/* The HIST_VERSION that the library was built with. */
const char *hist_version(void);

/* ---- Axes ---- */

typedef enum hist_axis_kind {
    HIST_AXIS_EDGES = 0,   /* x is in bin i when edges[i] <= x < edges[i + 1]; NaN counts as +inf */
    HIST_AXIS_STRINGS = 1, /* categories, which have no flow bins */
    HIST_AXIS_INTEGERS = 2
} hist_axis_kind;

/* Equal bins. If lo and hi are short decimals, each edge is the double nearest its decimal. */
hist_axis_t *hist_axis_regular(size_t nbins, double lo, double hi);
/* Bins of equal ratio; lo must be positive. Inner edges are rounded to 14 digits. */
hist_axis_t *hist_axis_log(size_t nbins, double lo, double hi);
/* At least two edges, strictly rising. The outer ones may be infinite; what needs the width or the
 * centre of such a bin then fails. */
hist_axis_t *hist_axis_variable(const double *edges, size_t n_edges);
/* A bin for each integer from start up to, but without, stop; both within 2^53. It has edges, and
 * merges with the regular axis that has the same, but the integers stand in for its centres. */
hist_axis_t *hist_axis_integer_range(int64_t start, int64_t stop);
/* Distinct categories; there may be none yet. Flags: HIST_GROW. */
hist_axis_t *hist_axis_strings(const char *const *categories, size_t n, unsigned flags);
hist_axis_t *hist_axis_integers(const int64_t *categories, size_t n, unsigned flags);
/* The integer categories 0 and 1. A fill or a merge that would add another is refused. */
hist_axis_t *hist_axis_boolean(void);
/* Like every hist_*free, it accepts NULL. */
void hist_axis_free(hist_axis_t *axis);

/* Chooses the flow bins of an axis with edges, which starts with both. An entry that would land in
 * a missing one is dropped, and counts only in nfills. */
hist_status hist_axis_set_flow(hist_axis_t *axis, bool underflow, bool overflow);
/* A name identifies an axis, and a label is for plots. Both start as "". */
hist_status hist_axis_set_name(hist_axis_t *axis, const char *name);
hist_status hist_axis_set_label(hist_axis_t *axis, const char *label);
/* The axis owns the strings that it returns. Given NULL, the plain getters return "" or 0. */
const char *hist_axis_name(const hist_axis_t *axis);
const char *hist_axis_label(const hist_axis_t *axis);
hist_axis_kind hist_axis_kind_of(const hist_axis_t *axis);
size_t hist_axis_nbins(const hist_axis_t *axis);
/* Any of HIST_GROW, HIST_NO_UNDERFLOW, HIST_NO_OVERFLOW, HIST_INTEGER and HIST_BOOLEAN. */
unsigned hist_axis_flags(const hist_axis_t *axis);

/* Copies out the nbins + 1 edges. Those of a category axis are 0, 1, 2 and so on. */
hist_status hist_axis_get_edges(const hist_axis_t *axis, double *edges, size_t n_edges);
/* Copy out the nbins categories. */
hist_status hist_axis_get_strings(const hist_axis_t *axis, const char **categories, size_t n);
hist_status hist_axis_get_integers(const hist_axis_t *axis, int64_t *categories, size_t n);
/* The bin of x among the edges, from -1 to nbins, flow bins or not. It refuses a category axis. */
hist_status hist_axis_find(const hist_axis_t *axis, double x, ptrdiff_t *bin);

/* ---- Histograms ---- */

hist_t *hist_new(const double *edges, size_t n_edges);
hist_t *hist_new_2d(const double *x_edges, size_t n_x_edges, const double *y_edges,
                    size_t n_y_edges);
/* Copies the axes, whose names must differ. Flags: HIST_CLAMP, and at most one of HIST_PROFILE and
 * HIST_EXACT, which choose the kind of histogram. With neither it is plain.
 *
 * A profile gives the weighted mean where a count is read, and its squared error as sumw2. Merging
 * and the functions under "Parts of a histogram" pool its entries. Other arithmetic, setting
 * counts, the derived histograms and the statistics refuse it with HIST_ERROR_TYPE, unless they say
 * otherwise.
 *
 * In an exact histogram a count is the sum of the weights, rounded once, and sumw2 likewise that of
 * their rounded squares: the same bits on any device, in any order and for any split into parts.
 * Functions that only add or subtract bins stay exact; the others start from the rounded values. */
hist_t *hist_new_nd(hist_axis_t *const *axes, size_t n_axes, unsigned flags);
hist_t *hist_copy(const hist_t *h);
/* A copy that is exact with the flag HIST_EXACT, and plain without. It refuses a profile. */
hist_t *hist_copy_as(const hist_t *h, unsigned flags);
void hist_free(hist_t *h);
/* Empties the bins and the entry counts. Categories stay. */
hist_status hist_reset(hist_t *h);

/* ---- Shape, names and attributes ---- */

/* Given NULL or no such axis, these return 0. */
size_t hist_ndim(const hist_t *h);
size_t hist_nbins(const hist_t *h, size_t axis);
/* Any of HIST_CLAMP, HIST_PROFILE and HIST_EXACT. */
unsigned hist_flags(const hist_t *h);
/* The number of bins over all axes. Flags: HIST_FLOW. */
size_t hist_size(const hist_t *h, unsigned flags);
/* A number that changes whenever h does, except by hist_push. If it is the same before and after
 * several calls, they all saw one state of h. */
uint64_t hist_revision(const hist_t *h);

/* A copy of an axis, which the caller frees. */
hist_axis_t *hist_copy_axis(const hist_t *h, size_t axis);
/* The bin of a category. If the axis lacks it, the error is HIST_ERROR_NO_NAME, or HIST_ERROR_TYPE
 * where it holds no categories of that type. */
hist_status hist_find_string(const hist_t *h, size_t axis, const char *category, size_t *bin);
hist_status hist_find_integer(const hist_t *h, size_t axis, int64_t category, size_t *bin);
/* Sets an axis's name and label. NULL leaves either as it is. */
hist_status hist_rename_axis(hist_t *h, size_t axis, const char *name, const char *label);
/* The title is "" at first. The pointer is valid until h is freed, so h keeps every title that this
 * has returned. Where it changes often, use hist_copy_title. */
const char *hist_title(const hist_t *h);
/* As snprintf: writes the title, cut to `size` bytes with its NUL, and returns its whole length. */
size_t hist_copy_title(const hist_t *h, char *text, size_t size);
hist_status hist_set_title(hist_t *h, const char *title);

/* A named value that stays with a histogram through copies, operations and files. A merge keeps
 * those of its first part. This struct will never change. */
typedef struct hist_attr {
    const char *name;
    uint32_t type; /* HIST_STRING for `text`, HIST_I64 or HIST_BOOL for `integer`, or HIST_F64 */
    const char *text;
    int64_t integer;
    double real;
} hist_attr;
/* Adds or replaces one. A name has 1 to 255 bytes. Removing one that is not there is an error. */
hist_status hist_set_attr(hist_t *h, const hist_attr *attr);
hist_status hist_remove_attr(hist_t *h, const char *name);
/* The *n attributes as they are now, sorted by name, to be given to hist_attrs_free. This cannot
 * fail: NULL means that there are none. */
const hist_attr *hist_copy_attrs(const hist_t *h, size_t *n);
void hist_attrs_free(const hist_attr *attrs);

/* ---- Contents ---- */

/* Copy all bins out or in, first axis slowest; n must be hist_size(h, flags). Flags: HIST_FLOW.
 * Reading skips a NULL array. Writing with no sumw2 sets it to |counts|. */
hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n, unsigned flags);
hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags);
/* The same for a profile: the sums of w and w^2, and the weighted mean and uncorrected variance,
 * which are 0 where the weights add up to 0. Negative weights can make a variance negative.
 * Writing needs all four arrays. */
hist_status hist_get_moments(const hist_t *h, double *sumw, double *sumw2, double *means,
                             double *variances, size_t n, unsigned flags);
hist_status hist_set_moments(hist_t *h, const double *sumw, const double *sumw2,
                             const double *means, const double *variances, size_t n,
                             unsigned flags);
/* nentries counts the entries that landed in a visible bin, nfills all of them. Reading skips a
 * NULL pointer. */
hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills);
hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills);

/* A block has the bins of the axes with edges, flow included, first axis slowest. Its key is its
 * bin on each category axis. This counts the blocks that are not empty in *n_filled. If `keys` has
 * room for that many keys, as n_blocks says, it writes them there in rising order. */
hist_status hist_list_blocks(const hist_t *h, size_t *keys, size_t n_blocks, size_t *n_filled);
/* Copy the blocks with these keys out or in, however many bins h has in all; n counts the numbers.
 * A bin has two, its count and sumw2. A profile's has five: the sums of w and w^2, a pivot p, and
 * the sums of w (y - p) and w (y - p)^2 over its values y. */
hist_status hist_get_blocks(const hist_t *h, const size_t *keys, size_t n_blocks, double *numbers,
                            size_t n);
hist_status hist_set_blocks(hist_t *h, const size_t *keys, size_t n_blocks, const double *numbers,
                            size_t n);

/* ---- Filling ---- */

/* n entries; w may be NULL. The _gpu calls take host or device pointers, and never fall back to
 * the CPU. The others take host pointers only. */
hist_status hist_fill(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_gpu(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_2d(hist_t *h, const double *x, const double *y, const double *w, size_t n);
hist_status hist_fill_2d_gpu(hist_t *h, const double *x, const double *y, const double *w,
                             size_t n);

/* One entry, with one coordinate per axis (none may hold strings) and then a profile's value.
 * hist_push takes no lock, so no other thread may use h meanwhile; hist_push_atomic does. */
hist_status hist_push(hist_t *h, const double *x, double w);
hist_status hist_push_atomic(hist_t *h, const double *x, double w);

/* Element types. A value is binned as if converted to double first. */
enum {
    HIST_F64 = 0,
    HIST_F32 = 1,
    HIST_F16 = 2,
    HIST_BF16 = 3,
    HIST_I8 = 4,
    HIST_I16 = 5,
    HIST_I32 = 6,
    HIST_I64 = 7,
    HIST_U8 = 8,
    HIST_U16 = 9,
    HIST_U32 = 10,
    HIST_U64 = 11,
    HIST_BOOL = 12,         /* one byte; anything but 0 is true */
    HIST_NOT_BOOL = 13,     /* one byte; 0 is true, as in the mask of a NumPy masked array */
    HIST_STRING = 14,       /* a const char *, in host memory; NULL only where it is masked */
    HIST_LONG_DOUBLE = 15,  /* in host memory only */
    HIST_BYTE_SWAPPED = 256 /* added to a number type: the other byte order */
};

/* What a column has one element for. */
enum {
    HIST_PER_ENTRY = 0,
    HIST_PER_EVENT = 1, /* spread over the event's entries; needs offsets */
    HIST_PER_CALL = 2,  /* a single element, in host memory */
    HIST_PER_WEIGHT = 3 /* a category for each weight column, in host memory */
};

/* The stride of a column whose elements all share one address. */
#define HIST_REPEAT PTRDIFF_MIN

/* An array that is read in place. This struct will never change. */
typedef struct hist_column {
    const void *data; /* the first element */
    size_t length;
    ptrdiff_t stride; /* bytes from one element to the next; 0 means contiguous, not HIST_REPEAT */
    uint32_t type;
    uint32_t per;
} hist_column;

/* The entries of one fill. */
typedef struct hist_input {
    size_t size;
    /* One for each axis. An integer category axis takes an integer type. The new categories of a
     * column's unmasked entries are appended in rising order; strings, in that of strcmp. */
    const hist_column *coords;
    size_t n_coords;
    /* None means weight 1. Several need a HIST_PER_WEIGHT coordinate. */
    const hist_column *weights;
    size_t n_weights;
    /* Boolean. An entry counts only where all are true. */
    const hist_column *masks;
    size_t n_masks;
    /* For jagged data, else NULL. Event i has the next offsets[i + 1] - offsets[i] entries, and
     * together the events must have them all: the first entry is element 0, whatever offsets[0]. */
    const hist_column *offsets;
    /* What a profile averages. NULL for any other histogram. */
    const hist_column *value;
    /* NULL, or one for each axis. One whose data is not NULL lists categories, in host memory,
     * which may repeat or go unused. The axis's coordinate then holds positions in that list; one
     * outside it is an error, unless it is masked. */
    const hist_column *dictionaries;
} hist_input;

#define HIST_CPU 0
#define HIST_GPU (-1)                    /* the GPU that holds the data, or else the current one */
#define HIST_CUDA(number) ((number) + 1) /* the GPU with this CUDA device number */

typedef struct hist_fill_options {
    size_t size;
    /* With HIST_ASYNC, device columns must stay valid until the stream has run the fill. A fill
     * with host columns, offsets or a column of categories still waits. */
    unsigned flags;
    int device;   /* HIST_CPU, HIST_GPU or HIST_CUDA(number) */
    void *stream; /* the cudaStream_t that orders the fill; only per-call values are read at once */
    size_t threads; /* the most CPU threads to use; by default, what the process is allowed */
} hist_fill_options;

/* The general fill. On a GPU each column may be in host or device memory. */
hist_status hist_fill_columns(hist_t *h, const hist_input *input, const hist_fill_options *options);
/* Fills hists[i] from inputs[i], all or none. A histogram may appear more than once. On a GPU the
 * fills share their launches, and a host column that several use is copied once. */
hist_status hist_fill_many(hist_t *const *hists, const hist_input *inputs, size_t n,
                           const hist_fill_options *options);

/* Round, equal bins that hold every finite value of x: about nbins of them, or Sturges' number for
 * 0. Values are left out where the mask, which may be NULL, is false. */
hist_axis_t *hist_axis_auto(const hist_column *x, const hist_column *mask, size_t nbins,
                            const hist_fill_options *options);

/* ---- GPUs ----
 *
 * The library keeps streams and buffers on each GPU that it has used, so it cannot be used after
 * cudaDeviceReset. Fills cannot be captured in a CUDA graph. */

/* The number of GPUs. If none can run our kernels, it gives 0 and HIST_ERROR_NO_GPU. */
hist_status hist_gpu_count(int *count);
/* Writes the name of HIST_GPU or HIST_CUDA(number), cut to `size` bytes. */
hist_status hist_gpu_name(int device, char *name, size_t size);
/* Whether an asynchronous fill of h is still running. Reads wait by themselves. */
bool hist_gpu_busy(const hist_t *h);
/* Waits for the work on a cudaStream_t of the current GPU, for programs that do not link CUDA. */
hist_status hist_gpu_wait(void *stream);

/* Bins the input on the axes of `like`, which is not changed, and writes the n visible counts to
 * the device array `counts`, first axis slowest. It runs on the GPU that holds `counts`, and
 * takes no flags. */
hist_status hist_gpu_bincounts(const hist_t *like, const hist_input *input, double *counts,
                               size_t n, const hist_fill_options *options);
/* Device memory, for programs that do not link CUDA. *device is HIST_GPU or HIST_CUDA(number), and
 * comes back as the latter. */
void *hist_gpu_alloc(size_t bytes, int *device);
void hist_gpu_free(void *memory);

/* ---- Arithmetic, in place ---- */

/* For two histograms, which may be one. Edges, flow bins and overflow modes must be equal, and for
 * adding or subtracting the kinds too. Categories are matched by value, and `into` gains those that
 * it lacks. Axis names that differ set hist_last_warning, but one name on different axes is an
 * error; an unnamed axis remembers for this the name of a part that was added to it. */
hist_status hist_merge(hist_t *into, const hist_t *from);
/* Counts subtract; sumw2 and the entry counts add. */
hist_status hist_subtract(hist_t *into, const hist_t *from);
/* a / b, with sumw2 = sa / b^2 + sb a^2 / b^4. Empty flow bins stay empty. */
hist_status hist_divide(hist_t *into, const hist_t *by);
/* a times b, with sumw2 = sa b^2 + sb a^2. */
hist_status hist_multiply(hist_t *into, const hist_t *by);
/* Counts times a finite factor, sumw2 times its square. */
hist_status hist_scale(hist_t *h, double factor);
/* Counts over a divisor that is neither 0 nor NaN, sumw2 over its square. Unlike scaling by
 * 1 / divisor, it rounds a count once. */
hist_status hist_divide_by(hist_t *h, double divisor);
/* Those two with an array of numbers, first axis slowest. `shape` has its length along each axis:
 * 1, which serves every bin; that of the visible bins, which leaves the flow bins alone; or that
 * with flow. */
hist_status hist_scale_bins(hist_t *h, const double *factors, const size_t *shape);
hist_status hist_divide_bins(hist_t *h, const double *divisors, const size_t *shape);

/* ---- Comparing ---- */

/* Compares edges, flow bins, categories (in any order), overflow mode, kind, nentries, counts and
 * sumw2 as they are read, and a profile's weights. As in C, NaN equals nothing. */
hist_status hist_equal(const hist_t *a, const hist_t *b, bool *equal);
/* Counts the bins, flow included, where a number differs by more than rtol times the larger
 * magnitude, and describes the worst in a text that is cut to `size` bytes. NaN equals NaN, and a
 * category that one lacks is empty there. With rtol 0, two exact histograms are compared before
 * rounding. Axes that would not merge, or a profile against counts, give HIST_ERROR_MISMATCH. */
hist_status hist_compare(const hist_t *a, const hist_t *b, double rtol, uint64_t *n_different,
                         char *worst, size_t size);

/* ---- Parts of a histogram ----
 *
 * From here on, a function that returns a histogram leaves h as it is. The result has h's title,
 * attributes, axis names, labels and entry counts. What is cut off an axis goes to its flow bins,
 * if it has them, and makes a clamped histogram unclamped; categories that are cut off are dropped.
 * A function that needs edges refuses a category axis with HIST_ERROR_TYPE. */

/* The bins from start up to, but without, stop. Both run from 0 to nbins, and one further at
 * each end that has a flow bin. This struct will never change. */
typedef struct hist_range {
    ptrdiff_t start;
    ptrdiff_t stop;
} hist_range;

/* One bin, given by its number on each axis. A NULL result is skipped. */
hist_status hist_get_bin(const hist_t *h, const ptrdiff_t *bin, double *count, double *sumw2);
/* The total over one range for each axis, or over the visible bins for NULL. */
hist_status hist_sum(const hist_t *h, const hist_range *ranges, double *count, double *sumw2);
/* hist_set_bins, for the n bins in one range for each axis. With no sumw2 it sets hist_last_warning
 * if that replaces the errors of weighted bins. */
hist_status hist_assign(hist_t *h, const hist_range *ranges, const double *counts,
                        const double *sumw2, size_t n);

/* Where a part goes on one axis of h: along `range`, or, if the part lacks this axis, into one bin
 * that one of the other members names. This struct will never change. */
typedef struct hist_place {
    hist_range range;
    bool single;            /* the bin range.start */
    const char *string;     /* if not NULL, this category, which an axis that grows may gain */
    const int64_t *integer; /* likewise */
} hist_place;
/* Replaces the bins in one place for each axis by those of `part`, a histogram of the same kind.
 * Its edges must be those of the ranges, and its flow bins are taken where a range includes h's.
 * Categories are matched by value: those that it lacks are emptied, and an axis that grows gains
 * new ones if the range is all of it. The entry counts stay. */
hist_status hist_assign_part(hist_t *h, const hist_place *places, const hist_t *part);

/* The counts at n points, which follow each other with a coordinate for each axis, as in hist_push.
 * Outside the visible bins the count is NaN, and `inside`, which may be NULL, is false. */
hist_status hist_lookup(const hist_t *h, const double *points, size_t n, double *counts,
                        bool *inside);
/* The same from a column in host memory for each axis: HIST_PER_ENTRY of length n, or
 * HIST_PER_CALL, as a string must be. With the flag HIST_CLAMP, a number outside the edges takes
 * the nearest visible bin; a category that is not there is still outside. */
hist_status hist_lookup_columns(const hist_t *h, const hist_column *coords, size_t n,
                                double *counts, bool *inside, unsigned flags);

/* Takes a range and a factor for each axis. The factor HIST_SUM adds up the range and removes the
 * axis. Any other keeps the range's visible bins and joins that many into one; those left over are
 * cut off. At least one axis must remain. */
#define HIST_SUM SIZE_MAX
hist_t *hist_slice(const hist_t *h, const hist_range *ranges, const size_t *factors);
/* Keeps n bins of a category axis, in the order given. */
hist_t *hist_select(const hist_t *h, size_t axis, const size_t *bins, size_t n);
/* Replaces an axis of n categories by the category axis `groups`, and adds its bin i to bin bins[i]
 * there. The name and the label stay. */
hist_t *hist_group(const hist_t *h, size_t axis, const hist_axis_t *groups, const size_t *bins,
                   size_t n);
/* Puts the categories of an axis in rising order; strings, in that of strcmp. */
hist_t *hist_sort(const hist_t *h, size_t axis);
/* For each of the axis's n categories, makes the histogram of the other axes. The caller frees
 * them; on failure there are none. */
hist_status hist_split(const hist_t *h, size_t axis, hist_t **parts, size_t n);
/* Moves the flow bins of an axis into its first and last visible bins. */
hist_t *hist_fold_flow(const hist_t *h, size_t axis);
/* Joins `factor` bins into one. It must divide their number. */
hist_t *hist_rebin(const hist_t *h, size_t axis, size_t factor);
/* Keeps only these edges. Each stands for the existing edge within 1e-9 of a bin's width. */
hist_t *hist_rebin_edges(const hist_t *h, size_t axis, const double *edges, size_t n_edges);
/* Keeps the bins whose centres lie in [lo, hi]. There must be one. */
hist_t *hist_restrict(const hist_t *h, size_t axis, double lo, double hi);
/* Keeps n axes, in the order given, and adds up the visible bins of the rest. Flags: HIST_FLOW. */
hist_t *hist_project(const hist_t *h, const size_t *axes, size_t n, unsigned flags);
/* Axis i of the result is h's axes[i]. NULL reverses them. */
hist_t *hist_transpose(const hist_t *h, const size_t *axes);

/* ---- Derived histograms ---- */

/* Divides by the sum of the visible bins, which must be finite and not 0. With HIST_WIDTH, also by
 * each bin's volume. Flow bins and categories have width 1. */
hist_t *hist_normalize(const hist_t *h, unsigned flags);
/* Running sums along one axis. All flow bins are left empty. Flags: HIST_BACKWARD. */
hist_t *hist_cumulative(const hist_t *h, size_t axis, unsigned flags);
/* Keeps n axes, which must be all but one. Each bin holds the weighted mean of that one's centres,
 * or 0 if it is empty, and as sumw2 their variance over the effective entries. Unlike a histogram
 * made with HIST_PROFILE, the result does not pool when it is merged. */
hist_t *hist_profile(const hist_t *h, const size_t *axes, size_t n);
/* The plain histogram of a profile's sums of w and w^2. */
hist_t *hist_weights(const hist_t *profile);

/* ---- Statistics, of the visible bins ---- */

/* Flags: HIST_WIDTH, HIST_FLOW. */
hist_status hist_integral(const hist_t *h, unsigned flags, double *integral);
/* Over one axis's bin centres, weighted by the counts, whose sum must be finite and not 0. The
 * standard deviation is uncorrected. */
hist_status hist_mean(const hist_t *h, size_t axis, double *mean);
hist_status hist_std(const hist_t *h, size_t axis, double *std);
/* Where the cumulative counts, linear inside each bin, first reach the fraction p of their total.
 * On an axis of integers it is one of them. No count along the axis may be negative, and one must
 * be positive. */
hist_status hist_quantile(const hist_t *h, size_t axis, double p, double *quantile);
/* The squared integral over the sum of sumw2, or 0 where that is 0. */
hist_status hist_effective_entries(const hist_t *h, double *entries);
/* The same for each bin, of a profile too, laid out as by hist_get_bins. Flags: HIST_FLOW. */
hist_status hist_effective_counts(const hist_t *h, double *counts, size_t n, unsigned flags);
/* z = sqrt(2 ((S + B) ln(1 + S / B) - S)) of the two integrals, where B and S + B must be positive.
 * `error`, which may be NULL, is propagated from both sumw2. */
hist_status hist_significance(const hist_t *signal, const hist_t *background, double *z,
                              double *error);

/* These two give each bin's central confidence interval, from its effective entries, laid out as by
 * hist_get_bins. A NULL array is skipped. The level is below 1, and 0 means one standard deviation.
 * No count may be negative.
 *
 * Garwood's interval for a count. Flags: HIST_FLOW. */
hist_status hist_poisson_interval(const hist_t *h, double level, double *low, double *high,
                                  size_t n, unsigned flags);
/* passed / total, in the order of total's categories, with Clopper and Pearson's interval. With no
 * entries it is NaN, between 0 and 1; passed above total is an error.
 * Flags: HIST_FLOW, HIST_WILSON. */
hist_status hist_efficiency(const hist_t *passed, const hist_t *total, double level, double *values,
                            double *low, double *high, size_t n, unsigned flags);
/* Tests whether two histograms have the same shape, as ROOT's Chi2Test with "WW". Their integrals
 * must be finite and not 0. A NULL result is skipped. */
hist_status hist_chi2_test(const hist_t *a, const hist_t *b, double *chi2, size_t *ndf,
                           double *p_value);

/* Draws n points by bin content and lays them out as hist_lookup takes them. They are lower edges,
 * unless the flag HIST_UNIFORM is set. The counts must be as for hist_quantile. */
hist_status hist_sample(const hist_t *h, uint64_t seed, unsigned flags, double *points, size_t n);
/* The Bayesian blocks along one axis (Scargle et al. 2013), as a subset of its edges. p0 is the
 * chance of a false edge, usually 0.05. The counts must be as for hist_quantile. */
#define HIST_MAX_BLOCKS_BINS 20000 /* on that axis: the time grows with their square */
hist_axis_t *hist_bayesian_blocks(const hist_t *h, size_t axis, double p0);

/* ---- Drawing ---- */

/* Writes a picture for a terminal, as lines of at most `width` characters (0 means 80; at least
 * 48): bars for one axis, a map for two, and bars for each projection above that. A profile has
 * points with errors for bars. HIST_DRAW_SIZE bytes are always enough; too few are an error. */
#define HIST_DRAW_SIZE 65536
hist_status hist_draw(const hist_t *h, size_t width, char *text, size_t size);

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

/* Files are HDF5, in FHist.jl's layout or UHI's; reading detects which. A name is a path in the
 * file, such as "a/b". A file on disk changes all at once or not at all. */

/* Creates the file or adds to it; an existing name is an error. */
hist_status hist_save(const hist_t *h, const char *file, const char *name);
hist_t *hist_load(const char *file, const char *name);

/* For many histograms in one file. */
typedef struct hist_file hist_file_t;

typedef enum hist_file_mode {
    HIST_FILE_READ = 0,
    HIST_FILE_ADD = 1,     /* keep what the file holds, or create it */
    HIST_FILE_CREATE = 2,  /* an existing file is an error */
    HIST_FILE_REPLACE = 3, /* start empty */
    HIST_FILE_RAW = 4      /* as ADD, for a file of any format that another library writes */
} hist_file_mode;

/* To be written, a file is built under a hidden name. Other writers of that path wait in this call
 * until it is committed or freed, so one thread must not open it for writing twice. A forked child
 * can only free a file that its parent opened for writing. */
hist_file_t *hist_file_open(const char *path, hist_file_mode mode);
/* The same, but it never waits: while another writer has the path, it gives HIST_OK and NULL. */
hist_status hist_file_try_open(const char *path, hist_file_mode mode, hist_file_t **file);
/* With HIST_FILE_RAW: the path of the hidden copy, empty for a new file, which is to be changed in
 * place and closed before the commit. It is valid until then. */
const char *hist_file_raw_path(const hist_file_t *file);
/* The names of all histograms, sorted. They are valid until the file is written to or freed. */
hist_status hist_file_list(hist_file_t *file, const char *const **names, size_t *n);
hist_t *hist_file_read(hist_file_t *file, const char *name);
/* Flags: HIST_UHI, and HIST_OVERWRITE, which replaces a histogram but nothing else. */
hist_status hist_file_write(hist_file_t *file, const hist_t *h, const char *name, unsigned flags);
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
    HIST_LEFT_OUT = 2 /* the text names an object that is not a histogram; each is named once */
} hist_merge_event;

typedef struct hist_merge_options {
    size_t size;
    /* HIST_OVERWRITE, HIST_UHI, HIST_SKIP_BAD; HIST_ALLOW_REPEATS, which also lets the output be
     * an input; and HIST_ISOLATE, with which an input that crashes libhdf5 is just a bad one. */
    unsigned flags;
    size_t jobs;      /* above 1, that many forked processes read the inputs; at most 1024 */
    double tolerance; /* edges may differ by this fraction of a bin, below 0.5; the first stay */
    /* Called in this thread, in the order of the inputs. Returning false cancels the merge. */
    bool (*report)(void *context, hist_merge_event event, size_t input, const char *text);
    void *context; /* for all three callbacks */
    /* Asked about 20 times a second, also during waits. Returning true cancels the merge. */
    bool (*cancelled)(void *context);
    /* Told, once for each histogram, what hist_last_warning would say of adding it. */
    void (*warn)(void *context, size_t input, const char *text);
} hist_merge_options;

/* Writes a new file with the sum, over the inputs, of each histogram that any of them has. Sums are
 * taken in the order of the inputs, so the output's bytes do not depend on `jobs`. */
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
