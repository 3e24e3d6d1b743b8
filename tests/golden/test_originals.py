"""A golden file is never written again. A new one gets its line in SHA256SUMS."""

import hashlib

from golden_files import GOLDEN


def test_the_files_are_the_originals():
    listed = [line.split() for line in (GOLDEN / "SHA256SUMS").read_text().splitlines()]
    paths = [*GOLDEN.glob("format*"), *GOLDEN.glob("release*")]
    found = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
    assert found == {name: digest for digest, name in listed}
