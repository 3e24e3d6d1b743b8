"""Object headers that are well formed, checksum included, but hold less than their shapes need."""

import struct
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    write_by_hand,
)

import histkit as hk

LAYOUT, ATTRIBUTE = 0x08, 0x0C


def lookup3(data):
    def rotated(x, by):
        return (x << by | x >> 32 - by) % 2**32

    s = [(0xDEADBEEF + len(data)) % 2**32] * 3
    for at in range(0, len(data), 12):
        words = struct.unpack("<3I", data[at : at + 12].ljust(12, b"\0"))
        s = [(x + word) % 2**32 for x, word in zip(s, words, strict=True)]
        for i, by in enumerate([4, 6, 8, 16, 19, 4] if at + 12 < len(data) else []):
            s[i % 3] = (s[i % 3] - s[(i + 2) % 3]) % 2**32 ^ rotated(s[(i + 2) % 3], by)
            s[(i + 2) % 3] = (s[(i + 2) % 3] + s[(i + 1) % 3]) % 2**32
    for i, by in enumerate([14, 11, 25, 16, 4, 14, 24]):
        before = s[(i + 1) % 3]
        s[(i + 2) % 3] = ((s[(i + 2) % 3] ^ before) - rotated(before, by)) % 2**32
    return struct.pack("<I", s[2])


def edit_header(name, edit):
    """Replaces each message of one of our headers by edit(type, body), which may be shorter."""
    with h5py.File("f.h5") as file:
        start = h5py.h5o.get_info(file[name].id).addr
        first = start + (14 if isinstance(file[name], h5py.Group) else 10)
    whole = Path("f.h5").read_bytes()
    at, end = first, first + struct.unpack_from("<I", whole, first - 4)[0]
    header = whole[start:first]
    while at < end:
        kind, size, flags = struct.unpack_from("<BHB", whole, at)
        body = edit(kind, whole[at + 4 : at + 4 + size])
        header += struct.pack("<BHB", kind, len(body), flags) + body
        if spare := size - len(body):
            header += struct.pack("<BHB", 0, spare - 4, 0) + bytes(spare - 4)
        at += 4 + size
    Path("f.h5").write_bytes(whole[:start] + header + lookup3(header) + whole[end + 4 :])


def assert_refused():
    """Later releases of libhdf5 refuse some of these first, in their own words."""
    with pytest.raises(OSError, match=r"f\.h5: .*(less data than its shape|buffer)") as error:
        hk.load("f.h5")
    assert "checksum" not in str(error.value)
    assert "f.h5: " in refused("merge", "out.h5", "f.h5")


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("fhist", "weights"),
        ("fhist", "edges_2"),
        ("fhist", "categories_1"),
        ("uhi", "storage/variances"),
        ("uhi", "axes"),
    ],
)
def test_compact_data(layout, name):
    def shorten(kind, body):
        return body[:2] + struct.pack("<H", len(body) - 12) + body[4:-8] if kind == LAYOUT else body

    random_hist(hk.Category(["signal", "background"]), [0, 1, 2]).save("f.h5", "h", format=layout)
    edit_header(f"h/{name}", shorten)
    assert_refused()


@pytest.mark.parametrize("name", [b"flow", b"nfills", b"title"])
def test_an_attribute(name):
    random_hist(title="a long title").save("f.h5", "h")
    edit_header(
        "h", lambda k, body: body[:-4] if k == ATTRIBUTE and body[9:].startswith(name) else body
    )
    assert_refused()


def test_contiguous_data():
    with h5py.File("f.h5", "w") as file:
        group = write_by_hand(file.create_group("h"), np.ones(50), np.arange(51))
        place = struct.pack("<Q", group["weights"].id.get_offset())
    whole = Path("f.h5").read_bytes()
    Path("f.h5").write_bytes(
        whole.replace(place + struct.pack("<Q", 400), place + struct.pack("<Q", 80))
    )
    assert_refused()
