/* Objects to bytes, in the latest version of each class. */
#include <math.h>

#include "io/root/objects.h"

/* In an object's bits: it is on the heap and not deleted. ROOT before 6.30 must be told so. */
enum { IS_ALIVE = 0x03000000 };

typedef struct named_class {
    const char *name;
    size_t offset; /* of its first tag */
} named_class;

typedef struct encoder {
    hk_buffer *out;
    size_t start, key_length;
    named_class *named;
    size_t n_named;
} encoder;

static hist_status write_class(encoder *e, const hk_tclass *class, const void *object);

/* The current position, counted from the start of the record's key. */
static size_t offset(const encoder *e) {
    return e->key_length + e->out->n - e->start;
}

size_t hk_root_begin_class(hk_buffer *out, int version) {
    size_t start = out->n;
    hk_append_be(out, (uint16_t)version, 6);
    return start;
}

void hk_root_end_count(hk_buffer *out, size_t start) {
    if (!out->failed)
        hk_store_be(out->bytes + start, (out->n - start - 4) | HK_COUNT_BIT, 4);
}

static hist_status too_large(double x, hk_ttype type) {
    return hk_fail(HIST_ERROR_VALUE,
                   "the sum %s would overflow its %zu-bit %s: give the first input a wider class",
                   hk_digits(x).text, 8 * hk_root_type_size(type),
                   hk_root_is_real(type) ? "float" : "integer");
}

/* Sums are kept as doubles, so this is the only place where they are rounded. */
static inline hist_status store_narrow(uint8_t *bytes, double x, hk_ttype type) {
    size_t size = hk_root_type_size(type);
    if (type == HK_T_FLOAT) {
        hk_store_real(bytes, x, 4);
        return isinf((float)x) && !isinf(x) ? too_large(x, type) : HIST_OK;
    }
    double whole = rint(x), limit = type == HK_T_INT ? 0x1p31 : ldexp(1, 8 * (int)size - 1);
    if (!(whole >= -limit && whole < limit))
        return too_large(x, type);
    hk_store_be(bytes, (uint64_t)(int64_t)whole, size);
    return HIST_OK;
}

static hist_status write_numbers(encoder *e, hk_ttype type, hk_tarray array) {
    size_t size = hk_root_type_size(type);
    uint8_t *bytes = hk_extend(e->out, array.n * size);
    if (!bytes)
        return HIST_ERROR_MEMORY;
    if (type == HK_T_DOUBLE)
        for (size_t i = 0; i < array.n; i++)
            hk_store_real(bytes + 8 * i, array.at[i], 8);
    else
        for (size_t i = 0; i < array.n; i++)
            HK_TRY(store_narrow(bytes + size * i, array.at[i], type));
    return HIST_OK;
}

static hist_status write_value(encoder *e, hk_ttype type, hist_number value) {
    if (hk_root_is_real(type))
        return write_numbers(e, type, (hk_tarray){&value.real, 1});
    if (type == HK_T_INT && value.integer != (int32_t)value.integer)
        return too_large((double)value.integer, type);
    hk_append_be(e->out, (uint64_t)value.integer, hk_root_type_size(type));
    return HIST_OK;
}

/* ---- Pointers ---- */

/* The tag that refers to a class, or 0 if none has named it yet. */
static uint32_t tag_of(const encoder *e, const char *name) {
    for (size_t i = 0; i < e->n_named; i++)
        if (strcmp(e->named[i].name, name) == 0)
            return (uint32_t)(e->named[i].offset + HK_OFFSET_BIAS) | HK_CLASS_BIT;
    return 0;
}

static hist_status note_class(encoder *e, const char *name, size_t at) {
    if (tag_of(e, name))
        return HIST_OK;
    HK_TRY(hk_root_make_room(&e->named, e->n_named, sizeof *e->named));
    e->named[e->n_named++] = (named_class){name, at};
    return HIST_OK;
}

static hist_status cannot_move(const hk_topaque *opaque) {
    return hk_fail(HIST_ERROR_TYPE,
                   "it holds a %s that points to other objects, which histkit cannot follow: "
                   "write that by itself",
                   opaque->object.name);
}

static hist_status write_opaque(encoder *e, const hk_topaque *opaque) {
    size_t start = e->out->n, at = offset(e);
    if (opaque->fixed_at && opaque->fixed_at != at)
        return cannot_move(opaque);
    hk_append_bytes(e->out, opaque->bytes.bytes, opaque->bytes.n);
    HK_TRY(hk_buffer_status(e->out));
    for (const hk_ttag *tag = opaque->tags; tag < opaque->tags + opaque->n_tags; tag++) {
        uint32_t earlier = tag_of(e, tag->class_name);
        if (tag->is_first)
            HK_TRY(note_class(e, tag->class_name, at + tag->at));
        else if (earlier)
            hk_store_be(e->out->bytes + start + tag->at, earlier, 4);
        else
            return cannot_move(opaque);
    }
    return HIST_OK;
}

