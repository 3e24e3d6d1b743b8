/* The header messages of a draft's groups, datasets and attributes. */
#include "io/hdf5/draft.h"

#include <stdlib.h>
#include <string.h>

#include "io/hdf5/header.h"

enum { MOST_MESSAGE_BYTES = UINT16_MAX, HEAP_ID_BYTES = 16 };

hk_draft hk_the_draft;
static hk_draft *const draft = &hk_the_draft;

static size_t object_of(hid_t id) {
    return (size_t)(HK_FIRST_DRAFT_ID - id);
}

hid_t hk_start_draft(void) {
    draft->n_objects = 1;
    draft->objects[0] = (hk_drafted){.is_group = true};
    return HK_FIRST_DRAFT_ID;
}

void hk_drop_draft(void) {
    while (draft->n_objects)
        free(draft->objects[--draft->n_objects].messages);
    draft->n_gaps = draft->n_members = 0;
}

typedef struct piece {
    const void *bytes;
    size_t n;
} piece;
#define PIECE(array) ((piece){array, sizeof(array)})

/* The message's body is the pieces, end to end. */
static hist_status add_message(size_t object, hk_message_type type, const piece *pieces, size_t n) {
    size_t size = 0;
    for (size_t i = 0; i < n; i++)
        size += pieces[i].n;
    HK_TRY(hk_require(size <= MOST_MESSAGE_BYTES));
    hk_drafted *to = &draft->objects[object];
    const uint8_t prefix[] = {type, HK_TWO_BYTES(size), 0};
    if (to->n + sizeof prefix + size > to->capacity) {
        size_t capacity = to->n + sizeof prefix + size + 512;
        HK_TRY(hk_resize(&to->messages, capacity, 1));
        to->capacity = capacity;
    }
    uint8_t *end = mempcpy(to->messages + to->n, prefix, sizeof prefix);
    for (size_t i = 0; i < n; i++)
        end = pieces[i].n ? mempcpy(end, pieces[i].bytes, pieces[i].n) : end;
    to->n = (size_t)(end - to->messages);
    return HIST_OK;
}

/* The gap starts `back` bytes before the end of the object's last message. */
static hist_status add_gap(size_t object, size_t back, size_t target, hk_word text) {
    HK_TRY(hk_require(draft->n_gaps < HK_DRAFT_GAPS && target < draft->n_objects));
    draft->gaps[draft->n_gaps++] = (hk_gap){object, draft->objects[object].n - back, target, text};
    return HIST_OK;
}

static uint32_t hash_of(const char *name) {
    return hk_header_checksum((const uint8_t *)name, strlen(name));
}

static const hk_draft_member *find_member(size_t object, uint32_t hash, bool is_link) {
    for (const hk_draft_member *m = draft->members; m < draft->members + draft->n_members; m++)
        if (m->name_hash == hash && m->object == object && (m->target != 0) == is_link)
            return m;
    return NULL;
}

/* A name that may be repeated is left to libhdf5, which refuses it if it is. */
static hist_status add_member(size_t object, const char *name, size_t target) {
    uint32_t hash = hash_of(name);
    HK_TRY(hk_require(*name && draft->n_members < HK_DRAFT_MEMBERS &&
                      !find_member(object, hash, target != 0)));
    draft->members[draft->n_members++] = (hk_draft_member){object, target, hash};
    return HIST_OK;
}

static hist_status add_child(hid_t parent, const char *name, bool is_group, size_t *child) {
    enum { VERSION = 1, HAS_ENCODING = 0x10 };
    size_t object = object_of(parent), length = strlen(name);
    HK_TRY(hk_require(draft->n_objects < HK_DRAFT_OBJECTS && length <= UINT8_MAX &&
                      !strchr(name, '/') && strcmp(name, ".") != 0 &&
                      draft->objects[object].n_links++ < HK_COMPACT_LINKS));
    *child = draft->n_objects++;
    draft->objects[*child] = (hk_drafted){.is_group = is_group};
    HK_TRY(add_member(object, name, *child));
    const uint8_t start[] = {VERSION, HAS_ENCODING, H5T_CSET_UTF8, (uint8_t)length},
                  address[8] = {0};
    HK_TRY(
        add_message(object, HK_LINK, (piece[]){PIECE(start), {name, length}, PIECE(address)}, 3));
    return add_gap(object, sizeof address, *child, (hk_word){""});
}

hist_status hk_draft_group(hid_t parent, const char *name, hid_t *group) {
    size_t child;
    HK_TRY(add_child(parent, name, true, &child));
    *group = HK_FIRST_DRAFT_ID - (hid_t)child;
    return HIST_OK;
}

hist_status hk_draft_reference(hid_t parent, const char *name, hobj_ref_t *reference) {
    const hk_draft_member *link = find_member(object_of(parent), hash_of(name), true);
    if (!link)
        return hk_decline();
    *reference = link->target;
    return HIST_OK;
}

/* ---- Arrays ---- */

typedef struct array {
    uint8_t encoded[128], dimensions[4 + 8 * HIST_MAX_AXES], heap_id[HEAP_ID_BYTES];
    piece type, space, data;
    H5T_class_t kind;
} array;

