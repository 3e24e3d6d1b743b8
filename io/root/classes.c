#include "io/root/classes.h"

/* A member has a name, a type, and a field in the struct that HOLDER is defined as. LATER, and any
 * `since` above 0, mark members that earlier versions of the class lack. */
#define FIELD(name, type, field, ...)                                                              \
    { name, HK_T_##type, offsetof(HOLDER, field), __VA_ARGS__ }
#define NUMBER(name, type, field) FIELD(name, type, field, NULL, 0, NULL)
#define LATER(since, name, type, field) FIELD(name, type, field, NULL, since, NULL)
#define ENUM(since, name, type_name, field) FIELD(name, INT, field, NULL, since, type_name)
#define STRING(name, field) NUMBER(name, STRING, field)
#define OBJECT(since, name, type, class, field)                                                    \
    FIELD(name, type, field, HK_TCLASS(class), since, NULL)
#define DOUBLES(since, name, field) OBJECT(since, name, ARRAY, TArrayD, field)
#define BASE(class, field) OBJECT(0, #class, BASE, class, field)
#define MEMBERS(...) ((const hk_tmember[]){__VA_ARGS__, {0}})

#define CLASS(class, version, oldest, checksum, ...)                                               \
    [HK_##class] = {#class, version, oldest, checksum, __VA_ARGS__}
#define BY_HAND(class, version, oldest, checksum, kind, encoding)                                  \
    CLASS(class, version, oldest, checksum, NULL, kind, encoding)
#define TARRAY(class, type, checksum)                                                              \
    CLASS(class, 1, 1, checksum, NULL, HK_TPART, HK_AS_TARRAY, HK_T_##type)
#define STYLES                                                                                     \
    BASE(TNamed, object), BASE(TAttLine, line), BASE(TAttFill, fill), BASE(TAttMarker, marker)
#define HISTOGRAM(n, letter, array, type, version, checksum)                                       \
    CLASS(TH##n##letter, version, 0, checksum,                                                     \
          MEMBERS(BASE(TH##n, object), BASE(array, arrays[HK_CONTENTS])), HK_THISTOGRAM,           \
          HK_BY_MEMBERS, HK_T_##type, n)
/* V and v are the letter that names a profile's value. with_sums and with_squares are the class
 * versions that brought the totals of the value, and the bins' sums of w^2. */
#define PROFILE(class, n, V, v, version, with_sums, with_squares, checksum)                        \
    CLASS(class, version, 2, checksum,                                                             \
          MEMBERS(BASE(TH##n##D, object), DOUBLES(0, "fBinEntries", arrays[HK_BIN_WEIGHTS]),       \
                  ENUM(0, "fErrorMode", "EErrorType", profile_errors),                             \
                  NUMBER("f" V "min", DOUBLE, lowest_value),                                       \
                  NUMBER("f" V "max", DOUBLE, highest_value),                                      \
                  LATER(with_sums, "fTsumw" v, DOUBLE, stats.wx[n]),                               \
                  LATER(with_sums, "fTsumw" v "2", DOUBLE, stats.wx2[n]),                          \
                  DOUBLES(with_squares, "fBinSumw2", arrays[HK_BIN_SQUARES])),                     \
          HK_THISTOGRAM, HK_BY_MEMBERS, HK_T_DOUBLE, n, true)
#define PARAMETER(id, of, type, checksum, ...)                                                     \
    [HK_##id] = {"TParameter<" of ">",                                                             \
                 2,                                                                                \
                 1,                                                                                \
                 checksum,                                                                         \
                 MEMBERS(BASE(TObject, object), STRING("fName", object.name),                      \
                         NUMBER("fVal", VALUE, value)),                                            \
                 HK_TPARAMETER,                                                                    \
                 HK_BY_MEMBERS,                                                                    \
                 HK_T_##type,                                                                      \
                 __VA_ARGS__}

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
const hk_tclass HK_TCLASSES[HK_N_TCLASSES] = {
#define HOLDER hk_tobject
    CLASS(TObject, 1, 1, 2417737773,
          MEMBERS(NUMBER("fUniqueID", UINT, id), NUMBER("fBits", BITS, bits)),
          HK_TPART, HK_AS_TOBJECT),
    CLASS(TNamed, 1, 1, 3753331260,
          MEMBERS(BASE(TObject, class), STRING("fName", name), STRING("fTitle", title)), HK_TNAMED),
    CLASS(TObjString, 1, 1, 2626570240,
          MEMBERS(BASE(TObject, class), STRING("fString", name)), HK_TNAMED),
    BY_HAND(TList, 5, 4, 1774568379, HK_TLIST, HK_AS_TLIST),
    BY_HAND(THashList, 5, 4, 3430828481, HK_TLIST, HK_AS_TLIST),
    BY_HAND(TObjArray, 3, 3, 2845730130, HK_TLIST, HK_AS_TOBJARRAY),
    TARRAY(TArrayC, CHAR, 2928122166),
    TARRAY(TArrayS, SHORT, 56398612),
    TARRAY(TArrayI, INT, 3654644167),
    TARRAY(TArrayL64, LONG64, 417793940),
    TARRAY(TArrayF, FLOAT, 1510733553),
    TARRAY(TArrayD, DOUBLE, 1899622196),
    [HK_TOpaque] = {"", .kind = HK_TOPAQUE},

#undef HOLDER
#define HOLDER hk_tstreamer
    CLASS(TStreamerInfo, 9, 2, 0,
          MEMBERS(BASE(TNamed, object), NUMBER("fCheckSum", UINT, checksum),
                  NUMBER("fClassVersion", INT, class_version),
                  OBJECT(0, "fElements", POINTER, TObjArray, elements)), HK_TSTREAMER),

#undef HOLDER
#define HOLDER hk_tstyle
    CLASS(TAttLine, 2, 1, 2483504457,
          MEMBERS(NUMBER("fLineColor", SHORT, color), NUMBER("fLineStyle", SHORT, style),
                  NUMBER("fLineWidth", SHORT, width))),
    CLASS(TAttFill, 2, 1, 4292422290,
          MEMBERS(NUMBER("fFillColor", SHORT, color), NUMBER("fFillStyle", SHORT, style))),
    CLASS(TAttMarker, 2, 1, 689802220,
          MEMBERS(NUMBER("fMarkerColor", SHORT, color), NUMBER("fMarkerStyle", SHORT, style),
                  NUMBER("fMarkerSize", FLOAT, size))),
    CLASS(TAtt3D, 1, 0, 30074, (const hk_tmember[]){{0}}),

#undef HOLDER
#define HOLDER hk_taxis_style
    CLASS(TAttAxis, 4, 4, 1550843710,
          MEMBERS(NUMBER("fNdivisions", INT, divisions),
                  NUMBER("fAxisColor", SHORT, color),
                  NUMBER("fLabelColor", SHORT, label_color),
                  NUMBER("fLabelFont", SHORT, label_font),
                  NUMBER("fLabelOffset", FLOAT, label_offset),
                  NUMBER("fLabelSize", FLOAT, label_size),
                  NUMBER("fTickLength", FLOAT, tick_length),
                  NUMBER("fTitleOffset", FLOAT, title_offset),
                  NUMBER("fTitleSize", FLOAT, title_size),
                  NUMBER("fTitleColor", SHORT, title_color),
                  NUMBER("fTitleFont", SHORT, title_font))),

#undef HOLDER
#define HOLDER hk_tchanged_label
    CLASS(TAttText, 2, 1, 738788050,
          MEMBERS(NUMBER("fTextAngle", FLOAT, angle), NUMBER("fTextSize", FLOAT, size),
                  NUMBER("fTextAlign", SHORT, alignment), NUMBER("fTextColor", SHORT, color),
                  NUMBER("fTextFont", SHORT, font))),
    CLASS(TAxisModLab, 4, 1, 705196096,
          MEMBERS(BASE(TObject, object), BASE(TAttText, object), NUMBER("fLabNum", INT, number),
                  LATER(4, "fLabValue", DOUBLE, value), STRING("fLabText", object.title)),
          HK_TCHANGED_LABEL),

#undef HOLDER
#define HOLDER hk_taxis
    CLASS(TAxis, 10, 6, 1514761840,
          MEMBERS(BASE(TNamed, object), BASE(TAttAxis, style),
                  NUMBER("fNbins", INT, nbins),
                  NUMBER("fXmin", DOUBLE, lo), NUMBER("fXmax", DOUBLE, hi),
                  DOUBLES(0, "fXbins", edges),
                  NUMBER("fFirst", INT, first), NUMBER("fLast", INT, last),
                  LATER(8, "fBits2", USHORT, traits),
                  NUMBER("fTimeDisplay", BOOL, shows_time), STRING("fTimeFormat", time_format),
                  OBJECT(7, "fLabels", POINTER, THashList, labels),
                  OBJECT(10, "fModLabs", POINTER, TList, changed_labels))),

#undef HOLDER
#define HOLDER hk_th1
    CLASS(TH1, 8, 3, 473383108,
          MEMBERS(STYLES,
                  NUMBER("fNcells", INT, n_cells),
                  OBJECT(0, "fXaxis", OBJECT, TAxis, axes[0]),
                  OBJECT(0, "fYaxis", OBJECT, TAxis, axes[1]),
                  OBJECT(0, "fZaxis", OBJECT, TAxis, axes[2]),
                  NUMBER("fBarOffset", SHORT, bar_offset), NUMBER("fBarWidth", SHORT, bar_width),
                  NUMBER("fEntries", DOUBLE, entries),
                  NUMBER("fTsumw", DOUBLE, stats.w), NUMBER("fTsumw2", DOUBLE, stats.w2),
                  NUMBER("fTsumwx", DOUBLE, stats.wx[0]), NUMBER("fTsumwx2", DOUBLE, stats.wx2[0]),
                  NUMBER("fMaximum", DOUBLE, maximum), NUMBER("fMinimum", DOUBLE, minimum),
                  NUMBER("fNormFactor", DOUBLE, norm),
                  DOUBLES(0, "fContour", contours),
                  DOUBLES(0, "fSumw2", arrays[HK_SQUARES]),
                  STRING("fOption", option),
                  OBJECT(0, "fFunctions", OWNED, TList, functions),
                  LATER(4, "fBufferSize", COUNTER, buffer_size),
                  LATER(4, "fBuffer", COUNTED, buffer),
                  ENUM(7, "fBinStatErrOpt", "TH1::EBinErrorOpt", error_option),
                  ENUM(8, "fStatOverflows", "TH1::EStatOverflows", stats_flow))),
    CLASS(TH2, 5, 3, 25310335,
          MEMBERS(BASE(TH1, object), NUMBER("fScalefactor", DOUBLE, scale),
                  NUMBER("fTsumwy", DOUBLE, stats.wx[1]), NUMBER("fTsumwy2", DOUBLE, stats.wx2[1]),
                  NUMBER("fTsumwxy", DOUBLE, stats.wxy[0]))),
    CLASS(TH3, 6, 4, 1121076319,
          MEMBERS(BASE(TH1, object), BASE(TAtt3D, object),
                  NUMBER("fTsumwy", DOUBLE, stats.wx[1]), NUMBER("fTsumwy2", DOUBLE, stats.wx2[1]),
                  NUMBER("fTsumwxy", DOUBLE, stats.wxy[0]),
                  NUMBER("fTsumwz", DOUBLE, stats.wx[2]), NUMBER("fTsumwz2", DOUBLE, stats.wx2[2]),
                  NUMBER("fTsumwxz", DOUBLE, stats.wxy[1]),
                  NUMBER("fTsumwyz", DOUBLE, stats.wxy[2]))),
    HISTOGRAM(1, C, TArrayC, CHAR, 3, 922150061),
    HISTOGRAM(1, S, TArrayS, SHORT, 3, 2353896907),
    HISTOGRAM(1, I, TArrayI, INT, 3, 1651860726),
    HISTOGRAM(1, L, TArrayL64, LONG64, 0, 3881929081),
    HISTOGRAM(1, F, TArrayF, FLOAT, 3, 3801323076),
    HISTOGRAM(1, D, TArrayD, DOUBLE, 3, 4189148831),
    HISTOGRAM(2, C, TArrayC, CHAR, 4, 3170898174),
    HISTOGRAM(2, S, TArrayS, SHORT, 4, 307677724),
    HISTOGRAM(2, I, TArrayI, INT, 4, 3900608839),
    HISTOGRAM(2, L, TArrayL64, LONG64, 0, 2645825618),
    HISTOGRAM(2, F, TArrayF, FLOAT, 4, 1755103893),
    HISTOGRAM(2, D, TArrayD, DOUBLE, 4, 2142929648),
    HISTOGRAM(3, C, TArrayC, CHAR, 4, 2717879700),
    HISTOGRAM(3, S, TArrayS, SHORT, 4, 4149626546),
    HISTOGRAM(3, I, TArrayI, INT, 4, 3447590365),
    HISTOGRAM(3, L, TArrayL64, LONG64, 0, 2863626648),
    HISTOGRAM(3, F, TArrayF, FLOAT, 4, 1302085419),
    HISTOGRAM(3, D, TArrayD, DOUBLE, 4, 1689911174),
    PROFILE(TProfile, 1, "Y", "y", 7, 4, 6, 1273884244),
    PROFILE(TProfile2D, 2, "Z", "z", 8, 5, 7, 916538028),
    PROFILE(TProfile3D, 3, "T", "t", 8, 0, 7, 4128008212),

#undef HOLDER
#define HOLDER hk_tefficiency
    CLASS(TEfficiency, 2, 2, 1385372395,
          MEMBERS(STYLES,
                  NUMBER("fBeta_alpha", DOUBLE, alpha), NUMBER("fBeta_beta", DOUBLE, beta),
                  FIELD("fBeta_bin_params", VECTOR, priors, NULL, 0, "vector<pair<double,double> >"),
                  NUMBER("fConfLevel", DOUBLE, level),
                  OBJECT(0, "fFunctions", OWNED, TList, functions),
                  OBJECT(0, "fPassedHistogram", POINTER, TH1, passed),
                  ENUM(0, "fStatisticOption", "TEfficiency::EStatOption", statistic),
                  OBJECT(0, "fTotalHistogram", POINTER, TH1, total),
                  NUMBER("fWeight", DOUBLE, weight)), HK_TEFFICIENCY),

#undef HOLDER
#define HOLDER hk_tparameter
    PARAMETER(TBoolParameter, "bool", BOOL, 3329780652),
    PARAMETER(TIntParameter, "int", INT, 4270151672),
    PARAMETER(TLongParameter, "long", LONG, 2441802020),
    PARAMETER(TLong64Parameter, "Long64_t", LONG64, 3647805264,
              .streamer_name = "TParameter<long long>"),
    PARAMETER(TFloatParameter, "float", FLOAT, 1396280242),
    PARAMETER(TDoubleParameter, "double", DOUBLE, 1968899544),
};
// clang-format on

const hk_tclass *hk_root_find_class(const char *name) {
    /* Neighbours in a file mostly have the same class. */
    static _Thread_local const hk_tclass *last;
    if (last && strcmp(last->name, name) == 0)
        return last;
    for (const hk_tclass *class = HK_TCLASSES; class < HK_TCLASS(TOpaque); class ++)
        if (class->kind != HK_TPART &&
            (strcmp(class->name, name) == 0 ||
             (class->streamer_name && strcmp(class->streamer_name, name) == 0)))
            return last = class;
    return NULL;
}

const hk_tclass *hk_root_double_class(size_t ndim, bool is_profile) {
    static const hk_tclass_id IDS[2][3] = {{HK_TH1D, HK_TH2D, HK_TH3D},
                                           {HK_TProfile, HK_TProfile2D, HK_TProfile3D}};
    return &HK_TCLASSES[IDS[is_profile][ndim - 1]];
}
