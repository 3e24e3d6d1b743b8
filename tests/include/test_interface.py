"""The promise to keep the C interface, and the Python binding's copy of it."""

import ctypes
import importlib
import pkgutil
import re
import struct
import subprocess
from pathlib import Path

import pytest
from paths import CHECKOUT

import histkit as hk
from histkit import _c, _lib

HEADER = CHECKOUT / "include" / "histkit" / "hist.h"
MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(hk.__path__, "histkit.")
    if module.name.startswith("histkit._")
]
# C++ can name the types in a declaration, so the compiler reads the header for us.
DESCRIBE = r"""
#include <cstdio>
#include <string>
#include <type_traits>
#include <histkit/hist.h>
using std::string, std::to_string;

template <class T> struct Of {
    static string text() {
        if constexpr (std::is_void_v<T>) return "void";
        else if constexpr (std::is_pointer_v<T>)
            return "*" + Of<std::remove_cv_t<std::remove_pointer_t<T>>>::text();
        else if constexpr (std::is_class_v<T>) {
            string name = __PRETTY_FUNCTION__;
            name = name.substr(name.find("T = ") + 4);
            return name.substr(0, name.find_first_of(";]"));
        }
        else if constexpr (std::is_same_v<T, bool>) return "bool";
        else if constexpr (std::is_same_v<T, char>) return "char";
        else if constexpr (std::is_floating_point_v<T>) return "f" + to_string(sizeof(T));
        else return (std::is_unsigned_v<T> ? "u" : "i") + to_string(sizeof(T));
    }
};
template <class R, class... A> struct Of<R(A...)> {
    static string text() { return Of<R>::text() + "(" + ((Of<A>::text() + ",") + ... + "") + ")"; }
};
#define TYPE(x) Of<decltype(x)>::text().c_str()
#define FUNCTION(f) printf(#f " %s\n", TYPE(f));
#define FIELD(s, f) printf(#s "." #f " %zu %s\n", offsetof(s, f), TYPE(s::f));
#define SIZE(s) printf(#s " %zu\n", sizeof(s));
#define CONSTANT(c) printf(#c " %lld\n", (long long)(c));
"""


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source():
    """The header, preprocessed, with its #define lines."""
    return output("cc", "-E", "-P", "-dD", f"-I{CHECKOUT}/include", HEADER)


def functions(source):
    return sorted(set(re.findall(r"\b(hist_\w+)\(", source)))


def fields(source):
    """The members of each public struct, in order."""
    return {
        name: re.findall(r"(\w+)(?:[,;]|\)\()", re.sub(r"\)\(.*?\)", ")(", body, flags=re.DOTALL))
        for name, body in re.findall(r"struct (hist_\w+) \{(.*?)\}", source, re.DOTALL)
    }


@pytest.fixture(scope="module")
def header(source, tmp_path_factory):
    """What the compiler says of each function, struct, member and number in the header."""
    lines = [f"FUNCTION({name})" for name in functions(source)]
    for name, members in fields(source).items():
        lines += [f"SIZE({name})", *(f"FIELD({name}, {member})" for member in members)]
    numbers = re.findall(r'#define (HIST_\w+) [^"]|\b(HIST_\w+) =', source)
    lines += [f"CONSTANT({macro or member})" for macro, member in numbers]
    program = tmp_path_factory.mktemp("header") / "describe"
    code = f"{DESCRIBE}int main() {{ {' '.join(lines)} }}"
    output("c++", "-std=c++17", f"-I{CHECKOUT}/include", "-xc++", "-", "-o", program, input=code)
    return dict(line.split(" ", 1) for line in output(program).splitlines())


def pattern(kind):
    """Matches the compiler's description of each C type that a ctypes type may stand for."""
    if kind is None:
        return "void"
    if kind is ctypes.c_void_p:
        return r"\*+\w+"
    if kind is ctypes.c_char_p:  # also for columns, which are packed into bytes
        return r"\*(char|hist_column)"
    if issubclass(kind, ctypes.Structure):
        return kind.__name__
    if issubclass(kind, ctypes._Pointer):
        return r"\*" + pattern(kind._type_)
    if issubclass(kind, ctypes._CFuncPtr):
        return r"\*" + signature(kind._restype_, kind._argtypes_)
    code, size = kind._type_, ctypes.sizeof(kind)
    letter = "f" if code in "fd" else "u" if code.isupper() else "i"
    return {"?": "bool", "c": "char"}.get(code, f"{letter}{size}")


