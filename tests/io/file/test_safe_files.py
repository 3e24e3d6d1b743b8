"""Kills, full disks, rival writers and damaged files."""

import multiprocessing
import os
import resource
import signal
import stat
import struct
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest
from file_helpers import (
    assert_holds,
    assert_identical,
    both_layouts,
    histkit,
    in_empty_folder,  # noqa: F401
    random_hist,
    refused,
    with_faults,
)

import histkit as hk

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def temporaries():
    return list(Path().glob(".*.tmp"))


@pytest.mark.parametrize("job", ["save", "merge"])
def test_a_kill_leaves_the_old_file_or_the_new(job):
    big = random_hist(hk.Regular(100_000, 0, 1))
    for path in ("a.h5", "b.h5", "out.h5"):
        big.save(path, "old")

    def start():
        process = FORK.Process(
            target=(lambda: big.save("out.h5", "new"))
            if job == "save"
            else (lambda: hk.merge_files("out.h5", ["a.h5", "b.h5"], overwrite=True, jobs=2))
        )
        process.start()
        return process

    old, began = Path("out.h5").read_bytes(), time.perf_counter()
    start().join()
    duration, new = time.perf_counter() - began, Path("out.h5").read_bytes()
    assert_holds("out.h5", {"old": big, "new": big} if job == "save" else {"old": big + big})
    # At even steps, and then as soon as the temporary file appears.
    for fraction in [*np.linspace(0, 1.2, 25), *[None] * 10]:
        Path("out.h5").write_bytes(old)
        process = start()
        while fraction is None and process.is_alive() and not temporaries():
            pass
        time.sleep(duration * (fraction or 0))
        process.kill()
        process.join()
        assert Path("out.h5").read_bytes() in (old, new)
        assert sorted(path.name for path in Path().glob("[!.]*")) == ["a.h5", "b.h5", "out.h5"]
        for path in temporaries():
            path.unlink()
    big.save("out.h5", "after")
    assert sorted(os.listdir()) == ["a.h5", "b.h5", "out.h5"]


def limit_file_size(size=3000):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_changes_nothing():
    big = random_hist(hk.Regular(1000, 0, 1))
    big.save("in.h5", "h")
    random_hist().save("out.h5", "old")
    before = Path("out.h5").read_bytes()
    for output in ("out.h5", "new.h5"):
        error = refused("merge", "-f", output, "in.h5", preexec_fn=limit_file_size)
        assert f"{output}: cannot write it: File too large" in error
    with ProcessPoolExecutor(1, FORK, limit_file_size) as pool:
        assert "File too large" in str(pool.submit(big.save, "out.h5", "new").exception())
    assert Path("out.h5").read_bytes() == before
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]


@pytest.mark.parametrize("kind", ["processes", "threads"])
def test_rival_writers_all_succeed(kind):
    hists = {f"h{i}": random_hist(seed=i) for i in range(40)}
    with ProcessPoolExecutor(4, FORK) if kind == "processes" else ThreadPoolExecutor(4) as pool:
        for future in [pool.submit(h.save, "f.h5", name) for name, h in hists.items()]:
            future.result()
    assert_holds("f.h5", hists)
    assert os.listdir() == ["f.h5"]


def test_a_file_that_h5py_has_open():
    h = random_hist()
    h.save("f.h5", "a")
    with h5py.File("f.h5", "r") as reader:
        h.save("f.h5", "b")
        assert list(reader) == ["a"]
    with h5py.File("f.h5", "a") as writer:
        with pytest.raises(OSError, match="open for writing elsewhere"):
            h.save("f.h5", "c")
        writer["x"] = 1
    assert list(hk.load("f.h5")) == ["a", "b"]


@pytest.mark.parametrize("flushed", [False, True])
@pytest.mark.parametrize(
    "options",
    [None, {"libver": "earliest"}, {"libver": "v108"}, {"libver": "v110", "userblock_size": 512}],
    ids=str,
)
def test_a_file_whose_h5py_writer_died(options, flushed):
    h = random_hist()
    if options:
        h5py.File("died.h5", "w", **options).close()
    for path in ("good.h5", "died.h5"):
        h.save(path, "h")

    def add_and_die():
        file = h5py.File("died.h5", "a")
        file.copy("h", "added")
        if flushed:
            file.flush()
        os._exit(0)

    writer = FORK.Process(target=add_and_die)
    writer.start()
    writer.join()
    before, cause = Path("died.h5").read_bytes(), "died.h5: its writer has not closed it"
    assert cause in refused("merge", "out.h5", "good.h5", "died.h5")
    assert cause in refused("fill", "--axis=h/weights:0,1", "died.h5", "out.h5", "h")
    for use in (lambda: hk.load("died.h5"), lambda: h.save("died.h5", "more")):
        with pytest.raises(OSError, match=cause):
            use()
    assert Path("died.h5").read_bytes() == before
    assert list(hk.merge_files("out.h5", ["good.h5", "died.h5"], skip_bad=True).skipped) == [
        "died.h5"
    ]
    assert_holds("out.h5", {"h": h})


