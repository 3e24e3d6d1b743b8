/* ROOT's objects in memory. Each owns all that it points to. A text of NULL stands for "". */
#ifndef HK_ROOT_STRUCTS_H
#define HK_ROOT_STRUCTS_H

#include "io/root/bytes.h"

/* The start of every object. A TObjString's text is its name. */
typedef struct hk_tobject {
    const struct hk_tclass *class;
    uint32_t id, bits;
    char *name, *title;
} hk_tobject;

/* Whatever their type in a file, they are doubles here. */
typedef struct hk_tarray {
    double *at;
    size_t n;
} hk_tarray;

typedef struct hk_tlink {
    hk_tobject *object; /* NULL in an empty slot */
    char *option;
} hk_tlink;

/* Also a THashList or a TObjArray. */
typedef struct hk_tlist {
    hk_tobject object;
    hk_tlink *links;
    size_t n;
    int32_t lower_bound;
} hk_tlist;

typedef struct hk_tstyle {
    int16_t color, style, width;
    float size;
} hk_tstyle;

typedef struct hk_taxis_style {
    int32_t divisions;
    int16_t color, label_color, label_font, title_color, title_font;
    float label_offset, label_size, tick_length, title_offset, title_size;
} hk_taxis_style;

/* What TAxis::ChangeLabel does to one label. Its text is its title. */
typedef struct hk_tchanged_label {
    hk_tobject object;
    float angle, size;
    int16_t alignment, color, font;
    int32_t number;
    double value;
} hk_tchanged_label;

enum { HK_ALPHANUMERIC = 1, HK_CAN_EXTEND = 2 }; /* in hk_taxis.traits */
enum { HK_AXIS_RANGE = 1 << 11 };                /* in its bits: `first` and `last` apply */

/* Its bins count from 1, between the underflow and the overflow. */
typedef struct hk_taxis {
    hk_tobject object;
    hk_taxis_style style;
    int32_t nbins, first, last;
    double lo, hi;
    hk_tarray edges; /* none for fixed bins */
    uint16_t traits;
    uint8_t shows_time;
    char *time_format;
    hk_tlist *labels; /* in any order; each has its bin as its id */
    hk_tlist *changed_labels;
} hk_taxis;

/* The sums behind GetMean() and the like. A profile's value is one more coordinate. */
typedef struct hk_tstats {
    double w, w2;
    double wx[4], wx2[4];
    double wxy[3]; /* of coordinates a and b, at a + b - 1 */
} hk_tstats;

/* A histogram's arrays, x fastest and with flow bins. For a profile, the first two are the sums of
 * w y and w y^2, and the others those of w and w^2. ROOT keeps no sums of w^2 while all w are 1. */
enum { HK_CONTENTS, HK_SQUARES, HK_BIN_WEIGHTS, HK_BIN_SQUARES, HK_N_TARRAYS };

enum { HK_IS_AVERAGE = 1 << 18, HK_IS_NOT_WEIGHTED = 1 << 19 }; /* in a histogram's bits */
enum { HK_STATS_WITH_FLOW = 1, HK_STATS_AS_USUAL = 2 };
enum { HK_NO_LIMIT = -1111 };

/* Any histogram or profile. */
typedef struct hk_th1 {
    hk_tobject object;
    hk_tstyle line, fill, marker;
    int32_t n_cells;
    hk_taxis axes[3];
    hk_tarray arrays[HK_N_TARRAYS];
    double entries;
    hk_tstats stats;
    int32_t buffer_size;
    hk_tarray buffer; /* of entries that wait: their number, then for each w and its coordinates */
    int32_t error_option, profile_errors, stats_flow;
    double lowest_value, highest_value; /* a profile ignores others, unless these are equal */
    int16_t bar_offset, bar_width;
    double maximum, minimum, norm, scale;
    hk_tarray contours;
    char *option;
    hk_tlist functions;
} hk_th1;

enum { HK_USES_WEIGHTS = 1 << 18 }; /* in an efficiency's bits */

typedef struct hk_tefficiency {
    hk_tobject object;
    hk_tstyle line, fill, marker;
    double alpha, beta, level, weight;
    hk_buffer priors;
    hk_tlist functions;
    hk_th1 *passed, *total;
    int32_t statistic;
} hk_tefficiency;

/* In a parameter's bits: how it merges, if not by adding, and whether all parts were equal. */
enum {
    HK_MULTIPLY = 1 << 16,
    HK_MAXIMUM = 1 << 17,
    HK_MINIMUM = 1 << 18,
    HK_FIRST = 1 << 19,
    HK_LAST = 1 << 20,
    HK_NOT_ADDED = HK_MULTIPLY | HK_MAXIMUM | HK_MINIMUM | HK_FIRST | HK_LAST,
    HK_CONSTANT = 1 << 21
};

typedef struct hk_tparameter {
    hk_tobject object;
    hist_number value;
} hk_tparameter;

/* Describes one version of a class. Its elements are opaque. */
typedef struct hk_tstreamer {
    hk_tobject object;
    int own_version; /* which says how ROOT is to take the elements */
    uint32_t checksum;
    int32_t class_version;
    hk_tlist *elements;
} hk_tstreamer;

/* Where an opaque object names a class: for the first time in its record, or by referring back. */
typedef struct hk_ttag {
    size_t at;
    char *class_name;
    bool is_first;
} hk_ttag;

/* An object of any other class, whose name is that of its class. */
typedef struct hk_topaque {
    hk_tobject object;
    hk_buffer bytes;
    hk_ttag *tags;
    size_t n_tags;
    size_t fixed_at; /* if it seems to point to objects, the only offset at which it is right */
} hk_topaque;

#endif
