"""Copies the libraries that histkit needs into a wheel, with the licence of each."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def unpack(wheel: Path, folder: Path) -> Path:
    output(sys.executable, "-m", "wheel", "unpack", "--dest", folder, wheel)
    return next(folder.iterdir())


def debian_licences(library: Path) -> list[Path]:
    # A package may list its file under /lib or /usr/lib.
    owner = output("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}")
    notice = Path("/usr/share/doc", owner.partition(":")[0], "copyright")
    # A notice only points to the texts that many packages share.
    shared = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text(errors="replace"))
    return [notice, *filter(Path.is_file, map(Path, set(shared)))]


def rpm_licences(library: Path) -> list[Path]:
    listed = output("rpm", "--query", "--file", "--licensefiles", "--docfiles", library)
    named = re.findall(r"^/.*(?:/licenses/|COPYING|LICEN[CS]E).*$", listed, re.MULTILINE)
    # Of the packages that one source gives, often only one has the licence.
    source = output("rpm", "--query", "--file", "--queryformat", "%{SOURCERPM}", library)
    shared = Path("/usr/share/licenses").glob(f"{source.rsplit('-', 2)[0]}*/*")
    return [path for path in {*map(Path, named), *shared} if path.is_file()]


def find_licences(original: Path, repaired: Path) -> dict[str, list[Path]]:
    """For each bundled library, the licence files of the system's package that it came from."""
    linked = re.findall(r"=> (/\S+)", output("ldd", original / "histkit/libhistkit.so"))
    by_name = {path.name: path for path in (Path(found).resolve() for found in linked)}
    licences_of = debian_licences if shutil.which("dpkg-query") else rpm_licences
    # auditwheel puts a hash before a name's first dot.
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in repaired.glob("*.libs/*")]
    return {name: licences_of(by_name[name]) for name in names}


def repair(wheel: Path, folder: Path, cuda_licence: Path | None, scratch: Path) -> None:
    original = unpack(wheel, scratch / "original")
    output("auditwheel", "repair", "--wheel-dir", scratch, wheel)
    repaired = unpack(next(scratch.glob("*.whl")), scratch / "repaired")
    licences = find_licences(original, repaired)
    if b".nv_fatbin" in (original / "histkit/libhistkit.so").read_bytes():
        if not cuda_licence:
            sys.exit("the wheel holds CUDA's runtime: give its licence with --cuda-licence")
        licences["libcudart_static.a"] = [cuda_licence]
    for library, files in licences.items():
        if not files:
            sys.exit(f"the package of {library} has no licence file")
        target = next(repaired.glob("*.dist-info")) / "licenses/bundled" / library
        target.mkdir(parents=True)
        for file in files:
            shutil.copyfile(file, target / file.name)
    folder.mkdir(parents=True, exist_ok=True)
    print(output(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, repaired), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the repaired wheel goes")
    parser.add_argument("--cuda-licence", type=Path, help="needed if the wheel has GPU code")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        repair(arguments.wheel, arguments.folder, arguments.cuda_licence, Path(scratch))


if __name__ == "__main__":
    main()
