/* Bytes to objects. Each class is stored as a count of bytes (which Geant4 leaves out), a version,
 * and its members. The members must fill the count exactly, so a later version that has other
 * members is refused instead of misread. */
#include "io/root/objects.h"

enum {
    DEEPEST = 64,
    LONGEST_ANCESTRY = 16,
    IS_REFERENCED = 1 << 4 /* in an object's bits: the number of a TProcessID follows them */
};

typedef struct decoder {
    const hk_tpayload *payload;
    hk_cursor in;
    int depth;
    /* An object is decoded again for each pointer to it. This limits those repeats, in bytes, since
     * a damaged file could make them grow exponentially. */
    size_t left_to_repeat;
} decoder;

static hist_status read_class(decoder *d, const hk_tclass *class, void *object);

static size_t position(const decoder *d) {
    return (size_t)(d->in.at - d->payload->plain.bytes);
}

static hist_status cut_short(void) {
    return hk_damaged("an object is cut short");
}

static hist_status read_string(decoder *d, char **text) {
    hk_span span = hk_next_string(&d->in);
    if (!span.n)
        return HIST_OK;
    HK_TRY(hk_resize(text, span.n + 1, 1));
    *(char *)mempcpy(*text, span.bytes, span.n) = '\0';
    return HIST_OK;
}

/* Returns the version of the class that starts here. *end is where the class must end, or 0 if it
 * has no count of bytes. */
static int read_version(decoder *d, size_t *end) {
    size_t first = hk_next_be(&d->in, 2);
    *end = 0;
    if (!(first << 16 & HK_COUNT_BIT))
        return (int)first;
    size_t count = (first << 16 | hk_next_be(&d->in, 2)) ^ HK_COUNT_BIT;
    *end = position(d) + count;
    return (int)hk_next_be(&d->in, 2);
}

static hist_status skip_to(decoder *d, size_t end) {
    if (end < position(d) || end > d->payload->plain.n || d->in.overrun)
        return cut_short();
    d->in.at = d->payload->plain.bytes + end;
    return HIST_OK;
}

static inline int64_t integer_at(const uint8_t *bytes, size_t size) {
    size_t spare = -8 * size & 63;
    return (int64_t)(hk_load_be(bytes, size) << spare) >> spare;
}

/* The common types have loops of their own, in which the size is a constant. */
static hist_status read_array(decoder *d, hk_ttype type, size_t n, hk_tarray *array) {
    size_t size = hk_root_type_size(type);
    const uint8_t *bytes = hk_next_bytes(&d->in, n * size).bytes;
    if (d->in.overrun || !n)
        return HIST_OK;
    HK_TRY(hk_resize(&array->at, n, sizeof *array->at));
    array->n = n;
    double *numbers = array->at;
    if (type == HK_T_DOUBLE)
        for (size_t i = 0; i < n; i++)
            numbers[i] = hk_load_real(bytes + 8 * i, 8);
    else if (type == HK_T_FLOAT)
        for (size_t i = 0; i < n; i++)
            numbers[i] = hk_load_real(bytes + 4 * i, 4);
    else if (type == HK_T_INT)
        for (size_t i = 0; i < n; i++)
            numbers[i] = (double)integer_at(bytes + 4 * i, 4);
    else
        for (size_t i = 0; i < n; i++)
            numbers[i] = (double)integer_at(bytes + size * i, size);
    return HIST_OK;
}

static void read_value(decoder *d, hk_ttype type, hist_number *value) {
    hk_span span = hk_next_bytes(&d->in, hk_root_type_size(type));
    if (span.n && hk_root_is_real(type))
        *value = (hist_number){HIST_F64, .real = hk_load_real(span.bytes, span.n)};
    else if (span.n)
        *value = (hist_number){HIST_I64, .integer = integer_at(span.bytes, span.n)};
}

static hist_status read_vector(decoder *d, hk_buffer *kept) {
    size_t start = position(d), end;
    read_version(d, &end);
    HK_TRY(skip_to(d, end));
    hk_append_bytes(kept, d->payload->plain.bytes + start, end - start);
    return hk_buffer_status(kept);
}

/* ---- Objects of a class that the bytes name ---- */

/* The name of a streamer record's first element, if that is a base. */
static hk_span first_base(const hk_tstreamer *streamer) {
    const hk_tlist *elements = streamer->elements;
    const hk_tobject *first = elements && elements->n ? elements->links[0].object : NULL;
    if (!first || strcmp(hk_root_class_name(first), "TStreamerBase") != 0)
        return (hk_span){0};
    hk_cursor in = hk_cursor_over(hk_span_of(&((const hk_topaque *)first)->bytes));
    hk_next_bytes(&in, 3 * 6 + 10); /* three counts with versions, and a TObject */
    return hk_next_string(&in);
}

