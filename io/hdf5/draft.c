#include "io/hdf5/draft.h"

#include "io/hdf5/header.h"

enum { MAX_OBJECTS = 64, MAX_GAPS = MAX_OBJECTS + HIST_MAX_AXES, ADDRESS_BYTES = 8 };

typedef struct drafted {
    uint8_t *messages;
    size_t n, capacity; /* in bytes */
    unsigned n_links, n_attributes;
    bool is_group;
} drafted;

/* A place in an object's messages for the address of `target`, which is not known yet. */
typedef struct gap {
    size_t object, at, target;
} gap;

static struct {
    hk_disk *disk;
    size_t n_objects, n_gaps;
    drafted objects[MAX_OBJECTS];
    gap gaps[MAX_GAPS];
} draft;

static size_t object_of(hid_t id) {
    return (size_t)(HK_FIRST_DRAFT_ID - id);
}

hid_t hk_start_draft(hk_disk *disk) {
    draft.disk = disk;
    draft.n_objects = 1;
    draft.n_gaps = 0;
    draft.objects[0] = (drafted){.is_group = true};
    return HK_FIRST_DRAFT_ID;
}

void hk_drop_draft(void) {
    while (draft.n_objects)
        free(draft.objects[--draft.n_objects].messages);
}

/* ---- Messages and groups ---- */

#define TWO_BYTES(number) (uint8_t)(number), (uint8_t)((number) >> 8)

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
    HK_TRY(hk_decline_unless(size <= UINT16_MAX));
    drafted *to = &draft.objects[object];
    const uint8_t prefix[] = {type, TWO_BYTES(size), 0};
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
static hist_status add_gap(size_t object, size_t back, size_t target) {
    HK_TRY(hk_decline_unless(draft.n_gaps < MAX_GAPS));
    draft.gaps[draft.n_gaps++] = (gap){object, draft.objects[object].n - back, target};
    return HIST_OK;
}

static hist_status add_child(hid_t parent, const char *name, bool is_group, size_t *child) {
    enum { VERSION = 1, HAS_ENCODING = 0x10 };
    size_t object = object_of(parent), length = strlen(name);
    HK_TRY(hk_decline_unless(draft.n_objects < MAX_OBJECTS &&
                             draft.objects[object].n_links++ < HK_COMPACT_LINKS));
    *child = draft.n_objects++;
    draft.objects[*child] = (drafted){.is_group = is_group};
    const uint8_t start[] = {VERSION, HAS_ENCODING, H5T_CSET_UTF8, (uint8_t)length};
    const uint8_t address[ADDRESS_BYTES] = {0};
    const piece link[] = {PIECE(start), {name, length}, PIECE(address)};
    HK_TRY(add_message(object, HK_LINK, link, 3));
    return add_gap(object, ADDRESS_BYTES, *child);
}

hist_status hk_draft_group(hid_t parent, const char *name, hid_t *group) {
    size_t child;
    HK_TRY(add_child(parent, name, true, &child));
    *group = HK_FIRST_DRAFT_ID - (hid_t)child;
    return HIST_OK;
}

hobj_ref_t hk_draft_reference(hid_t object) {
    return object_of(object);
}

/* ---- Datasets and attributes ---- */

/* H5Tencode gives two bytes of its own, and then the datatype message. */
enum { TYPE_MESSAGE_AT = 2, ITEM_BYTES_AT = 6 };

typedef struct array {
    uint8_t encoded_type[128], encoded_space[4 + 8 * HIST_MAX_AXES];
    piece type, space, data;
} array;

