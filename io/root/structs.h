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

/* A TArray or a histogram's bins, as doubles whatever their type in the file. */
typedef struct hk_tarray {
    double *at;
    size_t n;
} hk_tarray;

typedef struct hk_tlink {
    hk_tobject *object; /* NULL in an empty slot */
    char *option;
} hk_tlink;

/* A TList, a THashList or a TObjArray. */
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

/* What TAxis::ChangeLabel does to one label. The new text is in object.title. */
typedef struct hk_tchanged_label {
    hk_tobject object;
    float angle, size;
    int16_t alignment, color, font;
    int32_t number;
    double value;
} hk_tchanged_label;

enum { HK_ALPHANUMERIC = 1, HK_CAN_EXTEND = 2 }; /* in hk_taxis.traits */
enum { HK_AXIS_RANGE = 1 << 11 };                /* in its bits: `first` and `last` apply */

/* Bins count from 1. The underflow is 0, and the overflow nbins + 1. */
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

/* A histogram's arrays, x fastest and with flow bins. A plain histogram has the first two: the sums
 * of w and w^2. A profile has all four: those of w y, w y^2, w and w^2. ROOT leaves out the sums of
 * w^2 while every w is 1. */
enum { HK_CONTENTS, HK_SQUARES, HK_BIN_WEIGHTS, HK_BIN_SQUARES, HK_N_TARRAYS };

enum { HK_IS_AVERAGE = 1 << 18, HK_IS_NOT_WEIGHTED = 1 << 19 }; /* in a histogram's bits */
enum { HK_STATS_WITH_FLOW = 1, HK_STATS_AS_USUAL = 2 };         /* as hk_th1.stats_flow */
enum { HK_NO_LIMIT = -1111 };                                   /* as hk_th1.maximum or minimum */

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
    hk_tarray buffer; /* entries not yet binned: their number, then each one's w and coordinates */
    int32_t error_option, profile_errors, stats_flow;
    double lowest_value, highest_value; /* if these differ, a profile ignores other values */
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

/* A streamer record (TStreamerInfo), which describes one version of a class. Its elements, one for
 * each base and member, are opaque objects. */
typedef struct hk_tstreamer {
    hk_tobject object;
    int own_version; /* of TStreamerInfo itself, which tells ROOT how to read the elements */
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

/* An object of any other class, kept as bytes. object.name is the name of the class. */
typedef struct hk_topaque {
    hk_tobject object;
    hk_buffer bytes;
    hk_ttag *tags;
    size_t n_tags;
    size_t fixed_at; /* 0, or the offset in its record where it must stay: see opaque.c */
} hk_topaque;

#endif