static hist_status write_pointer(encoder *e, const hk_tobject *object) {
    size_t start = e->out->n;
    hk_append_be(e->out, 0, 4);
    if (!object)
        return HIST_OK;
    const char *name = hk_root_class_name(object);
    uint32_t tag = tag_of(e, name);
    HK_TRY(note_class(e, name, offset(e)));
    hk_append_be(e->out, tag ? tag : HK_NEW_CLASS, 4);
    if (!tag)
        hk_append_bytes(e->out, name, strlen(name) + 1);
    HK_TRY(write_class(e, object->class, object));
    hk_root_end_count(e->out, start);
    return HIST_OK;
}

/* ---- Classes ---- */

static hist_status write_member(encoder *e, const hk_tclass *class, const hk_tmember *member,
                                const void *field) {
    size_t size = hk_root_type_size(member->type);
    if (size) {
        uint64_t bits = 0;
        memcpy(&bits, field, size);
        hk_append_be(e->out, member->type == HK_T_BITS ? bits | IS_ALIVE : bits, size);
        return HIST_OK;
    }
    const hk_buffer *vector = field;
    const hk_tarray *array = field;
    switch (member->type) {
    case HK_T_STRING:
        hk_append_string(e->out, *(char *const *)field);
        return HIST_OK;
    case HK_T_POINTER:
        return write_pointer(e, *(void *const *)field);
    case HK_T_VECTOR:
        hk_append_bytes(e->out, vector->bytes, vector->n);
        return HIST_OK;
    case HK_T_VALUE:
        return write_value(e, class->element, *(const hist_number *)field);
    case HK_T_COUNTED:
        hk_append_be(e->out, array->n > 0, 1);
        return write_numbers(e, HK_T_DOUBLE, *array);
    default:
        return write_class(e, member->class, field);
    }
}

static hist_status write_members(encoder *e, const hk_tclass *class, const char *object) {
    for (const hk_tmember *member = class->members; member->name; member++)
        HK_TRY(write_member(e, class, member, object + member->offset));
    return HIST_OK;
}

static hist_status write_list(encoder *e, hk_tencoding encoding, const hk_tlist *list) {
    HK_TRY(write_class(e, HK_TCLASS(TObject), list));
    hk_append_string(e->out, list->object.name);
    size_t n = list->n;
    for (size_t i = 0; encoding == HK_AS_TLIST && i < list->n; i++)
        n -= !list->links[i].object;
    hk_append_be(e->out, n, 4);
    if (encoding == HK_AS_TOBJARRAY)
        hk_append_be(e->out, (uint32_t)list->lower_bound, 4);
    for (size_t i = 0; i < list->n; i++) {
        if (encoding == HK_AS_TLIST && !list->links[i].object)
            continue;
        HK_TRY(write_pointer(e, list->links[i].object));
        if (encoding == HK_AS_TLIST)
            hk_append_string(e->out, list->links[i].option);
    }
    return HIST_OK;
}

static hist_status write_class(encoder *e, const hk_tclass *class, const void *object) {
    if (class->kind == HK_TOPAQUE)
        return write_opaque(e, object);
    if (class->encoding == HK_AS_TARRAY) {
        const hk_tarray *array = object;
        hk_append_be(e->out, array->n, 4);
        return write_numbers(e, class->element, *array);
    }
    if (class->encoding == HK_AS_TOBJECT) { /* which has no count */
        hk_append_be(e->out, (uint16_t) class->version, 2);
        return write_members(e, class, object);
    }
    size_t start = hk_root_begin_class(e->out, class->kind == HK_TSTREAMER
                                                   ? ((const hk_tstreamer *)object)->own_version
                                                   : class->version);
    HK_TRY(class->encoding == HK_BY_MEMBERS ? write_members(e, class, object)
                                            : write_list(e, class->encoding, object));
    hk_root_end_count(e->out, start);
    return HIST_OK;
}

hist_status hk_root_encode(const hk_tobject *object, size_t key_length, hk_buffer *out,
                           hk_buffer *classes) {
    encoder e = {.out = out, .start = out->n, .key_length = key_length};
    hist_status status =
        key_length ? write_class(&e, object->class, object) : write_pointer(&e, object);
    for (size_t i = 0; classes && i < e.n_named; i++)
        hk_append_name(classes, e.named[i].name);
    free(e.named);
    return status ? status : hk_buffer_status(out);
}