def signature(result, arguments):
    return pattern(result) + r"\(" + "".join(pattern(kind) + "," for kind in arguments) + r"\)"


def members(wanted):
    return [item for module in MODULES for item in vars(module).items() if wanted(*item)]


def test_the_exported_symbols_are_the_listed_ones(build, source):
    """After adding a function, renew symbols.txt by: nm -Dj --defined-only build/libhistkit.so"""
    listing = output("nm", "-D", "--defined-only", build / "libhistkit.so")
    exported = sorted(line.split()[-1] for line in listing.splitlines())
    assert exported == sorted(Path(__file__).with_name("symbols.txt").read_text().split())
    assert exported == functions(source)


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc++", "-std=c++11")], ids=str)
def test_the_header_is_strict_c_and_cpp_and_needs_no_other_library(language):
    strict = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-MD", "-MF-"]
    included = output("cc", *language, *strict, f"-I{CHECKOUT}/include", HEADER)
    assert "stdint.h" in included
    assert not re.search(r"(hdf5|cuda\w*|mpi)\.h\b", included)


def test_declarations_match_the_header(header):
    assert len(_lib.DECLARED) > 50
    for name, function in _lib.DECLARED.items():
        assert re.fullmatch(signature(function.restype, function.argtypes), header[name]), name


def test_structures_match_the_header(header, source):
    found = members(lambda _, value: type(value) is type(ctypes.Structure))
    foreign = ("_ctypes", "histkit._columns.dlpack")  # DLPack's structs are not in our header
    structures = {kind.__name__: kind for _, kind in found if kind.__module__ not in foreign}
    assert {"hist_input", "hist_fill_options"} <= set(structures)
    for name, kind in structures.items():
        assert ctypes.sizeof(kind) == int(header[name])
        assert [field for field, _ in kind._fields_] == fields(source)[name]
        for field, field_kind in kind._fields_:
            expected = f"{getattr(kind, field).offset} {pattern(field_kind)}"
            assert re.fullmatch(expected, header[f"{name}.{field}"]), (name, field)


def test_the_packed_column_matches_the_header(header, source):
    kinds = {"P": "*void", "N": "u8", "n": "i8", "I": "u4"}
    codes = _c.COLUMN.format
    packed = [f"{struct.calcsize(f'{codes[:i]}0{c}')} {kinds[c]}" for i, c in enumerate(codes)]
    assert packed == [header[f"hist_column.{field}"] for field in fields(source)["hist_column"]]
    assert _c.COLUMN.size == int(header["hist_column"])


def test_constants_match_the_header(header):
    constants = members(lambda name, _: name.startswith("HIST_"))
    assert len(constants) > 30
    assert all((value - int(header[name])) % 2**64 == 0 for name, value in constants), constants


def test_each_status_raises_its_exception(header):
    raised = {
        name.removeprefix("HIST_ERROR_"): _lib._EXCEPTIONS.get(int(number), RuntimeError)
        for name, number in header.items()
        if name.startswith("HIST_ERROR_")
    }
    assert raised == {
        "VALUE": ValueError,
        "TYPE": TypeError,
        "MISMATCH": ValueError,
        "MEMORY": MemoryError,
        "NO_NAME": KeyError,
        "NO_FILE": FileNotFoundError,
        "EXISTS": FileExistsError,
        "IO": OSError,
        "FORMAT": OSError,
        "NO_GPU": RuntimeError,
        "GPU": RuntimeError,
    }


def test_the_library_does_not_need_the_cpp_runtime(build):
    """The system's copy, once loaded, would be too old for conda's ROOT."""
    needed = re.findall(r"\bNEEDED +(\S+)", output("objdump", "-p", build / "libhistkit.so"))
    assert "libc.so.6" in needed
    assert not [name for name in needed if "c++" in name]
