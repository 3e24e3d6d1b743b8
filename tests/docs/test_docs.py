"""Runs the code blocks of the README and the manual, each page in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from paths import CHECKOUT

PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])
# A block directly under the line <!-- gpu --> needs a GPU.
BLOCK = re.compile(r"^(<!-- gpu -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTIONAL = "awkward boost_histogram cupy dask h5py hist matplotlib mplhep torch uhi uproot".split()  # noqa: SIM905


def cases(language, needed=""):
    """For each page, the blocks that run anywhere, and then all of them if some need a GPU."""
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        found = [m for m in BLOCK.finditer(text) if m[2] == language and needed in m[3]]
        # Blank lines in front, so that an error gives the page's line number.
        blocks = {"\n" * text.count("\n", 0, m.start(3)) + m[3]: m[1] for m in found}
        anywhere = [code for code, gpu in blocks.items() if not gpu]
        if anywhere:
            yield pytest.param(page, anywhere, id=page.name)
        if any(blocks.values()):
            yield pytest.param(page, list(blocks), id=f"{page.name}-gpu", marks=pytest.mark.gpu)


@pytest.fixture
def run(build, tmp_path):
    environment = {
        **os.environ,
        "PATH": f"{build.resolve()}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "MPLBACKEND": "Agg",
    }

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr

    return run


@pytest.mark.parametrize(("page", "blocks"), list(cases("python")))
def test_python(page, blocks, run):
    code = "".join(blocks).replace(".plot", "\nimport mplhep\n")
    for name in re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE):
        if name in OPTIONAL:
            pytest.importorskip(name)
    run(sys.executable, "-c", "\n".join(f"exec(compile({b!r}, '{page}', 'exec'))" for b in blocks))


@pytest.mark.parametrize(("page", "blocks"), list(cases("c", " main(")))
def test_c(page, blocks, run, build, tmp_path):
    source = tmp_path / f"{page.stem}.c"
    library = [f"-L{build.resolve()}", f"-Wl,-rpath,{build.resolve()}", "-lhistkit", "-lm"]
    for block in blocks:
        source.write_text(block, encoding="utf-8")
        run("cc", "-std=c99", "-Wall", "-Werror", f"-I{CHECKOUT}/include", source, *library)
        run("./a.out")


def test_the_commands(run):
    pytest.importorskip("h5py")
    page = (CHECKOUT / "docs" / "command.md").read_text(encoding="utf-8")
    script = "".join(code for _, language, code in BLOCK.findall(page) if language == "sh")
    assert "histkit merge" in script
    run("sh", "-eu", "-c", script)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []
