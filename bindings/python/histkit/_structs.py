"""The C structs and constants of a fill."""

from __future__ import annotations

import struct
import sys
from ctypes import Structure, c_int, c_size_t, c_uint, c_void_p, sizeof

HIST_F64, HIST_F32, HIST_F16, HIST_BF16 = range(4)
HIST_I8, HIST_I16, HIST_I32, HIST_I64, HIST_U8, HIST_U16, HIST_U32, HIST_U64 = range(4, 12)
HIST_BOOL, HIST_NOT_BOOL, HIST_STRING, HIST_LONG_DOUBLE = range(12, 16)
HIST_BYTE_SWAPPED = 256
HIST_PER_ENTRY, HIST_PER_EVENT, HIST_PER_CALL, HIST_PER_WEIGHT, HIST_PER_REGION = range(5)
HIST_REPEAT = -sys.maxsize - 1
HIST_CPU, HIST_GPU = 0, -1

# A hist_column: data, length, stride, type, per. Packing is far cheaper than a ctypes Structure.
COLUMN = struct.Struct("PNnII")


class hist_input(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("coords", c_void_p),
        ("n_coords", c_size_t),
        ("weights", c_void_p),
        ("n_weights", c_size_t),
        ("masks", c_void_p),
        ("n_masks", c_size_t),
        ("offsets", c_void_p),
        ("value", c_void_p),
        ("dictionaries", c_void_p),
        ("regions", c_void_p),
        ("n_regions", c_size_t),
        ("factor", c_void_p),
    )


class hist_fill_options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("flags", c_uint),
        ("device", c_int),
        ("stream", c_void_p),
        ("threads", c_size_t),
    )


INPUT_SIZE = sizeof(hist_input)
OPTIONS_SIZE = sizeof(hist_fill_options)
INPUT, OPTIONS = (
    struct.Struct("".join(field[1]._type_ for field in kind._fields_))
    for kind in (hist_input, hist_fill_options)
)
