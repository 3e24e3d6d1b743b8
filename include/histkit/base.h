/* The version, the limits, the flags and errors. */
#ifndef HISTKIT_BASE_H
#define HISTKIT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HIST_VERSION "2.0.0"

/* Limits, in which flow bins count. Later releases may raise them. A block is the bins of one
 * combination of categories, and takes memory only once it is filled. */
#define HIST_MAX_AXES 8
#define HIST_MAX_BINS 268435456           /* 2^28, in one block, or in one array of all bins */
#define HIST_MAX_ALL_BINS 281474976710656 /* 2^48, over all blocks, filled or not */
#define HIST_MAX_CATEGORIES 100000        /* on one axis */
#define HIST_MAX_MASKS 4                  /* in one fill */
#define HIST_MAX_REGIONS 1024             /* in one fill */
#define HIST_MAX_WEIGHTS 4096             /* weight columns in one fill */
#define HIST_MAX_ATTRS 1000               /* on one histogram */
#define HIST_MAX_EVENTS 4000000000        /* in one jagged fill; entries have no limit */

typedef struct hist hist_t;
typedef struct hist_axis hist_axis_t;

/* Bits for `flags` arguments. Each function names those it takes, and refuses the rest. */
enum {
    HIST_CLAMP = 1 << 0,            /* entries outside an axis go to its first or last bin */
    HIST_GROW = 1 << 1,             /* a fill may add categories */
    HIST_FLOW = 1 << 2,             /* include underflow and overflow bins */
    HIST_WIDTH = 1 << 3,            /* take bin volumes into account */
    HIST_BACKWARD = 1 << 4,         /* run from the last bin to the first */
    HIST_UNIFORM = 1 << 5,          /* draw anywhere inside a bin */
    HIST_ASYNC = 1 << 6,            /* return once the work is queued on the stream */
    HIST_OVERWRITE = 1 << 7,        /* replace what is there */
    HIST_UHI = 1 << 8,              /* write UHI's layout instead of FHist's */
    HIST_SKIP_BAD = 1 << 9,         /* leave out inputs that cannot be read */
    HIST_ALLOW_REPEATS = 1 << 10,   /* accept the same input twice */
    HIST_ISOLATE = 1 << 11,         /* read inputs in another process, even with one job */
    HIST_PROFILE = 1 << 12,         /* each bin holds the mean of a value */
    HIST_EXACT = 1 << 13,           /* sums are never rounded until they are read */
    HIST_NO_UNDERFLOW = 1 << 14,    /* the axis has edges, but no underflow bin */
    HIST_NO_OVERFLOW = 1 << 15,     /* likewise no overflow bin */
    HIST_NO_FLOW = 3 << 14,         /* both of those */
    HIST_INTEGER = 1 << 16,         /* the axis is from hist_axis_integer_range */
    HIST_BOOLEAN = 1 << 17,         /* the axis is from hist_axis_boolean */
    HIST_WILSON = 1 << 18,          /* Wilson's score interval */
    HIST_LOWER_EDGES = 1 << 19,     /* draw only the lower edges of bins */
    HIST_FHIST = 1 << 20,           /* write HDF5 in FHist's layout, whatever the file's suffix */
    HIST_ROOT = 1 << 21,            /* write a ROOT file, whatever its suffix */
    HIST_ONLY_HISTOGRAMS = 1 << 22, /* leave out objects that cannot be merged */
    HIST_NO_TREES = 1 << 23,        /* leave out ROOT's trees */
    HIST_APPEND = 1 << 24,          /* add to what the output holds */
    HIST_ORDERED = 1 << 25          /* the weights are sorted by bin */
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
/* For libraries built on this one: sets this thread's latest failure, and returns `status`. */
hist_status hist_set_last_error(hist_status status, const char *message);

/* The HIST_VERSION that the library was built with. */
const char *hist_version(void);

#ifdef __cplusplus
}
#endif

#endif
