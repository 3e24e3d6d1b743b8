"""The part of the C API that Python uses, under the names of include/histkit.

tests/include/test_interface.py compares all that is here with the headers.
"""

from __future__ import annotations

import ctypes
import struct
import sys
from ctypes import CFUNCTYPE, POINTER, c_bool, c_int, c_int64, c_ssize_t, c_uint32, c_uint64

from ._lib import action, declare, maker

Ptr, Text, Size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
Real, Flags = ctypes.c_double, ctypes.c_uint

# ---- Constants ----

HIST_CLAMP = 1 << 0
HIST_GROW = 1 << 1
HIST_FLOW = 1 << 2
HIST_WIDTH = 1 << 3
HIST_BACKWARD = 1 << 4
HIST_ASYNC = 1 << 6
HIST_OVERWRITE = 1 << 7
HIST_UHI = 1 << 8
HIST_SKIP_BAD = 1 << 9
HIST_ALLOW_REPEATS = 1 << 10
HIST_ISOLATE = 1 << 11
HIST_PROFILE = 1 << 12
HIST_EXACT = 1 << 13
HIST_NO_UNDERFLOW = 1 << 14
HIST_NO_OVERFLOW = 1 << 15
HIST_NO_FLOW = HIST_NO_UNDERFLOW | HIST_NO_OVERFLOW
HIST_INTEGER = 1 << 16
HIST_BOOLEAN = 1 << 17
HIST_WILSON = 1 << 18
HIST_LOWER_EDGES = 1 << 19
HIST_FHIST = 1 << 20
HIST_ROOT = 1 << 21
HIST_ONLY_HISTOGRAMS = 1 << 22
HIST_ORDERED = 1 << 25

HIST_F64, HIST_F32, HIST_F16, HIST_BF16 = range(4)
HIST_I8, HIST_I16, HIST_I32, HIST_I64, HIST_U8, HIST_U16, HIST_U32, HIST_U64 = range(4, 12)
HIST_BOOL, HIST_NOT_BOOL, HIST_STRING, HIST_LONG_DOUBLE = range(12, 16)
HIST_BYTE_SWAPPED = 256
HIST_PER_ENTRY, HIST_PER_EVENT, HIST_PER_CALL, HIST_PER_WEIGHT, HIST_PER_REGION = range(5)
HIST_REPEAT = -sys.maxsize - 1
HIST_CPU, HIST_GPU = 0, -1

HIST_AXIS_EDGES, HIST_AXIS_STRINGS = range(2)
HIST_ENVELOPE, HIST_RMS, HIST_HESSIAN = range(3)
HIST_FILE_READ, HIST_FILE_ADD = range(2)
HIST_ITEM_NUMBER, HIST_ITEM_DIRECTORY, HIST_ITEM_UNSUPPORTED = range(1, 4)
HIST_MERGED, HIST_SKIPPED, HIST_LEFT_OUT = range(3)

HIST_MAX_BINS = 1 << 28
HIST_UNKNOWN = 2**64 - 1
HIST_SUM = -1  # ctypes wraps it to SIZE_MAX
HIST_MERGE_MEMORY = 1_500_000_000
HIST_DRAW_SIZE, HIST_PLAIN_SIZE = 65536, 1024

# ---- Structs ----


class hist_input(ctypes.Structure):
    _fields_ = (
        ("size", Size),
        ("coords", Ptr),
        ("n_coords", Size),
        ("weights", Ptr),
        ("n_weights", Size),
        ("masks", Ptr),
        ("n_masks", Size),
        ("offsets", Ptr),
        ("value", Ptr),
        ("dictionaries", Ptr),
        ("regions", Ptr),
        ("n_regions", Size),
        ("factor", Ptr),
    )


class hist_fill_options(ctypes.Structure):
    _fields_ = (
        ("size", Size),
        ("flags", Flags),
        ("device", c_int),
        ("stream", Ptr),
        ("threads", Size),
    )


# A fill packs its structs as bytes, which is far cheaper than making a Structure.
COLUMN = struct.Struct("PNnII")  # hist_column: data, length, stride, type, per
INPUT, OPTIONS = (
    struct.Struct("".join(field[1]._type_ for field in kind._fields_))
    for kind in (hist_input, hist_fill_options)
)


class hist_attr(ctypes.Structure):
    _fields_ = (
        ("name", Text),
        ("type", c_uint32),
        ("text", Text),
        ("integer", c_int64),
        ("real", Real),
    )


class hist_range(ctypes.Structure):
    _fields_ = (("start", c_ssize_t), ("stop", c_ssize_t))