static const hk_tstreamer *find_streamer(const hk_tlist *streamers, hk_span name) {
    for (size_t i = 0; streamers && name.n && i < streamers->n; i++) {
        const hk_tobject *object = streamers->links[i].object;
        if (object && object->class->kind == HK_TSTREAMER &&
            hk_span_is(name, hk_text(object->name)))
            return (const hk_tstreamer *)object;
    }
    return NULL;
}

const hk_tclass *hk_root_histogram_base(const hk_tlist *streamers, const char *name,
                                        size_t *depth) {
    for (*depth = 0; *depth < LONGEST_ANCESTRY; ++*depth) {
        const hk_tclass *class = hk_root_find_class(name);
        if (class)
            return class->kind == HK_THISTOGRAM ? class : NULL;
        const hk_tstreamer *streamer = find_streamer(streamers, hk_span_over(name));
        streamer = streamer ? find_streamer(streamers, first_base(streamer)) : NULL;
        if (!streamer)
            break;
        name = streamer->object.name;
    }
    return NULL;
}

/* Reads only the histogram that is the base, which follows one version for each derived class. */
static hist_status read_derived(decoder *d, size_t depth, hk_th1 *h, size_t end) {
    for (size_t own_end; depth > 0; depth--)
        if (read_version(d, &own_end) == 0 && d->in.at < d->in.end && *d->in.at != 0x40)
            hk_next_be(&d->in, 4); /* a checksum stands in for the version */
    HK_TRY(read_class(d, h->object.class, h));
    return skip_to(d, end);
}

static hist_status read_opaque(decoder *d, const char *class_name, hk_topaque *opaque, size_t end) {
    size_t start = position(d);
    HK_TRY(skip_to(d, end));
    opaque->object.name = hk_strdup(class_name);
    return opaque->object.name ? hk_root_read_opaque(d->payload, start, end - start, opaque)
                               : HIST_ERROR_MEMORY;
}

static hist_status read_object(decoder *d, const char *class_name, size_t end,
                               hk_tobject **object) {
    size_t depth = 0;
    const hk_tclass *class = hk_root_find_class(class_name);
    class = class ? class : hk_root_histogram_base(d->payload->streamers, class_name, &depth);
    *object = hk_root_new(class ? class : HK_TCLASS(TOpaque));
    if (!*object)
        return HIST_ERROR_MEMORY;
    if (!class)
        return read_opaque(d, class_name, (hk_topaque *)*object, end);
    if (depth)
        return read_derived(d, depth, (hk_th1 *)*object, end);
    HK_TRY(read_class(d, class, *object));
    const hk_tefficiency *efficiency = (const hk_tefficiency *)*object;
    if (class->kind == HK_TEFFICIENCY && !(efficiency->passed && efficiency->total))
        return hk_fail(HIST_ERROR_FORMAT, "it is a TEfficiency with no histograms");
    return skip_to(d, end);
}

/* Reads the rest of a pointer whose count of bytes has been read. */
static hist_status read_tagged(decoder *d, uint32_t count, hk_tobject **object) {
    size_t end = position(d) + (count ^ HK_COUNT_BIT);
    const char *class_name = hk_root_class_at(d->payload, position(d));
    if (!class_name || count >> 30 != 1)
        return hk_damaged("a pointer names no class");
    if (hk_next_be(&d->in, 4) == HK_NEW_CLASS)
        hk_next_bytes(&d->in, strlen(class_name) + 1);
    if (d->depth == DEEPEST)
        return hk_fail(HIST_ERROR_FORMAT, "its objects are nested past the limit of %d", DEEPEST);
    d->depth++;
    hist_status status = read_object(d, class_name, end, object);
    d->depth--;
    return status;
}

static hist_status read_pointer(decoder *d, hk_tobject **object) {
    uint32_t word = (uint32_t)hk_next_be(&d->in, 4);
    if (!word)
        return d->in.overrun ? cut_short() : HIST_OK;
    if (word & HK_COUNT_BIT)
        return read_tagged(d, word, object);
    size_t earlier = word - d->payload->key_length - HK_OFFSET_BIAS, after = position(d);
    if (earlier >= after - 4)
        return hk_damaged("a pointer leads to no object");
    d->in.at = d->payload->plain.bytes + earlier;
    word = (uint32_t)hk_next_be(&d->in, 4);
    if (__builtin_sub_overflow(d->left_to_repeat, word ^ HK_COUNT_BIT, &d->left_to_repeat))
        return hk_fail(HIST_ERROR_FORMAT, "it points to the same objects too many times");
    HK_TRY(read_tagged(d, word, object));
    d->in.at = d->payload->plain.bytes + after;
    return HIST_OK;
}

/* ---- Classes ---- */

