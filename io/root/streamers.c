/* Streamer records, which describe a file's classes to readers that lack those versions. */
#include <stdio.h>

#include "io/root/objects.h"
#include "src/axis/axis.h"

static hk_tstreamer *record_at(const hk_tlist *streamers, size_t i) {
    hk_tobject *object = streamers->links[i].object;
    return object && object->name && object->class->kind == HK_TSTREAMER ? (hk_tstreamer *)object
                                                                         : NULL;
}

static bool has_record(const hk_tlist *streamers, const char *name, int version) {
    for (size_t i = 0; i < streamers->n; i++) {
        const hk_tstreamer *record = record_at(streamers, i);
        if (record && record->class_version == version && strcmp(record->object.name, name) == 0)
            return true;
    }
    return false;
}

static hist_status move_record(hk_tlist *into, hk_tlist *from, size_t i) {
    hk_tstreamer *record = record_at(from, i);
    if (!record || has_record(into, record->object.name, record->class_version))
        return HIST_OK;
    from->links[i].object = NULL;
    return hk_root_link(into, record);
}

hist_status hk_root_join_streamers(hk_tlist *into, hk_tlist *from) {
    for (size_t i = 0; i < from->n; i++)
        HK_TRY(move_record(into, from, i));
    return HIST_OK;
}

static bool is_wanted(const hist_axis_t *wanted, const char *class_name) {
    return hk_category_find(wanted, (hk_category){.string = class_name}) >= 0;
}

hist_status hk_root_want(hist_axis_t *wanted, const char *class_name) {
    if (is_wanted(wanted, class_name))
        return HIST_OK;
    const hk_tclass *class = hk_root_find_class(class_name);
    HK_TRY(hk_category_append(wanted, (hk_category){.string = class_name}));
    if (class && class->streamer_name)
        return hk_root_want(wanted, class->streamer_name);
    if (strcmp(class_name, "TCanvas") != 0)
        return HIST_OK;
    HK_TRY(hk_root_want(wanted, "TPad")); /* its bases: TCanvas has no record that names them */
    return hk_root_want(wanted, "TAttCanvas");
}

/* Wants every class whose name appears in the record's elements, which may be a few too many. */
static hist_status want_parts(const hk_tstreamer *record, const hk_tlist *all,
                              hist_axis_t *wanted) {
    for (size_t e = 0; record->elements && e < record->elements->n; e++) {
        const hk_tobject *element = record->elements->links[e].object;
        for (size_t i = 0; element && element->class->kind == HK_TOPAQUE && i < all->n; i++) {
            const hk_buffer *bytes = &((const hk_topaque *)element)->bytes;
            const char *name = record_at(all, i) ? record_at(all, i)->object.name : NULL;
            if (name && memmem(bytes->bytes, bytes->n, name, strlen(name)))
                HK_TRY(hk_root_want(wanted, name));
        }
    }
    return HIST_OK;
}

static hist_status join_wanted(hk_tlist *into, hk_tlist *from, hist_axis_t *wanted) {
    for (size_t next = 0; next < wanted->nbins; next++)
        for (size_t i = 0; i < from->n; i++) {
            const hk_tstreamer *record = record_at(from, i);
            if (!record || strcmp(record->object.name, hk_category_at(wanted, next).string) != 0)
                continue;
            HK_TRY(want_parts(record, from, wanted));
            HK_TRY(move_record(into, from, i));
        }
    return HIST_OK;
}

/* What a streamer record says about one type of member. */
typedef struct element {
    hk_ttype type;
    const char *type_name; /* NULL if it depends on the member */
    const char *class_name;
    int version, size;
    const char *comment; /* ROOT parses this, as it does the comments in a header */
} element;

static element element_for(hk_ttype type) {
    static const element ELEMENTS[] = {
        {HK_T_BASE, "BASE", "TStreamerBase", 3, 0, ""},
        {HK_T_COUNTED, "double*", "TStreamerBasicPointer", 2, 8, "[fBufferSize]"},
        {HK_T_OBJECT, NULL, "TStreamerObject", 2, 0, ""},
        {HK_T_ARRAY, NULL, "TStreamerObjectAny", 2, 24, ""},
        {HK_T_OWNED, NULL, "TStreamerObjectPointer", 2, 8, "->"},
        {HK_T_POINTER, NULL, "TStreamerObjectPointer", 2, 8, ""},
        {HK_T_STRING, "TString", "TStreamerString", 2, 24, ""},
        {HK_T_VECTOR, NULL, "TStreamerSTL", 3, 24, ""}};
    static const char *const NUMBERS[] = {[HK_T_SHORT] = "short",
                                          [HK_T_INT] = "int",
                                          [HK_T_LONG] = "long",
                                          [HK_T_FLOAT] = "float",
                                          [HK_T_COUNTER] = "int",
                                          [HK_T_DOUBLE] = "double",
                                          [HK_T_USHORT] = "unsigned short",
                                          [HK_T_UINT] = "unsigned int",
                                          [HK_T_BITS] = "unsigned int",
                                          [HK_T_LONG64] = "Long64_t",
                                          [HK_T_BOOL] = "bool"};
    for (size_t i = 0; i < sizeof ELEMENTS / sizeof *ELEMENTS; i++)
        if (ELEMENTS[i].type == type)
            return ELEMENTS[i];
    return (element){type, NUMBERS[type], "TStreamerBasicType", 2, (int)hk_root_type_size(type),
                     ""};
}