def test_forks_beside_a_thread_that_uses_files():
    hk.save("a.h5", {f"h{i}": random_hist() for i in range(20)})
    random_hist().save("b.h5", "h0")
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            hk.load("a.h5")

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            for _ in range(10):
                hk.merge_files("out.h5", ["a.h5", "b.h5"], overwrite=True, jobs=2)
        finally:
            stop.set()
    busy.result()
    assert hk.load("out.h5", "h0").nentries == 200


def test_permissions():
    before = os.umask(0o027)
    try:
        random_hist().save("f.h5", "a")
    finally:
        os.umask(before)
    assert stat.S_IMODE(os.stat("f.h5").st_mode) == 0o640
    os.chmod("f.h5", 0o606)
    if os.geteuid() == 0:
        os.chown("f.h5", 1234, 5678)
    old = os.stat("f.h5")
    random_hist().save("f.h5", "b")
    new = os.stat("f.h5")
    assert (new.st_mode, new.st_uid, new.st_gid) == (old.st_mode, old.st_uid, old.st_gid)


ACL = "system.posix_acl_access"


def acl_for(user):
    """As the kernel stores it: the owner, that user, the group, the mask and others."""
    entries = [(0x01, 6, -1), (0x02, 4, user), (0x04, 4, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.mark.parametrize("own_acl", [None, acl_for(4321)], ids=["none", "own"])
def test_a_file_does_not_gain_its_folders_default_acl(own_acl):
    def access():
        return os.stat("f.h5").st_mode, ACL in os.listxattr("f.h5") and os.getxattr("f.h5", ACL)

    random_hist(hk.Regular(50_000, 0, 1)).save("f.h5", "a")
    os.chmod("f.h5", 0o640)
    try:
        os.setxattr(".", "system.posix_acl_default", acl_for(1234))
    except OSError:
        pytest.skip("this file system has no ACLs")
    if own_acl:
        os.setxattr("f.h5", ACL, own_acl)
    before = access()
    random_hist().save("new.h5", "a")
    assert ACL in os.listxattr("new.h5")
    for write in [
        lambda: random_hist().save("f.h5", "b"),
        lambda: random_hist().save("f.h5", "a", overwrite=True),  # which compacts it
        lambda: hk.merge_files("f.h5", ["new.h5"], overwrite=True),
    ]:
        write()
        assert access() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_group_that_cannot_be_kept_does_not_pass_on_its_access():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        path = Path(folder, "f.h5")
        random_hist().save(path, "a")
        path.chmod(0o664)
        for each in (folder, path):
            os.chown(each, 1234, 5678)

        def add_as_its_owner():
            os.setgroups([])
            os.setgid(100)
            os.setuid(1234)
            random_hist().save(path, "b")

        writer = FORK.Process(target=add_as_its_owner)
        writer.start()
        writer.join()
        assert list(hk.load(path)) == ["a", "b"]
        assert (path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (100, 0o644)


def test_a_read_only_file_stays():
    random_hist().save("f.h5", "a")
    os.chmod("f.h5", 0o444)
    if os.access("f.h5", os.W_OK):
        pytest.skip("this user may write any file")
    with pytest.raises(OSError, match="Permission denied"):
        random_hist().save("f.h5", "b")


def test_a_sparse_file_stays_sparse():
    with h5py.File("f.h5", "w") as file:
        for name in ("middle", "end"):
            file.create_dataset(name, (10**7,), float)[5_000_000] = 7
    before = os.stat("f.h5").st_blocks
    random_hist().save("f.h5", "h")
    assert os.stat("f.h5").st_blocks < before + 1000
    with h5py.File("f.h5") as file:
        assert file["middle"][4_999_999:][:3].tolist() == [0, 7, 0]
        assert file["end"][[5_000_000, 9_999_999]].tolist() == [7, 0]


def test_symbolic_links_are_written_through():
    os.mkdir("store")
    os.symlink("real.h5", "store/link.h5")
    os.symlink("store/link.h5", "f.h5")
    random_hist().save("f.h5", "while dangling")
    random_hist().save("f.h5", "later")
    assert Path("f.h5").is_symlink()
    assert len(hk.load("store/real.h5")) == 2
    os.symlink("loop.h5", "loop.h5")
    with pytest.raises(OSError, match="symbolic links"):
        random_hist().save("loop.h5", "h")


def test_foreign_files_are_named_and_kept():
    Path("notes.txt").write_text("not HDF5\n" * 100)
    os.mkdir("folder")
    os.mkfifo("pipe")
    for path, cause in {
        "notes.txt": "neither ROOT nor HDF5",
        "folder": "a folder",
        "pipe": "regular",
    }.items():
        with pytest.raises(OSError, match=f"{path}: .*{cause}"):
            random_hist().save(path, "h")
        assert cause in refused("ls", path)
    assert Path("notes.txt").read_text() == "not HDF5\n" * 100
    Path("empty").touch()
    assert "empty: the file is empty" in refused("ls", "empty")
    random_hist().save("empty", "h")  # as from mktemp
    histkit("ls", "empty")


def read_damaged(damages, hists):
    """Each route must fail or give the right histograms. Returns how many times it failed."""
    whole, failures = Path("f.h5").read_bytes(), 0
    for at, bit in damages:
        rest = b"" if bit is None else bytes([whole[at] ^ 1 << bit]) + whole[at + 1 :]
        Path(f"{at}-{bit}.h5").write_bytes(whole[:at] + rest)
        for merge in (False, True):
            try:
                if merge:
                    hk.merge_files("out.h5", [f"{at}-{bit}.h5"], overwrite=True)
                found = hk.load("out.h5" if merge else f"{at}-{bit}.h5")
            except OSError as error:
                message = str(error)
                assert message.startswith(f"{at}-{bit}.h5: ")
                assert "\n" not in message
                failures += 1
                continue
            assert list(found) == sorted(hists), (at, bit)
            for name, h in hists.items():
                assert_identical(found[name], h)
        os.remove(f"{at}-{bit}.h5")
    return failures


@both_layouts
@pytest.mark.parametrize("size", ["small", "large"])
def test_damage_is_never_silent(layout, size, capfd):
    if size == "small":
        hists = {f"g/{i}": random_hist(seed=i) for i in range(9)}
        hists["h"] = random_hist(hk.Category(["a", "b"], name="s"), [0, 1], title="t")
    else:
        hists = {"h": random_hist(hk.Regular(400, 0, 1), hk.Regular(400, 0, 1))}
    hk.save("f.h5", hists, format=layout)
    whole = Path("f.h5").read_bytes()
    rng = np.random.default_rng(6)
    if size == "small":
        # Also the heap and the tree that hold the names of a large group.
        names = [whole.index(signature) + 9 for signature in (b"FHDB", b"BTLF")]
        places = [*rng.integers(len(whole), size=250), *names]
    else:
        # Nearly all of it is bins, so aim at the index of their chunks too.
        index = whole.index(b"FAHD")
        places = [*rng.integers(len(whole), size=10), *rng.integers(index, index + 100, size=30)]
    damages = [(at, int(rng.integers(8))) for at in places] + [(at, None) for at in places[:10]]
    with ProcessPoolExecutor(1, FORK) as pool:  # so that a crash fails only this test
        assert pool.submit(read_damaged, damages, hists).result() > len(damages) / 2
    assert capfd.readouterr() == ("", "")


@both_layouts
def test_the_command_says_one_line_about_damage(layout):
    random_hist().save("f.h5", "h", format=layout)
    whole = Path("f.h5").read_bytes()
    with h5py.File("f.h5") as file:
        names = "/", "h", "h/weights" if layout == "fhist" else "h/storage/values"
        headers = [h5py.h5o.get_info(file[name].id).addr for name in names]
    for at in headers:
        Path("bad.h5").write_bytes(
            whole[: at + 20] + bytes([whole[at + 20] ^ 1]) + whole[at + 21 :]
        )
        assert "bad.h5: " in refused("merge", "out.h5", "bad.h5")


def test_a_new_file_that_does_not_open_replaces_nothing():
    random_hist().save("in.h5", "h")
    Path("out.h5").write_text("old")
    error = refused("merge", "-f", "out.h5", "in.h5", env=with_faults(FAULT_SPOIL="1"))
    assert "out.h5: it is left as it was, because the new file does not open" in error
    assert Path("out.h5").read_text() == "old"
    assert sorted(os.listdir()) == ["in.h5", "out.h5"]


@pytest.mark.parametrize("size", [100, 5000, 70_000, 1_500_000, 3_000_000])
def test_a_disk_that_fills_at_any_point(size):
    hists = {f"h{i}": random_hist(seed=i) for i in range(100)}
    hk.save("in.h5", {**hists, "large": random_hist(hk.Regular(200_000, 0, 1))})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    error = refused("merge", "out.h5", "in.h5", preexec_fn=limit)
    assert "out.h5: " in error
    assert "cannot write it: File too large" in error
    assert os.listdir() == ["in.h5"]