static hist_status read_member_pointer(decoder *d, const hk_tmember *member, void *field) {
    hk_tobject *object = NULL;
    hist_status status = read_pointer(d, &object);
    hk_tkind wanted = member->class == HK_TCLASS(TH1) ? HK_THISTOGRAM : member->class->kind;
    if (!status && object && object->class->kind != wanted)
        status =
            hk_fail(HIST_ERROR_FORMAT, "its %s is a %s", member->name, hk_root_class_name(object));
    if (status)
        hk_root_free(object);
    else
        memcpy(field, &object, sizeof object);
    return status;
}

static hist_status read_member(decoder *d, const hk_tclass *class, const hk_tmember *member,
                               char *object) {
    void *field = object + member->offset;
    switch (member->type) {
    case HK_T_STRING:
        return read_string(d, field);
    case HK_T_POINTER:
        return read_member_pointer(d, member, field);
    case HK_T_VECTOR:
        return read_vector(d, field);
    case HK_T_VALUE:
        read_value(d, class->element, field);
        return HIST_OK;
    case HK_T_COUNTED: /* after a byte that says whether it is there */
        return hk_next_be(&d->in, 1)
                   ? read_array(d, HK_T_DOUBLE, *(uint32_t *)(object + member[-1].offset), field)
                   : HIST_OK;
    default:
        return read_class(d, member->class, field);
    }
}

static hist_status read_members(decoder *d, const hk_tclass *class, int version, char *object) {
    for (const hk_tmember *member = class->members; member->name; member++) {
        if (member->since > version)
            continue;
        void *field = object + member->offset;
        size_t size = hk_root_type_size(member->type);
        if (size == 8)
            memcpy(field, &(uint64_t){hk_next_be(&d->in, 8)}, 8);
        else if (size == 4)
            memcpy(field, &(uint32_t){(uint32_t)hk_next_be(&d->in, 4)}, 4);
        else if (size == 2)
            memcpy(field, &(uint16_t){(uint16_t)hk_next_be(&d->in, 2)}, 2);
        else if (size == 1)
            *(uint8_t *)field = (uint8_t)hk_next_be(&d->in, 1);
        else
            HK_TRY(read_member(d, class, member, object));
    }
    return HIST_OK;
}

static hist_status read_tobject(decoder *d, hk_tobject *object) {
    object->id = (uint32_t)hk_next_be(&d->in, 4);
    object->bits = (uint32_t)hk_next_be(&d->in, 4);
    if (object->bits & IS_REFERENCED)
        hk_next_be(&d->in, 2);
    object->bits &= ~(uint32_t)IS_REFERENCED;
    return HIST_OK;
}

static hist_status read_list(decoder *d, hk_tencoding encoding, hk_tlist *list) {
    HK_TRY(read_class(d, HK_TCLASS(TObject), list));
    HK_TRY(read_string(d, &list->object.name));
    size_t n = hk_next_be(&d->in, 4);
    if (encoding == HK_AS_TOBJARRAY)
        list->lower_bound = (int32_t)hk_next_be(&d->in, 4);
    for (size_t i = 0; i < n; i++) {
        HK_TRY(hk_root_link(list, NULL));
        HK_TRY(read_pointer(d, &list->links[i].object));
        if (encoding == HK_AS_TLIST)
            HK_TRY(read_string(d, &list->links[i].option));
    }
    return HIST_OK;
}

static hist_status read_class(decoder *d, const hk_tclass *class, void *object) {
    if (class->encoding == HK_AS_TARRAY)
        return read_array(d, class->element, hk_next_be(&d->in, 4), object);
    size_t end;
    int version = read_version(d, &end);
    if (class->kind == HK_TSTREAMER)
        ((hk_tstreamer *)object)->own_version = version;
    if (version >= class->oldest)
        HK_TRY(class->encoding == HK_BY_MEMBERS   ? read_members(d, class, version, object)
               : class->encoding == HK_AS_TOBJECT ? read_tobject(d, object)
                                                  : read_list(d, class->encoding, object));
    if (d->in.overrun)
        return cut_short();
    if (version >= class->oldest && (!end || end == position(d)))
        return HIST_OK;
    if (version && (version < class->oldest || version > class->version))
        return hk_fail(HIST_ERROR_FORMAT, "it has version %d of %s, and histkit reads %d to %d",
                       version, class->name, class->oldest, class->version);
    return hk_damaged("a %s does not have the size that it states", class->name);
}

hist_status hk_root_decode(const hk_tpayload *payload, hk_tobject **object) {
    decoder d = {payload, hk_cursor_over(payload->plain), 0, 4 * payload->plain.n + (1 << 20)};
    *object = NULL;
    hist_status status = payload->class_name
                             ? read_object(&d, payload->class_name, payload->plain.n, object)
                             : read_tagged(&d, (uint32_t)hk_next_be(&d.in, 4), object);
    if (status) {
        hk_root_free(*object);
        *object = NULL;
    }
    return status;
}