class hist_place(ctypes.Structure):
    _fields_ = (
        ("range", hist_range),
        ("single", c_bool),
        ("string", Text),
        ("integer", POINTER(c_int64)),
    )


class hist_systematic(ctypes.Structure):
    _fields_ = (("method", c_uint32), ("bins", POINTER(Size)), ("n", Size))


class hist_variations(ctypes.Structure):
    _fields_ = (
        ("size", Size),
        ("axis", Size),
        ("nominal", Size),
        ("over", POINTER(Size)),
        ("sources", POINTER(hist_systematic)),
        ("n_sources", Size),
        ("no_statistical", c_bool),
    )


class hist_number(ctypes.Structure):
    _fields_ = (("type", c_uint32), ("integer", c_int64), ("real", Real))


class hist_root_member(ctypes.Structure):
    _fields_ = (("name", Text), ("text", Text), ("numbers", Ptr), ("n", Size))


Report = CFUNCTYPE(c_bool, Ptr, c_int, Size, Text)
Cancelled = CFUNCTYPE(c_bool, Ptr)


class hist_merge_options(ctypes.Structure):
    _fields_ = (
        ("size", Size),
        ("flags", Flags),
        ("jobs", Size),
        ("tolerance", Real),
        ("report", Report),
        ("context", Ptr),
        ("cancelled", Cancelled),
        ("progress", CFUNCTYPE(None, Ptr, Size, Size)),
        ("wanted", CFUNCTYPE(c_bool, Ptr, Text)),
        ("memory", Size),
        ("compression", c_int),
    )


# ---- axis.h ----

hist_axis_regular = maker("hist_axis_regular", Size, Real, Real)
hist_axis_log = maker("hist_axis_log", Size, Real, Real)
hist_axis_variable = maker("hist_axis_variable", Ptr, Size)
hist_axis_integer_range = maker("hist_axis_integer_range", c_int64, c_int64)
hist_axis_strings = maker("hist_axis_strings", Ptr, Size, Flags)
hist_axis_integers = maker("hist_axis_integers", Ptr, Size, Flags)
hist_axis_boolean = maker("hist_axis_boolean")
hist_axis_free = declare("hist_axis_free", None, Ptr)
hist_axis_set_flow = action("hist_axis_set_flow", Ptr, c_bool, c_bool)
hist_axis_set_name = action("hist_axis_set_name", Ptr, Text)
hist_axis_set_label = action("hist_axis_set_label", Ptr, Text)
hist_axis_name = declare("hist_axis_name", Text, Ptr)
hist_axis_label = declare("hist_axis_label", Text, Ptr)
hist_axis_kind_of = declare("hist_axis_kind_of", c_int, Ptr)
hist_axis_nbins = declare("hist_axis_nbins", Size, Ptr)
hist_axis_flags = declare("hist_axis_flags", Flags, Ptr)
hist_axis_set_bin_labels = action("hist_axis_set_bin_labels", Ptr, Ptr, Size)
hist_axis_bin_labels = declare("hist_axis_bin_labels", POINTER(Text), Ptr)
hist_axis_get_edges = action("hist_axis_get_edges", Ptr, Ptr, Size)
hist_axis_get_strings = action("hist_axis_get_strings", Ptr, Ptr, Size)
hist_axis_get_integers = action("hist_axis_get_integers", Ptr, Ptr, Size)
hist_axis_find = action("hist_axis_find", Ptr, Real, POINTER(c_ssize_t))

# ---- histogram.h ----

hist_new_nd = maker("hist_new_nd", Ptr, Size, Flags)
hist_copy = maker("hist_copy", Ptr)
hist_copy_as = maker("hist_copy_as", Ptr, Flags)
hist_free = declare("hist_free", None, Ptr)
hist_reset = action("hist_reset", Ptr)
hist_ndim = declare("hist_ndim", Size, Ptr)
hist_nbins = declare("hist_nbins", Size, Ptr, Size)
hist_flags = declare("hist_flags", Flags, Ptr)
hist_size = declare("hist_size", Size, Ptr, Flags)
hist_revision = declare("hist_revision", c_uint64, Ptr)
hist_copy_axis = maker("hist_copy_axis", Ptr, Size)
hist_find_string = declare("hist_find_string", c_int, Ptr, Size, Text, POINTER(Size))
hist_find_integer = declare("hist_find_integer", c_int, Ptr, Size, c_int64, POINTER(Size))
hist_rename_axis = action("hist_rename_axis", Ptr, Size, Text, Text)
hist_copy_title = declare("hist_copy_title", Size, Ptr, Text, Size)
hist_set_title = action("hist_set_title", Ptr, Text)
hist_set_attr = action("hist_set_attr", Ptr, POINTER(hist_attr))
hist_remove_attr = action("hist_remove_attr", Ptr, Text)
hist_copy_attrs = declare("hist_copy_attrs", POINTER(hist_attr), Ptr, POINTER(Size))
hist_attrs_free = declare("hist_attrs_free", None, POINTER(hist_attr))
hist_get_bins = action("hist_get_bins", Ptr, Ptr, Ptr, Size, Flags)
hist_set_bins = action("hist_set_bins", Ptr, Ptr, Ptr, Size, Flags)
hist_get_moments = action("hist_get_moments", Ptr, Ptr, Ptr, Ptr, Ptr, Size, Flags)
hist_get_entries = action("hist_get_entries", Ptr, POINTER(c_uint64), POINTER(c_uint64))
hist_set_entries = action("hist_set_entries", Ptr, c_uint64, c_uint64)
hist_list_blocks = action("hist_list_blocks", Ptr, Ptr, Size, POINTER(Size))

