/* histkit: histograms with exact binning, filled on the CPU or a CUDA GPU. BSD-3-Clause.
 *
 * Rules for every function:
 * - One that returns hist_status gives HIST_OK or the kind of error. One that returns a new object
 *   gives NULL on error, and the caller frees the object. Either way hist_last_error() then says
 *   what was wrong, and histograms and files are as they were.
 * - Nothing keeps a pointer to the caller's memory, unless it says so. Text is UTF-8.
 * - Several threads may use one histogram at once, except through hist_push and hist_free.
 * - Axes and bins count from 0. Underflow is bin -1, and overflow is bin `nbins`.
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

#define HIST_VERSION "1.0.0"

/* Limits. Later releases may raise them. */
#define HIST_MAX_AXES 8
#define HIST_MAX_BINS 268435456    /* 2^28, over all axes, flow bins included */
#define HIST_MAX_CATEGORIES 100000 /* on one axis */
#define HIST_MAX_MASKS 4           /* in one fill */
#define HIST_MAX_WEIGHTS 4096      /* weight columns in one fill */
#define HIST_MAX_EVENTS 4000000000 /* in one jagged fill; entries have no limit */

typedef struct hist hist_t;
typedef struct hist_axis hist_axis_t;

/* Bits for `flags` arguments. Each function names those it takes, and refuses the rest. */
enum {
    HIST_CLAMP = 1 << 0,         /* entries outside an axis go to its first or last bin */
    HIST_GROW = 1 << 1,          /* a fill may add categories */
    HIST_FLOW = 1 << 2,          /* include underflow and overflow bins */
    HIST_WIDTH = 1 << 3,         /* take bin volumes into account */
    HIST_BACKWARD = 1 << 4,      /* run from the last bin to the first */
    HIST_UNIFORM = 1 << 5,       /* draw anywhere inside a bin */
    HIST_ASYNC = 1 << 6,         /* return once the work is queued on the stream */
    HIST_OVERWRITE = 1 << 7,     /* replace what is there */
    HIST_UHI = 1 << 8,           /* write UHI's layout instead of FHist's */
    HIST_SKIP_BAD = 1 << 9,      /* leave out inputs that cannot be merged */
    HIST_ALLOW_REPEATS = 1 << 10 /* accept the same input twice */
};

/* ---- Errors ---- */

typedef enum hist_status {
    HIST_OK = 0,
    HIST_ERROR_VALUE = 1,    /* a bad argument, an impossible request or a limit passed */
    HIST_ERROR_TYPE = 2,     /* a column or axis of the wrong kind */
    HIST_ERROR_MISMATCH = 3, /* histograms whose axes or overflow modes differ */
    HIST_ERROR_MEMORY = 4,   /* out of host or device memory */
    HIST_ERROR_NO_NAME = 5,  /* no such histogram in the file, or category on the axis */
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
/* At least two edges, finite and strictly rising. */
hist_axis_t *hist_axis_variable(const double *edges, size_t n_edges);
/* Distinct categories; there may be none yet. Flags: HIST_GROW. */
hist_axis_t *hist_axis_strings(const char *const *categories, size_t n, unsigned flags);
hist_axis_t *hist_axis_integers(const int64_t *categories, size_t n, unsigned flags);
/* Like every hist_*free, it accepts NULL. */
void hist_axis_free(hist_axis_t *axis);

/* A name identifies an axis, and a label is for plots. Both start as "". */
hist_status hist_axis_set_name(hist_axis_t *axis, const char *name);
hist_status hist_axis_set_label(hist_axis_t *axis, const char *label);
/* The axis owns the strings that it returns. Given NULL, the plain getters return "" or 0. */
const char *hist_axis_name(const hist_axis_t *axis);
const char *hist_axis_label(const hist_axis_t *axis);
hist_axis_kind hist_axis_kind_of(const hist_axis_t *axis);
unsigned hist_axis_flags(const hist_axis_t *axis);
size_t hist_axis_nbins(const hist_axis_t *axis);

/* Copies out the nbins + 1 edges. Those of a category axis are 0, 1, 2 and so on. */
hist_status hist_axis_get_edges(const hist_axis_t *axis, double *edges, size_t n_edges);
/* Copy out the nbins categories. */
hist_status hist_axis_get_strings(const hist_axis_t *axis, const char **categories, size_t n);
hist_status hist_axis_get_integers(const hist_axis_t *axis, int64_t *categories, size_t n);
/* The bin of x among the edges, from -1 to nbins. */
hist_status hist_axis_find(const hist_axis_t *axis, double x, ptrdiff_t *bin);

/* ---- Histograms ---- */

hist_t *hist_new(const double *edges, size_t n_edges);
hist_t *hist_new_2d(const double *x_edges, size_t n_x_edges, const double *y_edges,
                    size_t n_y_edges);
/* Copies the axes, whose names must differ. Flags: HIST_CLAMP. */
hist_t *hist_new_nd(hist_axis_t *const *axes, size_t n_axes, unsigned flags);
hist_t *hist_copy(const hist_t *h);
void hist_free(hist_t *h);
/* Empties the bins and the entry counts. Categories stay. */
hist_status hist_reset(hist_t *h);

/* Given NULL or no such axis, these return 0. */
size_t hist_ndim(const hist_t *h);
size_t hist_nbins(const hist_t *h, size_t axis);
unsigned hist_flags(const hist_t *h);
/* The number of bins over all axes. Flags: HIST_FLOW. */
size_t hist_size(const hist_t *h, unsigned flags);

/* A copy of an axis, which the caller frees. */
hist_axis_t *hist_copy_axis(const hist_t *h, size_t axis);
/* Sets an axis's name and label. NULL leaves either as it is. */
hist_status hist_rename_axis(hist_t *h, size_t axis, const char *name, const char *label);
/* The title is "" at first. The pointer is valid until the title is next set. */
const char *hist_title(const hist_t *h);
hist_status hist_set_title(hist_t *h, const char *title);

/* Copy all bins out or in, first axis slowest; n must be hist_size(h, flags). Flags: HIST_FLOW.
 * Reading skips a NULL array. Writing with no sumw2 sets it to |counts|. */
hist_status hist_get_bins(const hist_t *h, double *counts, double *sumw2, size_t n, unsigned flags);
hist_status hist_set_bins(hist_t *h, const double *counts, const double *sumw2, size_t n,
                          unsigned flags);
/* nentries counts the entries that landed in a visible bin, nfills all of them. Reading skips a
 * NULL pointer. */
hist_status hist_get_entries(const hist_t *h, uint64_t *nentries, uint64_t *nfills);
hist_status hist_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills);

