import importlib
import pkgutil
import re

import pytest

import sourcefold
from sourcefold.text.patterns import regex


def test_a_pattern_is_compiled_on_first_use_with_its_flags():
    assert regex("otter", re.I).findall("Otter, OTTER") == ["Otter", "OTTER"]
    broken = regex("(")
    assert broken.pattern == "("
    with pytest.raises(re.PatternError):
        broken.search("")


@pytest.mark.parametrize("package", ["text", "query", "matching", "ranking"])
def test_every_pattern_compiles(package):
    folder = f"{sourcefold.__path__[0]}/{package}"
    modules = [
        importlib.import_module(f"sourcefold.{package}.{each.name}")
        for each in pkgutil.iter_modules([folder])
    ]
    patterns = [each for module in modules for each in vars(module).values() if type(each) is type(regex(""))]
    assert [each.groups for each in patterns]