static hist_status encode(hid_t type, int rank, const hsize_t *shape, const void *data, array *a) {
    enum { SPACE_VERSION = 2 };
    size_t size = 0;
    HK_TRY(hk_decline_unless(H5Tencode(type, NULL, &size) >= 0 && size <= sizeof a->encoded_type &&
                             H5Tencode(type, a->encoded_type, &size) >= 0 &&
                             a->encoded_type[0] == HK_DATATYPE && a->encoded_type[1] == 0));
    a->type = (piece){a->encoded_type + TYPE_MESSAGE_AT, size - TYPE_MESSAGE_AT};
    uint32_t item_bytes;
    memcpy(&item_bytes, a->encoded_type + ITEM_BYTES_AT, sizeof item_bytes);
    a->data = (piece){data, item_bytes};
    const uint8_t start[] = {SPACE_VERSION, (uint8_t)rank, 0, rank ? H5S_SIMPLE : H5S_SCALAR};
    uint8_t *end = mempcpy(a->encoded_space, start, sizeof start);
    for (int d = 0; d < rank; d++) {
        end = mempcpy(end, &shape[d], sizeof *shape);
        a->data.n *= shape[d];
    }
    a->space = (piece){a->encoded_space, (size_t)(end - a->encoded_space)};
    return HIST_OK;
}

hist_status hk_draft_dataset(hid_t group, const char *name, hid_t type, int rank,
                             const hsize_t *shape, const void *data) {
    /* Allocated early, and with no fill value: what libhdf5 says of a compact dataset. */
    static const uint8_t FILL[] = {3, 0x09};
    enum { LAYOUT_VERSION = 4 };
    array a;
    size_t object;
    HK_TRY(encode(type, rank, shape, data, &a));
    HK_TRY(hk_decline_unless(a.data.n <= HK_HEADER_BYTES));
    HK_TRY(add_child(group, name, false, &object));
    HK_TRY(add_message(object, HK_DATASPACE, &a.space, 1));
    HK_TRY(add_message(object, HK_DATATYPE, &a.type, 1));
    HK_TRY(add_message(object, HK_FILL_VALUE, &PIECE(FILL), 1));
    const uint8_t layout[] = {LAYOUT_VERSION, H5D_COMPACT, TWO_BYTES(a.data.n)};
    HK_TRY(add_message(object, HK_LAYOUT, (piece[]){PIECE(layout), a.data}, 2));
    const hobj_ref_t *target = data;
    for (size_t back = a.data.n; type == H5T_STD_REF_OBJ && back; back -= ADDRESS_BYTES)
        HK_TRY(add_gap(object, back, *target++));
    return HIST_OK;
}

static hist_status add_attribute(size_t object, const char *name, const array *a) {
    enum { VERSION = 3 };
    HK_TRY(hk_decline_unless(draft.objects[object].n_attributes++ < HK_COMPACT_ATTRIBUTES));
    piece text = {name, strlen(name) + 1};
    const uint8_t start[] = {
        VERSION, 0, TWO_BYTES(text.n), TWO_BYTES(a->type.n), TWO_BYTES(a->space.n), H5T_CSET_ASCII};
    return add_message(object, HK_ATTRIBUTE,
                       (piece[]){PIECE(start), text, a->type, a->space, a->data}, 5);
}

hist_status hk_draft_attribute(hid_t object, const char *name, hid_t type, int rank,
                               const hsize_t *shape, const void *data) {
    array a;
    HK_TRY(encode(type, rank, shape, data, &a));
    return add_attribute(object_of(object), name, &a);
}

/* In a file, text of variable length is its length in 4 bytes and its place in a global heap. */
hist_status hk_draft_word(hid_t object, const char *name, const char *word) {
    array a;
    HK_TRY(encode(hk_h5.variable_text, 0, NULL, NULL, &a));
    uint8_t heap_id[HK_HEAP_ID_BYTES] = {(uint8_t)strlen(word)};
    hk_take_heap_word(draft.disk, word, heap_id + 4);
    a.encoded_type[ITEM_BYTES_AT] = sizeof heap_id; /* in memory it has the size of a pointer */
    a.data = PIECE(heap_id);
    return add_attribute(object_of(object), name, &a);
}

/* ---- Putting the draft into the file ---- */

