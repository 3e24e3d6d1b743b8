/* A histogram's attributes: one block that never changes, so that copies can share it. */
#include <stdatomic.h>

#include "src/histogram.h"

enum { LONGEST_NAME = 255 };

typedef struct block {
    atomic_size_t users;
    size_t n;
    hist_attr attrs[]; /* by rising name; their text follows them */
} block;

static block *block_of(const hist_attr *attrs) {
    return (block *)((char *)attrs - offsetof(block, attrs));
}

size_t hk_count_attrs(const hist_attr *attrs) {
    return attrs ? block_of(attrs)->n : 0;
}

const hist_attr *hk_share_attrs(const hist_attr *attrs) {
    if (attrs)
        block_of(attrs)->users++;
    return attrs;
}

void hist_attrs_free(const hist_attr *attrs) {
    if (attrs && --block_of(attrs)->users == 0)
        free(block_of(attrs));
}

const hist_attr *hist_copy_attrs(const hist_t *h, size_t *n) {
    const hist_attr *attrs = NULL;
    if (h) {
        hk_lock(h);
        attrs = hk_share_attrs(h->attrs);
        hk_unlock(h);
    }
    if (n)
        *n = hk_count_attrs(attrs);
    return attrs;
}

static size_t text_bytes(const hist_attr *attr) {
    return strlen(attr->name) + 1 + (attr->type == HIST_STRING ? strlen(attr->text) + 1 : 0);
}

static void append(block *b, const hist_attr *attr, char **text) {
    hist_attr *copy = &b->attrs[b->n++];
    *copy = (hist_attr){.name = *text, .type = attr->type};
    *text = stpcpy(*text, attr->name) + 1;
    if (attr->type == HIST_STRING) {
        copy->text = *text;
        *text = stpcpy(*text, attr->text) + 1;
    }
    copy->integer =
        attr->type == HIST_I64 ? attr->integer : attr->type == HIST_BOOL && attr->integer;
    copy->real = attr->type == HIST_F64 ? attr->real : 0;
}

/* Drops the attribute of that name, and puts `added`, which may be NULL, in its place. */
static hist_status replace(hist_t *h, const char *name, const hist_attr *added) {
    size_t n = hk_count_attrs(h->attrs), bytes = added ? text_bytes(added) : 0, at = 0;
    for (size_t i = 0; i < n; i++) {
        bytes += text_bytes(&h->attrs[i]);
        at += strcmp(h->attrs[i].name, name) < 0;
    }
    bool there = at < n && strcmp(h->attrs[at].name, name) == 0;
    if (!there && !added)
        return hk_fail(HIST_ERROR_NO_NAME, "there is no attribute \"%.255s\"", name);
    if (!there && n == HIST_MAX_ATTRS)
        return hk_fail(HIST_ERROR_VALUE, "the attributes are at the limit of %d", HIST_MAX_ATTRS);
    block *b = hk_alloc(1, sizeof *b + (n + 1) * sizeof *b->attrs + bytes);
    if (!b)
        return HIST_ERROR_MEMORY;
    atomic_init(&b->users, 1);
    char *text = (char *)&b->attrs[n + 1];
    for (size_t i = 0; i <= n; i++) {
        if (i == at && added)
            append(b, added, &text);
        if (i < n && !(i == at && there))
            append(b, &h->attrs[i], &text);
    }
    hist_attrs_free(h->attrs);
    h->attrs = b->n ? b->attrs : NULL;
    if (!b->n)
        free(b);
    h->revision++;
    return HIST_OK;
}

hist_status hk_set_attr(hist_t *h, const hist_attr *attr) {
    HK_TRY(hk_given(attr));
    HK_TRY(hk_given(attr->name));
    if (!*attr->name || strlen(attr->name) > LONGEST_NAME)
        return hk_fail(HIST_ERROR_VALUE, "an attribute's name has 1 to %d bytes, not %zu",
                       LONGEST_NAME, strlen(attr->name));
    if (attr->type == HIST_STRING)
        HK_TRY(hk_given(attr->text));
    else if (attr->type != HIST_I64 && attr->type != HIST_F64 && attr->type != HIST_BOOL)
        return hk_fail(HIST_ERROR_TYPE, "an attribute cannot have the type %u", attr->type);
    return replace(h, attr->name, attr);
}

hist_status hist_set_attr(hist_t *h, const hist_attr *attr) {
    HK_TRY(hk_given(h));
    hk_lock(h);
    hist_status status = hk_set_attr(h, attr);
    hk_unlock(h);
    return status;
}

hist_status hist_remove_attr(hist_t *h, const char *name) {
    HK_TRY(hk_given(h));
    HK_TRY(hk_given(name));
    hk_lock(h);
    hist_status status = replace(h, name, NULL);
    hk_unlock(h);
    return status;
}