/* H5Tencode gives two bytes of its own, and then the datatype message. */
static hist_status encode_type(hid_t type, array *a, uint32_t *item_bytes) {
    size_t size = 0;
    HK_TRY(hk_require(H5Tencode(type, NULL, &size) >= 0 && size <= sizeof a->encoded));
    HK_TRY(hk_require(H5Tencode(type, a->encoded, &size) >= 0 && a->encoded[0] == HK_DATATYPE &&
                      a->encoded[1] == 0));
    a->type = (piece){a->encoded + 2, size - 2};
    a->kind = (H5T_class_t)(a->encoded[2] & 0xf);
    memcpy(item_bytes, a->encoded + 6, sizeof *item_bytes);
    return HIST_OK;
}

static hist_status describe(hid_t type, int rank, const hsize_t *shape, const void *data,
                            array *a) {
    enum { VERSION = 2 };
    uint32_t item_bytes;
    HK_TRY(hk_require(rank <= HIST_MAX_AXES));
    HK_TRY(encode_type(type, a, &item_bytes));
    const uint8_t start[] = {VERSION, (uint8_t)rank, 0, rank ? H5S_SIMPLE : H5S_SCALAR};
    uint8_t *end = mempcpy(a->dimensions, start, sizeof start);
    a->data = (piece){data, item_bytes};
    for (int d = 0; d < rank; d++) {
        end = mempcpy(end, &shape[d], sizeof *shape);
        a->data.n *= shape[d];
    }
    a->space = (piece){a->dimensions, (size_t)(end - a->dimensions)};
    return HIST_OK;
}

/* Whether its bytes are the same in memory and in a file. */
static bool is_plain(H5T_class_t kind) {
    return kind == H5T_FLOAT || kind == H5T_INTEGER || kind == H5T_STRING || kind == H5T_BITFIELD ||
           kind == H5T_ENUM;
}

hist_status hk_draft_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data) {
    /* Allocated early, and with no fill value: what libhdf5 says of a compact dataset. */
    static const uint8_t FILL[] = {3, 0x09};
    enum { LAYOUT_VERSION = 4 };
    array a;
    size_t object;
    HK_TRY(describe(type, rank, shape, data, &a));
    bool references = type == H5T_STD_REF_OBJ;
    HK_TRY(hk_require(a.data.n <= HK_HEADER_BYTES && (is_plain(a.kind) || references)));
    HK_TRY(add_child(group, name, false, &object));
    HK_TRY(add_message(object, HK_DATASPACE, &a.space, 1));
    HK_TRY(add_message(object, HK_DATATYPE, &a.type, 1));
    HK_TRY(add_message(object, HK_FILL_VALUE, &PIECE(FILL), 1));
    const uint8_t layout[] = {LAYOUT_VERSION, H5D_COMPACT, HK_TWO_BYTES(a.data.n)};
    HK_TRY(add_message(object, HK_LAYOUT, (piece[]){PIECE(layout), a.data}, 2));
    const hobj_ref_t *target = data;
    for (size_t back = a.data.n; references && back; back -= sizeof *target)
        HK_TRY(add_gap(object, back, *target++, (hk_word){""}));
    return HIST_OK;
}

static hist_status add_attribute(size_t object, const char *name, const array *a) {
    enum { VERSION = 3 };
    HK_TRY(hk_require(draft->objects[object].n_attributes++ < HK_COMPACT_ATTRIBUTES));
    HK_TRY(add_member(object, name, 0));
    piece text = {name, strlen(name) + 1};
    const uint8_t start[] = {
        VERSION,       0, HK_TWO_BYTES(text.n), HK_TWO_BYTES(a->type.n), HK_TWO_BYTES(a->space.n),
        H5T_CSET_ASCII};
    return add_message(object, HK_ATTRIBUTE,
                       (piece[]){PIECE(start), text, a->type, a->space, a->data}, 5);
}

/* In a file, text of variable length is its length and its place in a global heap. */
static hist_status add_heap_text(size_t object, const char *name, array *a) {
    const char *text = *(const char *const *)a->data.bytes;
    hk_word word = {""};
    size_t length = text ? strlen(text) : 0;
    HK_TRY(hk_require(length > 0 && length < sizeof word.text));
    memcpy(word.text, text, length);
    memset(a->heap_id, 0, sizeof a->heap_id);
    a->heap_id[0] = (uint8_t)length;
    a->encoded[6] = sizeof a->heap_id; /* the type's size, which was a pointer's */
    a->data = PIECE(a->heap_id);
    HK_TRY(add_attribute(object, name, a));
    return add_gap(object, sizeof a->heap_id - sizeof(uint32_t), 0, word);
}

hist_status hk_draft_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data) {
    array a;
    HK_TRY(describe(type, rank, shape, data, &a));
    if (is_plain(a.kind))
        return add_attribute(object_of(object), name, &a);
    HK_TRY(hk_require(rank == 0 && H5Tis_variable_str(type) > 0));
    return add_heap_text(object_of(object), name, &a);
}
