/* Histograms that ROOT or uproot hold in memory. */
#include <math.h>

#include "histkit/root.h"
#include "io/root/file.h"
#include "src/axis/axis.h"

static hist_status check_class(const char *name) {
    const hk_tclass *class = hk_root_find_class(name);
    if (class && class->kind == HK_THISTOGRAM)
        return HIST_OK;
    const char *why =
        class == HK_TCLASS(TEfficiency)
            ? "it holds two histograms. Convert each, or load NAME/passed and NAME/total"
            : hk_root_refusal(name);
    return hk_fail(HIST_ERROR_VALUE, "cannot convert a %s: %s", name,
                   why ? why : "it is not a histogram");
}

hist_t *hist_from_root_buffer(const void *bytes, size_t size) {
    hk_tobject *object;
    if (hk_given(bytes) || hk_root_decode(&(hk_tpayload){.plain = {bytes, size}}, &object))
        return NULL;
    hist_t *h = check_class(hk_root_class_name(object))
                    ? NULL
                    : hk_th1_to_hist((hk_th1 *)object, object->name, (hk_span){0});
    hk_root_free(object);
    return h;
}

static void set_number(void *field, hk_ttype type, double x) {
    int64_t integer = fabs(x) < 0x1p63 ? (int64_t)x : 0;
    if (type == HK_T_DOUBLE)
        *(double *)field = x;
    else if (type == HK_T_FLOAT)
        *(float *)field = (float)x;
    else
        memcpy(field, &integer, hk_root_type_size(type));
}

static hist_status set_array(hk_tarray *array, const hist_root_member *given) {
    HK_TRY(hk_root_set_zeros(array, given->n));
    if (given->n)
        memcpy(array->at, given->numbers, given->n * sizeof *array->at);
    return HIST_OK;
}

static hist_status set_field(const hk_tmember *member, char *object,
                             const hist_root_member *given) {
    void *field = object + member->offset;
    if (hk_root_type_size(member->type) && given->n)
        set_number(field, member->type, *given->numbers);
    if (member->type == HK_T_STRING)
        return hk_set_text(field, hk_text(given->text));
    if (member->type == HK_T_ARRAY || member->type == HK_T_COUNTED)
        return set_array(field, given);
    if (member->class != HK_TCLASS(THashList) || !given->n)
        return HIST_OK;
    uint32_t bin;
    set_number(&bin, HK_T_UINT, *given->numbers);
    return hk_taxis_add_label((hk_taxis *)object, bin, hk_text(given->text));
}

/* `name` is the rest of given->name: "fNbins" once "fXaxis." has led to the axis. */
static hist_status set_member(const hk_tclass *class, char *object, const char *name,
                              const hist_root_member *given) {
    if (class->encoding == HK_AS_TARRAY)
        return strcmp(name, "fArray") == 0 ? set_array((hk_tarray *)object, given) : HIST_OK;
    for (const hk_tmember *member = class->members; member->name; member++) {
        size_t n = strlen(member->name);
        bool matches = strncmp(name, member->name, n) == 0;
        if (member->type == HK_T_BASE)
            HK_TRY(set_member(member->class, object + member->offset, name, given));
        else if (matches && name[n] == '.' && member->type == HK_T_OBJECT)
            return set_member(member->class, object + member->offset, name + n + 1, given);
        else if (matches && !name[n])
            return set_field(member, object, given);
    }
    return HIST_OK;
}

static hist_status set_members(hk_th1 *h, const hist_root_member *members, size_t n) {
    for (const hist_root_member *member = members; member < members + n; member++) {
        HK_TRY(hk_given(member->name));
        HK_TRY(member->n ? hk_given(member->numbers) : HIST_OK);
        HK_TRY(set_member(h->object.class, (char *)h, member->name, member));
    }
    h->buffer_size = (int32_t)h->buffer.n;
    HK_TRY(hk_th1_count_cells(h));
    for (size_t i = 0; i <= hk_th1_weights(h); i++)
        if (!h->arrays[i].at)
            HK_TRY(hk_root_set_zeros(&h->arrays[i], (size_t)h->n_cells));
    return HIST_OK;
}

hist_t *hist_from_root_members(const char *class_name, const hist_root_member *members, size_t n) {
    if (hk_given(class_name) || check_class(class_name) || hk_given(members))
        return NULL;
    hk_th1 *theirs = hk_root_new_histogram(hk_root_find_class(class_name));
    hist_t *h = theirs && !set_members(theirs, members, n)
                    ? hk_th1_to_hist(theirs, theirs->object.name, (hk_span){0})
                    : NULL;
    hk_root_free(theirs);
    return h;
}