#define NO_ADDRESS 255, 255, 255, 255, 255, 255, 255, 255
enum { LENGTH_IN_FOUR_BYTES = 0x02, HAS_PHASE_CHANGE = 0x10, NEVER_SHARED = 0x04 };

static const uint8_t DATASET_START[] = {'O', 'H', 'D', 'R', 2, LENGTH_IN_FOUR_BYTES};
static const uint8_t GROUP_START[] = {
    'O', 'H', 'D', 'R', 2, LENGTH_IN_FOUR_BYTES | HAS_PHASE_CHANGE, HK_COMPACT_ATTRIBUTES, 0, 0, 0};

/* These say that all of a group's links and attributes are in its header. */
/* clang-format off */
static const uint8_t GROUP_MESSAGES[] = {
    HK_LINK_INFO,      18, 0, 0,            0, 0, NO_ADDRESS, NO_ADDRESS,
    HK_GROUP_INFO,      6, 0, 0,            0, 1, HK_COMPACT_LINKS, 0, 0, 0,
    HK_ATTRIBUTE_INFO, 18, 0, NEVER_SHARED, 0, 0, NO_ADDRESS, NO_ADDRESS};
/* clang-format on */

/* A reference count of 0, for the first group. libhdf5 removes it when it links that group. */
static const uint8_t NO_LINKS[] = {HK_REFERENCE_COUNT, 5, 0, NEVER_SHARED, 0, 0, 0, 0, 0};

static size_t message_bytes(size_t i) {
    const drafted *object = &draft.objects[i];
    return (object->is_group ? sizeof GROUP_MESSAGES : 0) + object->n + (i ? 0 : sizeof NO_LINKS);
}

/* A header is its start, the length of its messages, the messages and a checksum. */
static size_t header_bytes(size_t i) {
    size_t start = draft.objects[i].is_group ? sizeof GROUP_START : sizeof DATASET_START;
    return start + sizeof(uint32_t) + message_bytes(i) + sizeof(uint32_t);
}

static void encode_header(size_t i, uint8_t *header) {
    const drafted *object = &draft.objects[i];
    uint8_t *end = object->is_group ? mempcpy(header, GROUP_START, sizeof GROUP_START)
                                    : mempcpy(header, DATASET_START, sizeof DATASET_START);
    uint32_t length = (uint32_t)message_bytes(i);
    end = mempcpy(end, &length, sizeof length);
    if (object->is_group)
        end = mempcpy(end, GROUP_MESSAGES, sizeof GROUP_MESSAGES);
    if (object->n)
        end = mempcpy(end, object->messages, object->n);
    if (i == 0)
        end = mempcpy(end, NO_LINKS, sizeof NO_LINKS);
    uint32_t checksum = hk_header_checksum(header, (size_t)(end - header));
    memcpy(end, &checksum, sizeof checksum);
}

hist_status hk_place_draft(hid_t parent, const char *name) {
    uint64_t addresses[MAX_OBJECTS + 1] = {draft.disk->end}, start = addresses[0];
    for (size_t i = 0; i < draft.n_objects; i++)
        addresses[i + 1] = addresses[i] + header_bytes(i);
    for (const gap *g = draft.gaps; g < draft.gaps + draft.n_gaps; g++)
        memcpy(draft.objects[g->object].messages + g->at, &addresses[g->target], ADDRESS_BYTES);
    size_t size = addresses[draft.n_objects] - start;
    HK_FREED uint8_t *bytes = NULL;
    HK_TRY(hk_resize(&bytes, size, 1));
    for (size_t i = 0; i < draft.n_objects; i++)
        encode_header(i, bytes + (addresses[i] - start));
    hk_disk_append(draft.disk, size, bytes);

    HK_ID group = H5Oopen_by_addr(parent, start);
    HK_TRY(hk_write_ok(group, name));
    return hk_write_ok(H5Olink(group, parent, name, hk_h5.link, H5P_DEFAULT), name);
}