/* The TStreamerElement that is the base of every kind of element. */
static hist_status append_element(hk_buffer *out, const hk_tmember *member, element about) {
    bool is_base = about.type == HK_T_BASE;
    /* These two bases have type codes of their own. */
    int code = !is_base                              ? (int)about.type
               : member->class == HK_TCLASS(TObject) ? 66
               : member->class == HK_TCLASS(TNamed)  ? 67
                                                     : 0;
    size_t start = hk_root_begin_class(out, 4);
    hk_tobject named = {HK_TCLASS(TNamed), 0, 0, (char *)member->name, (char *)about.comment};
    HK_TRY(hk_root_encode(&named, 1, out, NULL));
    hk_append_be(out, (uint32_t)code, 4);
    hk_append_be(out, (uint32_t)about.size, 4);
    /* Seven numbers give the shape of an array. A base has its checksum in the fourth. */
    for (int i = 0; i < 7; i++)
        hk_append_be(out, is_base && i == 3 ? member->class->checksum : 0, 4);
    char type_name[64];
    snprintf(type_name, sizeof type_name, "%s%s",
             member->type_name ? member->type_name
             : about.type_name ? about.type_name
                               : member->class->name,
             about.type == HK_T_OWNED || about.type == HK_T_POINTER ? "*" : "");
    hk_append_string(out, type_name);
    hk_root_end_count(out, start);
    return HIST_OK;
}

static hist_status describe_member(hk_tlist *elements, const hk_tclass *class,
                                   const hk_tmember *member) {
    element about = element_for(member->type == HK_T_VALUE ? class->element : member->type);
    hk_topaque *described = hk_root_new_member(elements, HK_TCLASS(TOpaque), about.class_name);
    if (!described)
        return HIST_ERROR_MEMORY;
    hk_buffer *out = &described->bytes;
    size_t start = hk_root_begin_class(out, about.version);
    HK_TRY(append_element(out, member, about));
    if (about.type == HK_T_BASE)
        hk_append_be(out, (uint32_t)member->class->version, 4);
    if (about.type == HK_T_COUNTED) {
        hk_append_be(out, (uint32_t) class->version, 4);
        hk_append_string(out, member[-1].name);
        hk_append_string(out, class->name);
    }
    if (about.type == HK_T_VECTOR) {
        hk_append_be(out, 1, 4);           /* a vector, */
        hk_append_be(out, HK_T_OBJECT, 4); /* of objects */
    }
    hk_root_end_count(out, start);
    return hk_buffer_status(out);
}

static hist_status describe_class(hk_tlist *streamers, const hk_tclass *class, const char *name) {
    hk_tstreamer *streamer = hk_root_new_member(streamers, HK_TCLASS(TStreamerInfo), name);
    if (streamer)
        streamer->elements = hk_root_new(HK_TCLASS(TObjArray));
    if (!streamer || !streamer->elements)
        return HIST_ERROR_MEMORY;
    streamer->own_version = HK_TCLASS(TStreamerInfo)->version;
    streamer->checksum = class->checksum;
    streamer->class_version = class->version;
    for (const hk_tmember *member = class->members; member->name; member++)
        HK_TRY(describe_member(streamer->elements, class, member));
    return HIST_OK;
}

/* The lists and arrays that ROOT writes by hand need no record: every reader knows them. */
static hist_status describe_with_parts(hk_tlist *streamers, const hk_tclass *class) {
    if (!class || !class->members)
        return HIST_OK;
    for (const hk_tmember *member = class->members; member->name; member++)
        HK_TRY(describe_with_parts(streamers, member->class));
    const char *name = class->streamer_name ? class->streamer_name : class->name;
    return has_record(streamers, name, class->version) ? HIST_OK
                                                       : describe_class(streamers, class, name);
}

hist_status hk_root_describe(hk_tlist *streamers, hk_tlist *offered, hist_axis_t *wanted) {
    for (size_t i = 0; i < wanted->nbins; i++)
        HK_TRY(
            describe_with_parts(streamers, hk_root_find_class(hk_category_at(wanted, i).string)));
    return join_wanted(streamers, offered, wanted);
}