/* ---- Filling ---- */

/* n entries; w may be NULL. The _gpu calls take host or device pointers, and never fall back to
 * the CPU. The others take host pointers only. */
hist_status hist_fill(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_gpu(hist_t *h, const double *x, const double *w, size_t n);
hist_status hist_fill_2d(hist_t *h, const double *x, const double *y, const double *w, size_t n);
hist_status hist_fill_2d_gpu(hist_t *h, const double *x, const double *y, const double *w,
                             size_t n);

/* One entry, with one coordinate per axis (none may hold strings). hist_push takes no lock, so no
 * other thread may use h meanwhile; hist_push_atomic does. */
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
    HIST_STRING = 14,       /* a const char *, for HIST_PER_CALL and HIST_PER_WEIGHT */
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
    ptrdiff_t stride; /* bytes from one element to the next; 0 means contiguous */
    uint32_t type;
    uint32_t per;
} hist_column;

/* The entries of one fill. */
typedef struct hist_input {
    size_t size;
    /* One for each axis. An integer category axis takes an integer type. New categories are
     * appended; those from one column, in rising order. */
    const hist_column *coords;
    size_t n_coords;
    /* None means weight 1. Several need a HIST_PER_WEIGHT coordinate. */
    const hist_column *weights;
    size_t n_weights;
    /* Boolean. An entry counts only where all are true. */
    const hist_column *masks;
    size_t n_masks;
    /* For jagged data, else NULL. Event i has the next offsets[i + 1] - offsets[i] entries, and
     * together the events must have them all. */
    const hist_column *offsets;
} hist_input;

#define HIST_CPU 0
#define HIST_GPU (-1)                    /* the GPU that holds the data, or else the current one */
#define HIST_CUDA(number) ((number) + 1) /* the GPU with this CUDA device number */

typedef struct hist_fill_options {
    size_t size;
    /* With HIST_ASYNC, device columns must stay valid until the stream has run the fill. A fill
     * with host columns still waits. */
    unsigned flags;
    int device;     /* HIST_CPU, HIST_GPU or HIST_CUDA(number) */
    void *stream;   /* the cudaStream_t that the fill is ordered on */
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

/* ---- GPUs ---- */

/* The number of GPUs. If there is none to use, it gives 0 and HIST_ERROR_NO_GPU. */
hist_status hist_gpu_count(int *count);
/* Writes the name of the GPU with this CUDA device number, cut to `size` bytes. */
hist_status hist_gpu_name(int number, char *name, size_t size);
/* Whether an asynchronous fill of h is still running. Reads wait by themselves. */
bool hist_gpu_busy(const hist_t *h);
/* Waits for the work on a cudaStream_t, for programs that do not link CUDA. */
hist_status hist_gpu_wait(void *stream);

/* Bins the input on the axes of `like`, which is not changed, and writes the n visible counts to
 * the device array `counts`, first axis slowest. It runs on the GPU that holds `counts`. */
hist_status hist_gpu_bincounts(const hist_t *like, const hist_input *input, double *counts,
                               size_t n, const hist_fill_options *options);
/* Device memory, for programs that do not link CUDA. *device is HIST_GPU or HIST_CUDA(number), and
 * comes back as the latter. */
void *hist_gpu_alloc(size_t bytes, int *device);
void hist_gpu_free(void *memory);

/* ---- Arithmetic, in place ---- */

/* Edges and overflow modes must be equal. Categories are matched by value, and `into` gains those
 * that it lacks. */
hist_status hist_merge(hist_t *into, const hist_t *from);
/* Counts subtract; sumw2 and the entry counts add. */
hist_status hist_subtract(hist_t *into, const hist_t *from);
/* a / b, with sumw2 = sa / b^2 + sb a^2 / b^4. Empty flow bins stay empty. */
hist_status hist_divide(hist_t *into, const hist_t *by);
/* Counts times factor, sumw2 times its square. */
hist_status hist_scale(hist_t *h, double factor);
/* Compares edges, categories (in any order), overflow mode, nentries, counts and sumw2. */
hist_status hist_equal(const hist_t *a, const hist_t *b, bool *equal);

#include "histkit/operations.h"

#include "histkit/files.h"

#ifdef __cplusplus
}
#endif

#endif
