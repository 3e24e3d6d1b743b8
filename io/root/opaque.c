/* Objects of classes that we do not describe, such as the fit in a histogram, are kept as bytes.
 * Those bytes hold offsets into their record, which go wrong if the object moves. Class tags have a
 * distinctive pattern, so we find them here and the encoder corrects them. A pointer to an earlier
 * object looks like any small number, so an object that may hold one must stay at its offset. */
#include <ctype.h>

#include "io/root/objects.h"

enum { LONGEST_CLASS_NAME = 1024 };

static uint32_t word_at(hk_span plain, size_t at) {
    return at < plain.n && plain.n - at >= 4 ? (uint32_t)hk_load_be(plain.bytes + at, 4) : 0;
}

const char *hk_root_class_at(const hk_tpayload *payload, size_t at) {
    hk_span plain = payload->plain;
    uint32_t tag = word_at(plain, at);
    if (tag != HK_NEW_CLASS) {
        size_t first = (tag ^ HK_CLASS_BIT) - payload->key_length - HK_OFFSET_BIAS;
        if (!(tag & HK_CLASS_BIT) || first >= at || word_at(plain, first) != HK_NEW_CLASS)
            return NULL;
        at = first;
    }
    const uint8_t *name = plain.bytes + at + 4;
    size_t n = 0, left = plain.n - at - 4;
    while (n < left && n < LONGEST_CLASS_NAME && name[n] >= ' ' && name[n] <= '~')
        n++;
    return n && n < left && !name[n] && isalpha(*name) ? (const char *)name : NULL;
}

/* The class of the object whose pointer starts here and ends by `end`, or NULL. */
static const char *pointer_at(const hk_tpayload *payload, size_t at, size_t end) {
    uint32_t count = word_at(payload->plain, at) ^ HK_COUNT_BIT;
    if (count >= HK_COUNT_BIT || count < 4 || at + 4 + count > end)
        return NULL;
    return hk_root_class_at(payload, at + 4);
}

static hist_status add_tag(hk_topaque *opaque, hk_ttag tag, const char *class_name) {
    HK_TRY(hk_root_make_room(&opaque->tags, opaque->n_tags, sizeof *opaque->tags));
    tag.class_name = hk_strdup(class_name);
    opaque->tags[opaque->n_tags++] = tag;
    /* The encoder fills this in again. Without it, equal objects have equal bytes. */
    if (!tag.is_first)
        memset(opaque->bytes.bytes + tag.at, 0, 4);
    return tag.class_name ? HIST_OK : HIST_ERROR_MEMORY;
}

/* What ROOT itself attaches to histograms points to nothing outside itself. */
static bool is_self_contained(const char *class_name) {
    static const char *const NAMES[] = {"TF1", "TF2", "TF3", "TPaveStats", "TPaletteAxis"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strcmp(class_name, NAMES[i]) == 0)
            return true;
    return false;
}

hist_status hk_root_read_opaque(const hk_tpayload *payload, size_t at, size_t n,
                                hk_topaque *opaque) {
    const char *class_name = opaque->object.name;
    uint8_t *copy = hk_extend(&opaque->bytes, n);
    if (!copy)
        return HIST_ERROR_MEMORY;
    memcpy(copy, payload->plain.bytes + at, n);
    /* The elements of streamer records hold no pointers. */
    if (strncmp(class_name, "TStreamer", strlen("TStreamer")) == 0)
        return HIST_OK;
    /* A TPaveStats ends with a pointer to its histogram, which may be null. It can stay only if it
     * is 1, the record's own object. */
    if (strcmp(class_name, "TPaveStats") == 0 && n >= 4 && word_at(payload->plain, at + n - 4) != 1)
        memset(opaque->bytes.bytes + n - 4, 0, 4);
    /* A payload with no key is one that we encoded, so what it holds has been moved before. */
    bool may_point = payload->key_length && !is_self_contained(class_name);
    for (size_t i = 0; i + 4 <= n; i++) {
        const char *inner = pointer_at(payload, at + i, at + n);
        bool is_first = inner && word_at(payload->plain, at + i + 4) == HK_NEW_CLASS;
        if (inner)
            HK_TRY(add_tag(opaque, (hk_ttag){.at = i + 4, .is_first = is_first}, inner));
        size_t target = word_at(payload->plain, at + i) - payload->key_length - HK_OFFSET_BIAS;
        if (may_point && target < at + i && pointer_at(payload, target, payload->plain.n))
            opaque->fixed_at = payload->key_length + at;
    }
    return HIST_OK;
}