# ---- operations.h ----

hist_merge = action("hist_merge", Ptr, Ptr)
hist_subtract = action("hist_subtract", Ptr, Ptr)
hist_divide = action("hist_divide", Ptr, Ptr)
hist_multiply = action("hist_multiply", Ptr, Ptr)
hist_shift = action("hist_shift", Ptr, Real)
hist_scale = action("hist_scale", Ptr, Real)
hist_divide_by = action("hist_divide_by", Ptr, Real)
hist_scale_bins = action("hist_scale_bins", Ptr, Ptr, Ptr)
hist_divide_bins = action("hist_divide_bins", Ptr, Ptr, Ptr)
hist_equal = action("hist_equal", Ptr, Ptr, POINTER(c_bool))
hist_sum = action("hist_sum", Ptr, Ptr, POINTER(Real), POINTER(Real))
hist_assign = action("hist_assign", Ptr, Ptr, Ptr, Ptr, Size)
hist_assign_part = action("hist_assign_part", Ptr, Ptr, Ptr)
hist_lookup_columns = action("hist_lookup_columns", Ptr, Text, Size, Ptr, Ptr, Flags)
hist_slice = maker("hist_slice", Ptr, Ptr, Ptr)
hist_select = maker("hist_select", Ptr, Size, Ptr, Size)
hist_group = maker("hist_group", Ptr, Size, Ptr, Ptr, Size)
hist_sort = maker("hist_sort", Ptr, Size)
hist_split = action("hist_split", Ptr, Size, Ptr, Size)
hist_fold_flow = maker("hist_fold_flow", Ptr, Size)
hist_rebin = maker("hist_rebin", Ptr, Size, Size)
hist_rebin_edges = maker("hist_rebin_edges", Ptr, Size, Ptr, Size)
hist_restrict = maker("hist_restrict", Ptr, Size, Real, Real)
hist_project = maker("hist_project", Ptr, Ptr, Size, Flags)
hist_transpose = maker("hist_transpose", Ptr, Ptr)
hist_normalize_along = maker("hist_normalize_along", Ptr, Ptr, Size, Flags)
hist_broadcast = maker("hist_broadcast", Ptr, Ptr)
hist_cumulative = maker("hist_cumulative", Ptr, Size, Flags)
hist_profile = maker("hist_profile", Ptr, Ptr, Size)
hist_weights = maker("hist_weights", Ptr)
hist_means = maker("hist_means", Ptr)

# ---- statistics.h ----

hist_integral = action("hist_integral", Ptr, Flags, POINTER(Real))
hist_mean = action("hist_mean", Ptr, Size, POINTER(Real))
hist_std = action("hist_std", Ptr, Size, POINTER(Real))
hist_quantile = action("hist_quantile", Ptr, Size, Real, POINTER(Real))
hist_effective_entries = action("hist_effective_entries", Ptr, POINTER(Real))
hist_effective_counts = action("hist_effective_counts", Ptr, Ptr, Size, Flags)
hist_significance = action("hist_significance", Ptr, Ptr, POINTER(Real), POINTER(Real))
hist_poisson_interval = action("hist_poisson_interval", Ptr, Real, Ptr, Ptr, Size, Flags)
hist_efficiency = action("hist_efficiency", Ptr, Ptr, Real, Ptr, Ptr, Ptr, Size, Flags)
hist_chi2_test = action("hist_chi2_test", Ptr, Ptr, POINTER(Real), POINTER(Size), POINTER(Real))
hist_band = action("hist_band", Ptr, POINTER(hist_variations), Ptr, Ptr, Size, Flags)
hist_sample = action("hist_sample", Ptr, c_uint64, Flags, Ptr, Size)
hist_bayesian_blocks = maker("hist_bayesian_blocks", Ptr, Size, Real)

