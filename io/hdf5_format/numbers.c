/* A number is a scalar dataset with an attribute that marks it. An unmarked one could be a
 * luminosity or a version, which no merge should add up. */
#include "io/hdf5_format/tree.h"

static const char MARK[] = "histkit_number";

hist_status hk_is_number(hid_t object, bool *is_number) {
    *is_number = false;
    if (H5Iget_type(object) != H5I_DATASET)
        return HIST_OK;
    return hk_has_attribute((hk_object){.id = object}, MARK, is_number);
}

hist_status hk_load_number(hid_t dataset, hist_number *number) {
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset((hk_object){.id = dataset}, ".", &array));
    array.name = "the number";
    HK_TRY(hk_check_shape(&array, 0, NULL));
    HK_TRY(hk_check_numbers(&array));
    *number = (hist_number){.type = array.kind == H5T_FLOAT ? HIST_F64 : HIST_I64};
    if (array.n != 1 || (number->type == HIST_I64 && array.item_bytes >= sizeof(int64_t) &&
                         H5Tget_sign(array.type) == H5T_SGN_NONE))
        return hk_fail(HIST_ERROR_FORMAT, "a number must be one int64 or one double");
    return number->type == HIST_F64 ? hk_read_doubles(&array, &number->real)
                                    : hk_read_array(&array, H5T_NATIVE_INT64, &number->integer);
}

hist_status hk_store_number(hid_t group, const char *name, const hist_number *number) {
    bool real = number->type == HIST_F64;
    HK_TRY(hk_write_dataset(group, name, real ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64, 0, NULL,
                            real ? (const void *)&number->real : &number->integer));
    HK_ID dataset = H5Dopen2(group, name, hk_h5.access);
    HK_TRY(hk_write_ok(dataset, name));
    return hk_write_count(dataset, MARK, 1);
}
