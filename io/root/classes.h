/* ROOT's classes, as data. The decoder, the encoder and the streamer records that we write all go
 * by these descriptions, which map each member to a field of a struct in structs.h. */
#ifndef HK_ROOT_CLASSES_H
#define HK_ROOT_CLASSES_H

#include <stddef.h>

#include "io/root/structs.h"

/* The types of members, numbered as in streamer records. */
typedef enum hk_ttype {
    HK_T_BASE = 0,
    HK_T_CHAR = 1,
    HK_T_SHORT = 2,
    HK_T_INT = 3,
    HK_T_LONG = 4,
    HK_T_FLOAT = 5,
    HK_T_COUNTER = 6,
    HK_T_DOUBLE = 8,
    HK_T_USHORT = 12,
    HK_T_UINT = 13,
    HK_T_BITS = 15,
    HK_T_LONG64 = 16,
    HK_T_BOOL = 18,
    HK_T_COUNTED = 48, /* doubles, as many as the counter before them says: hk_tarray */
    HK_T_OBJECT = 61,
    HK_T_ARRAY = 62,
    HK_T_OWNED = 63, /* a pointer that is never null, written as the object itself */
    HK_T_POINTER = 64,
    HK_T_STRING = 65,
    HK_T_VECTOR = 500, /* kept as its bytes: hk_buffer */
    HK_T_VALUE = 501   /* not ROOT's: a hist_number, written in its class's type */
} hk_ttype;

/* Which struct holds an object of the class. */
typedef enum hk_tkind {
    HK_TPART, /* none: it is only a base or a member */
    HK_TNAMED,
    HK_THISTOGRAM,
    HK_TEFFICIENCY,
    HK_TPARAMETER,
    HK_TLIST,
    HK_TSTREAMER,
    HK_TCHANGED_LABEL,
    HK_TOPAQUE
} hk_tkind;

/* ROOT writes most classes member by member, but has special code for these. */
typedef enum hk_tencoding {
    HK_BY_MEMBERS,
    HK_AS_TOBJECT,
    HK_AS_TARRAY,
    HK_AS_TLIST,
    HK_AS_TOBJARRAY
} hk_tencoding;

typedef struct hk_tmember {
    const char *name;
    hk_ttype type;
    size_t offset;
    const struct hk_tclass *class; /* of a base, an object or what is pointed to */
    int since;                     /* the class version that brought it */
    const char *type_name;         /* for streamer records, if `type` and `class` do not give it */
} hk_tmember;

typedef struct hk_tclass {
    const char *name;
    int version, oldest;       /* the one that we write, and the first that we read */
    uint32_t checksum;         /* ROOT's, of the members' names and types */
    const hk_tmember *members; /* ends with one that has no name */
    hk_tkind kind;
    hk_tencoding encoding;
    hk_ttype element; /* of an array, a histogram's bins or a parameter */
    uint8_t ndim;
    bool is_profile;
    const char *streamer_name; /* if its streamer record spells it otherwise */
} hk_tclass;

// clang-format off
typedef enum hk_tclass_id {
    HK_TObject, HK_TNamed, HK_TObjString, HK_TList, HK_THashList, HK_TObjArray, HK_TStreamerInfo,
    HK_TArrayC, HK_TArrayS, HK_TArrayI, HK_TArrayL64, HK_TArrayF, HK_TArrayD,
    HK_TAttLine, HK_TAttFill, HK_TAttMarker, HK_TAttAxis, HK_TAtt3D, HK_TAttText,
    HK_TAxisModLab, HK_TAxis,
    HK_TH1, HK_TH1C, HK_TH1S, HK_TH1I, HK_TH1L, HK_TH1F, HK_TH1D,
    HK_TH2, HK_TH2C, HK_TH2S, HK_TH2I, HK_TH2L, HK_TH2F, HK_TH2D,
    HK_TH3, HK_TH3C, HK_TH3S, HK_TH3I, HK_TH3L, HK_TH3F, HK_TH3D,
    HK_TProfile, HK_TProfile2D, HK_TProfile3D, HK_TEfficiency,
    HK_TBoolParameter, HK_TIntParameter, HK_TLongParameter, HK_TLong64Parameter,
    HK_TFloatParameter, HK_TDoubleParameter, HK_TOpaque, HK_N_TCLASSES
} hk_tclass_id;
// clang-format on

extern const hk_tclass HK_TCLASSES[HK_N_TCLASSES];
#define HK_TCLASS(name) (&HK_TCLASSES[HK_##name])

/* NULL if no struct can hold an object of that class. */
const hk_tclass *hk_root_find_class(const char *name);
/* The histogram class with doubles for bins. */
const hk_tclass *hk_root_double_class(size_t ndim, bool is_profile);

/* The size of a number of this type, in a file and in a struct. 0 for other types. */
static inline size_t hk_root_type_size(hk_ttype type) {
    static const uint8_t SIZES[] = {
        [HK_T_CHAR] = 1,  [HK_T_BOOL] = 1,    [HK_T_SHORT] = 2,  [HK_T_USHORT] = 2,
        [HK_T_INT] = 4,   [HK_T_COUNTER] = 4, [HK_T_UINT] = 4,   [HK_T_BITS] = 4,
        [HK_T_FLOAT] = 4, [HK_T_LONG] = 8,    [HK_T_LONG64] = 8, [HK_T_DOUBLE] = 8};
    return type < sizeof SIZES ? SIZES[type] : 0;
}

static inline bool hk_root_is_real(hk_ttype type) {
    return type == HK_T_FLOAT || type == HK_T_DOUBLE;
}

#endif