# ---- fill.h ----

hist_fill_columns = declare("hist_fill_columns", c_int, Ptr, Ptr, Ptr)
hist_fill_many = action("hist_fill_many", Ptr, Ptr, Size, Ptr)
hist_axis_auto = maker("hist_axis_auto", Text, Text, Size, Ptr)

# ---- binned.h ----

hist_prebin = maker("hist_prebin", Ptr, Ptr, Ptr)
hist_binned_free = declare("hist_binned_free", None, Ptr)
hist_binned_device = declare("hist_binned_device", c_int, Ptr)
hist_binned_count = declare("hist_binned_count", Size, Ptr)
hist_binned_get_order = action("hist_binned_get_order", Ptr, Ptr, Size)
hist_binned_sum = declare("hist_binned_sum", c_int, Ptr, Text, Ptr, Ptr, Size, Flags, Ptr)
hist_binned_wait = action("hist_binned_wait", Ptr)

# ---- gpu.h ----

hist_gpu_count = declare("hist_gpu_count", c_int, POINTER(c_int))
hist_gpu_name = action("hist_gpu_name", c_int, Text, Size)
hist_gpu_busy = declare("hist_gpu_busy", c_bool, Ptr)
hist_gpu_wait = action("hist_gpu_wait", Ptr)
hist_gpu_wait_on = action("hist_gpu_wait_on", c_int, Ptr)
hist_gpu_device = declare("hist_gpu_device", c_int, Ptr)
hist_gpu_get_bins = declare("hist_gpu_get_bins", c_int, Ptr, Ptr, Ptr, Size, Flags, Ptr)
hist_gpu_bincounts = action("hist_gpu_bincounts", Ptr, Ptr, Ptr, Size, Ptr)
hist_gpu_lookup = action("hist_gpu_lookup", Ptr, Text, Text, Size, Ptr, Flags, Ptr)
hist_gpu_alloc = declare("hist_gpu_alloc", Ptr, Size, POINTER(c_int))
hist_gpu_free = declare("hist_gpu_free", None, Ptr)

# ---- file.h ----

hist_pack = action("hist_pack", Ptr, Ptr, Size, POINTER(Size))
hist_unpack = maker("hist_unpack", Ptr, Size)
hist_pack_piece = action("hist_pack_piece", Ptr, Size, Size, Ptr, Size, POINTER(Size))
hist_unpack_piece = action("hist_unpack_piece", Ptr, Ptr, Size)
hist_file_open = maker("hist_file_open", Text, Flags)
hist_file_try_open = action("hist_file_try_open", Text, Flags, POINTER(Ptr))
hist_file_find = action("hist_file_find", Ptr, Text, POINTER(c_int))
hist_file_select = action(
    "hist_file_select", Ptr, POINTER(Text), Size, POINTER(POINTER(Text)), POINTER(Size)
)
hist_file_read = maker("hist_file_read", Ptr, Text)
hist_file_read_number = action("hist_file_read_number", Ptr, Text, POINTER(hist_number))
hist_file_write = action("hist_file_write", Ptr, Ptr, Text, Flags)
hist_file_write_number = action("hist_file_write_number", Ptr, POINTER(hist_number), Text, Flags)
hist_file_commit = action("hist_file_commit", Ptr)
hist_file_free = declare("hist_file_free", None, Ptr)
hist_merge_files = action(
    "hist_merge_files", Text, POINTER(Text), Size, POINTER(hist_merge_options)
)

# ---- root.h ----

hist_from_root_buffer = maker("hist_from_root_buffer", Ptr, Size)
hist_from_root_members = maker("hist_from_root_members", Text, POINTER(hist_root_member), Size)

# ---- uhi.h ----

hist_uhi_set_storage = action("hist_uhi_set_storage", Ptr, Text, Ptr, Ptr, Ptr, Size)
hist_uhi_get_storage = action("hist_uhi_get_storage", Ptr, Ptr, Ptr, Size)
hist_uhi_count_filled = action("hist_uhi_count_filled", Ptr, POINTER(Size))
hist_uhi_fingerprint = action("hist_uhi_fingerprint", Ptr, POINTER(c_uint64))

# ---- draw.h ----

hist_draw = action("hist_draw", Ptr, Size, Ptr, Size)
hist_plain_text = action("hist_plain_text", Text, Ptr, Size)
