"""Every public name is described, and the examples in the descriptions are true."""

import doctest
import importlib
import inspect
import pkgutil

import numpy as np
from file_helpers import in_empty_folder  # noqa: F401

import histkit as hk

PUBLIC = {name: getattr(hk, name) for name in hk.__all__}


def test_public_names_have_docstrings():
    members = {
        f"{name}.{member}": inspect.getattr_static(value, member)
        for name, value in PUBLIC.items()
        if inspect.isclass(value)
        for member in dir(value)
        if not member.startswith("_")
    }
    methods = {k: v for k, v in members.items() if inspect.isfunction(v) or type(v) is property}
    assert len(methods) > 100
    assert [name for name, value in (PUBLIC | methods).items() if not inspect.getdoc(value)] == []


def test_the_examples():
    modules = [m.name for m in pkgutil.walk_packages(hk.__path__, "histkit.") if "._" in m.name]
    parser, runner = doctest.DocTestParser(), doctest.DocTestRunner()
    # Classes claim to come from `histkit`, so doctest would not find them in their modules.
    for name in modules:
        source = inspect.getsource(importlib.import_module(name))
        for text in source.split('"""')[1::2]:
            runner.run(parser.get_doctest(text, {**PUBLIC, "np": np, "hk": hk}, name, name, 0))
    assert (runner.failures, runner.tries > 30) == (0, True)
