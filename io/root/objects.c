/* Making, measuring and freeing ROOT's objects. */
#include "io/root/objects.h"

static const size_t SIZES[] = {[HK_TNAMED] = sizeof(hk_tobject),
                               [HK_THISTOGRAM] = sizeof(hk_th1),
                               [HK_TEFFICIENCY] = sizeof(hk_tefficiency),
                               [HK_TPARAMETER] = sizeof(hk_tparameter),
                               [HK_TLIST] = sizeof(hk_tlist),
                               [HK_TSTREAMER] = sizeof(hk_tstreamer),
                               [HK_TCHANGED_LABEL] = sizeof(hk_tchanged_label),
                               [HK_TOPAQUE] = sizeof(hk_topaque)};

void *hk_root_new(const hk_tclass *class) {
    hk_tobject *object = hk_alloc(1, SIZES[class->kind]);
    if (object)
        object->class = class;
    if (object && class->kind == HK_THISTOGRAM)
        ((hk_th1 *)object)->stats_flow = HK_STATS_AS_USUAL;
    return object;
}

hk_th1 *hk_root_new_histogram(const hk_tclass *class) {
    static const char *const NAMES[] = {"xaxis", "yaxis", "zaxis"};
    hk_th1 *h = hk_root_new(class);
    if (!h)
        return NULL;
    h->line = (hk_tstyle){.color = 602, .style = 1, .width = 1};
    h->fill = (hk_tstyle){.style = 1001};
    h->marker = (hk_tstyle){.color = 1, .style = 1, .size = 1};
    h->bar_width = 1000;
    h->maximum = h->minimum = HK_NO_LIMIT;
    h->scale = 1;
    for (size_t a = 0; a < 3; a++) {
        h->axes[a] = (hk_taxis){.object.name = hk_strdup(NAMES[a]), .nbins = 1, .hi = 1};
        h->axes[a].style = (hk_taxis_style){.divisions = 510,
                                            .color = 1,
                                            .label_color = 1,
                                            .label_font = 42,
                                            .title_color = 1,
                                            .title_font = 42,
                                            .label_offset = 0.005F,
                                            .label_size = 0.035F,
                                            .tick_length = 0.03F,
                                            .title_offset = a == 1 ? 0 : 1,
                                            .title_size = 0.035F};
        if (!h->axes[a].object.name) {
            hk_root_free(h);
            return NULL;
        }
    }
    return h;
}

static void free_texts(hk_tobject *object) {
    free(object->name);
    free(object->title);
}

void hk_root_clear_list(hk_tlist *list) {
    for (size_t i = 0; i < list->n; i++) {
        hk_root_free(list->links[i].object);
        free(list->links[i].option);
    }
    free(list->links);
    list->links = NULL;
    list->n = 0;
}

static void free_histogram(hk_th1 *h) {
    for (hk_taxis *axis = h->axes; axis < h->axes + 3; axis++) {
        free_texts(&axis->object);
        free(axis->edges.at);
        free(axis->time_format);
        hk_root_free(axis->labels);
        hk_root_free(axis->changed_labels);
    }
    for (size_t i = 0; i < HK_N_TARRAYS; i++)
        free(h->arrays[i].at);
    free(h->buffer.at);
    free(h->contours.at);
    free(h->option);
    free_texts(&h->functions.object);
    hk_root_clear_list(&h->functions);
}

static void free_efficiency(hk_tefficiency *efficiency) {
    free(efficiency->priors.bytes);
    free_texts(&efficiency->functions.object);
    hk_root_clear_list(&efficiency->functions);
    hk_root_free(efficiency->passed);
    hk_root_free(efficiency->total);
}

static void free_opaque(hk_topaque *opaque) {
    for (size_t i = 0; i < opaque->n_tags; i++)
        free(opaque->tags[i].class_name);
    free(opaque->tags);
    free(opaque->bytes.bytes);
}

void hk_root_free(void *object) {
    if (!object)
        return;
    hk_tkind kind = ((hk_tobject *)object)->class->kind;
    if (kind == HK_THISTOGRAM)
        free_histogram(object);
    else if (kind == HK_TEFFICIENCY)
        free_efficiency(object);
    else if (kind == HK_TLIST)
        hk_root_clear_list(object);
    else if (kind == HK_TSTREAMER)
        hk_root_free(((hk_tstreamer *)object)->elements);
    else if (kind == HK_TOPAQUE)
        free_opaque(object);
    free_texts(object);
    free(object);
}

static size_t list_memory(const hk_tlist *list) {
    size_t bytes = 0;
    for (size_t i = 0; list && i < list->n; i++)
        bytes += sizeof(hk_tlink) + hk_root_memory(list->links[i].object);
    return bytes;
}

static size_t histogram_memory(const hk_th1 *h) {
    size_t numbers = h->buffer.n, bytes = list_memory(&h->functions);
    for (size_t i = 0; i < HK_N_TARRAYS; i++)
        numbers += h->arrays[i].n;
    for (size_t a = 0; a < 3; a++) {
        numbers += h->axes[a].edges.n;
        bytes += list_memory(h->axes[a].labels);
    }
    return bytes + numbers * sizeof(double);
}

size_t hk_root_memory(const hk_tobject *object) {
    if (!object)
        return 0;
    const hk_tefficiency *efficiency = (const hk_tefficiency *)object;
    size_t bytes = SIZES[object->class->kind] * 5 / 4 + 32; /* with a guess at its strings */
    switch (object->class->kind) {
    case HK_THISTOGRAM:
        return bytes + histogram_memory((const hk_th1 *)object);
    case HK_TEFFICIENCY:
        return bytes + 2 * hk_root_memory(&efficiency->total->object);
    case HK_TLIST:
        return bytes + list_memory((const hk_tlist *)object);
    case HK_TOPAQUE:
        return bytes + ((const hk_topaque *)object)->bytes.capacity;
    default:
        return bytes;
    }
}

const char *hk_root_class_name(const hk_tobject *object) {
    return object->class->kind == HK_TOPAQUE ? object->name : object->class->name;
}

hist_status hk_root_link(hk_tlist *list, void *object) {
    if (hk_root_make_room(&list->links, list->n, sizeof *list->links)) {
        hk_root_free(object);
        return HIST_ERROR_MEMORY;
    }
    list->links[list->n++] = (hk_tlink){object, NULL};
    return HIST_OK;
}

void *hk_root_new_member(hk_tlist *list, const hk_tclass *class, const char *name) {
    hk_tobject *object = list ? hk_root_new(class) : NULL;
    if (!object || hk_root_link(list, object))
        return NULL;
    object->name = hk_strdup(name);
    return object->name ? object : NULL;
}

void hk_root_clear_array(hk_tarray *array) {
    free(array->at);
    *array = (hk_tarray){0};
}

hist_status hk_root_set_zeros(hk_tarray *array, size_t n) {
    hk_root_clear_array(array);
    array->at = hk_alloc(n, sizeof *array->at);
    array->n = array->at ? n : 0;
    return array->at ? HIST_OK : HIST_ERROR_MEMORY;
}
