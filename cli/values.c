/* Reading histograms and numbers from files. */
#include <inttypes.h>
#include <math.h>

#include "cli/cli.h"

hist_file_t *open_to_read(const char *path) {
    name_in_crashes(path);
    hist_file_t *file = hist_file_open(path, HIST_FILE_READ);
    if (!file)
        failure();
    return file;
}

bool read_value(hist_file_t *file, const char *name, value *v) {
    *v = (value){0};
    hist_item_kind kind;
    bool found = !hist_file_find(file, name, &kind);
    if (found && kind == HIST_ITEM_NUMBER && !hist_file_read_number(file, name, &v->number))
        return true;
    if (found && kind != HIST_ITEM_NUMBER)
        v->h = hist_file_read(file, name);
    if (!v->h)
        failure();
    return v->h;
}

digits digits_of(hist_number number) {
    digits d = {"nan"};
    if (number.type == HIST_I64)
        snprintf(d.text, sizeof d.text, "%" PRId64, number.integer);
    for (int n = 15; number.type == HIST_F64 && !isnan(number.real) && n <= 17; n++) {
        snprintf(d.text, sizeof d.text, "%.*g", n, number.real);
        if (strtod(d.text, NULL) == number.real)
            break;
    }
    return d;
}
