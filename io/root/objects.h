/* ROOT's objects: making and freeing them, and converting them to and from bytes. */
#ifndef HK_ROOT_OBJECTS_H
#define HK_ROOT_OBJECTS_H

#include "histkit/axis.h"
#include "io/root/classes.h"

/* ---- objects.c ---- */

/* Zeroed, except for defaults of members that old class versions lack. NULL on failure. */
void *hk_root_new(const hk_tclass *class);
/* With ROOT's usual styles, axes of one bin, and no arrays. */
hk_th1 *hk_root_new_histogram(const hk_tclass *class);
void hk_root_free(void *object);
/* Roughly, in bytes. */
size_t hk_root_memory(const hk_tobject *object);
const char *hk_root_class_name(const hk_tobject *object);
/* Appends the object to the list, which owns it. On failure it is freed. */
hist_status hk_root_link(hk_tlist *list, void *object);
/* A new object with this name at the list's end, or NULL. */
void *hk_root_new_member(hk_tlist *list, const hk_tclass *class, const char *name);
void hk_root_clear_list(hk_tlist *list);
/* Replaces the numbers with n zeros. */
hist_status hk_root_set_zeros(hk_tarray *array, size_t n);
void hk_root_clear_array(hk_tarray *array);

/* ---- decode.c and encode.c ---- */

/* A stored pointer is a count of bytes, a tag, and the object. The first tag of each class in a
 * record is HK_NEW_CLASS, followed by the name. Later ones are HK_CLASS_BIT with the offset of that
 * first tag. A pointer to an object that was stored earlier is only that object's offset. */
#define HK_COUNT_BIT UINT32_C(0x40000000)
#define HK_CLASS_BIT UINT32_C(0x80000000)
#define HK_NEW_CLASS UINT32_C(0xffffffff)
enum { HK_OFFSET_BIAS = 2 }; /* added to offsets: 0 is null, and 1 the record's own object */

typedef struct hk_tpayload {
    hk_span plain;
    size_t key_length;      /* offsets in the payload count from the start of the key */
    const char *class_name; /* NULL if the payload is a pointer, which names its class */
    /* May be NULL. A class that these show to derive from a histogram is read as that base. */
    const hk_tlist *streamers;
} hk_tpayload;

hist_status hk_root_decode(const hk_tpayload *payload, hk_tobject **object);
/* The histogram class that `name` is, or reaches through its first bases in *depth steps. NULL if
 * there is none. */
const hk_tclass *hk_root_histogram_base(const hk_tlist *streamers, const char *name, size_t *depth);

/* Appends the payload of a record or, if key_length is 0, a pointer to the object. Unless `classes`
 * is NULL, it gets the name of each class that the bytes point to, with its NUL. */
hist_status hk_root_encode(const hk_tobject *object, size_t key_length, hk_buffer *out,
                           hk_buffer *classes);
/* The first appends a version, after room for a count of bytes that the second fills in. */
size_t hk_root_begin_class(hk_buffer *out, int version);
void hk_root_end_count(hk_buffer *out, size_t start);

/* ---- opaque.c ---- */

/* The class named by the tag at this position, or NULL if there is no valid one. */
const char *hk_root_class_at(const hk_tpayload *payload, size_t at);
/* Keeps the n bytes at this position. The object's name must be set. */
hist_status hk_root_read_opaque(const hk_tpayload *payload, size_t at, size_t n,
                                hk_topaque *opaque);

/* ---- streamers.c ---- */

/* Moves over the records of `from` that describe a class, or a version of one, that `into` lacks.
 */
hist_status hk_root_join_streamers(hk_tlist *into, hk_tlist *from);
/* Adds a class to a set of names, for which a category axis serves. */
hist_status hk_root_want(hist_axis_t *wanted, const char *class_name);
/* Adds records for the wanted classes and for their bases and members: our own descriptions, and
 * what `offered` has of other classes and versions. It takes no more than that, since ROOT warns of
 * any record whose class it does not have, even if no object needs it. */
hist_status hk_root_describe(hk_tlist *streamers, hk_tlist *offered, hist_axis_t *wanted);

#endif
