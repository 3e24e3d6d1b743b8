/* A histogram's attributes. They lie in one allocation that never changes, so copies share it. */
#include "src/histogram.h"
#include "src/refcount.h"

enum { LONGEST_NAME = 255 };

typedef struct attr_list {
    size_t n;
    hist_attr attrs[]; /* by rising name; their text follows them */
} attr_list;

static attr_list *list_of(const hist_attr *attrs) {
    return (attr_list *)((char *)attrs - offsetof(attr_list, attrs));
}

size_t hk_count_attrs(const hist_attr *attrs) {
    return attrs ? list_of(attrs)->n : 0;
}

const hist_attr *hk_share_attrs(const hist_attr *attrs) {
    if (attrs)
        hk_retain(list_of(attrs));
    return attrs;
}

void hist_attrs_free(const hist_attr *attrs) {
    if (attrs)
        hk_release(list_of(attrs));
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

static void append(attr_list *b, const hist_attr *attr, char **text) {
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

/* An empty list with room for n attributes. Their strings go from *text on. */
static attr_list *new_list(size_t n, size_t text_size, char **text) {
    attr_list *b = hk_alloc_counted(sizeof *b + n * sizeof *b->attrs + text_size);
    *text = b ? (char *)&b->attrs[n] : NULL;
    return b;
}

static const hist_attr *unless_empty(attr_list *b) {
    if (b->n)
        return b->attrs;
    hk_release(b);
    return NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const hist_attr *)a)->name, ((const hist_attr *)b)->name);
}

static bool is_among(const hist_attr *a, const hist_attr *attrs) {
    const hist_attr *b =
        attrs ? bsearch(a, attrs, hk_count_attrs(attrs), sizeof *a, compare_names) : NULL;
    return b && a->type == b->type && a->integer == b->integer &&
           (a->real == b->real || (isnan(a->real) && isnan(b->real))) &&
           (!a->text || strcmp(a->text, b->text) == 0);
}

hist_status hk_common_attrs(const hist_attr *a, const hist_attr *b, const hist_attr **common) {
    size_t n = 0, bytes = 0;
    for (size_t i = 0; i < hk_count_attrs(a); i++) {
        n += is_among(&a[i], b);
        bytes += text_bytes(&a[i]);
    }
    if (n == hk_count_attrs(a)) {
        *common = hk_share_attrs(a);
        return HIST_OK;
    }
    char *text;
    attr_list *kept = new_list(n, bytes, &text);
    if (!kept)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < hk_count_attrs(a); i++)
        if (is_among(&a[i], b))
            append(kept, &a[i], &text);
    *common = unless_empty(kept);
    return HIST_OK;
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
    char *text;
    attr_list *b = new_list(n + 1, bytes, &text);
    if (!b)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i <= n; i++) {
        if (i == at && added)
            append(b, added, &text);
        if (i < n && !(i == at && there))
            append(b, &h->attrs[i], &text);
    }
    hist_attrs_free(h->attrs);
    h->attrs = unless_empty(b);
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
