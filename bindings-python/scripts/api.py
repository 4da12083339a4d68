"""Lists the package's public items, and checks the rules that they keep.

Usage: api.py > api/python.txt
"""

import inspect
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType
from typing import Any

import agentscroll
from agentscroll import _file, _history, _job
from agentscroll.ccreq import _methods

# The classes that a user calls. The others come from the package.
CONSTRUCTED = {"History", "Index", "Redactor", "RequestLog", "Uri"}
# Any other optional argument is given by its name.
POSITIONAL = {"home", "roots", "agents", "since", "words", "entries"}
PROTOCOLS = "iter next len getitem enter exit eq hash str fspath reduce arrow_c_stream"
# Signatures use these names, which are not exported.
ALIASES = {
    _file: "Detail",
    _history: "Prices When",
    _job: "Bytes Input OnProgress StrPath",
    _methods: "Format",
}
faults: list[str] = []


def function(name: str, value: Any) -> str:
    signature = inspect.signature(value)
    given = [it for it in signature.parameters.values() if it.name not in ("self", "cls")]
    for it in given:
        is_loose = it.default is not it.empty and it.kind is not it.KEYWORD_ONLY
        if is_loose and it.name not in POSITIONAL:
            faults.append(f"{name}: `{it.name}` is optional, but not keyword-only")
    # Annotations are kept as text, and print in quotes.
    return name + re.sub(
        r"""(: |-> )(['"])(.*?)\2""", r"\1\3", str(signature.replace(parameters=given))
    )


def members(cls: type) -> Iterator[str]:
    """Its own, and those of its private bases."""
    ours = [it for it in cls.__mro__ if it.__module__.startswith("agentscroll")]
    shown = {it for base in ours[1:] if "._" not in base.__module__ for it in base.__mro__}
    owners = [it for it in reversed(ours) if it not in shown and it.__name__ != "Model"]
    for name, hint in inspect.get_annotations(cls).items():
        yield f"{name}: {getattr(hint, '__forward_arg__', hint)}"
        if f"{name}: " not in (cls.__doc__ or ""):
            faults.append(f"{cls.__name__}.{name} has no docs")
    if cls.__name__ in CONSTRUCTED:
        yield function("__init__", vars(cls)["__init__"])
    for name, value in sorted({key: it for one in owners for key, it in vars(one).items()}.items()):
        if name.startswith("_") and name.strip("_") not in PROTOCOLS.split():
            continue
        getter = value.func if isinstance(value, cached_property) else getattr(value, "fget", None)
        if getter:
            yield f"{name}: {getter.__annotations__['return']}"
        elif name.startswith("_"):
            yield name
        else:
            yield "static " * (not inspect.isfunction(value)) + function(name, getattr(cls, name))
        if not name.startswith("_") and not value.__doc__:
            faults.append(f"{cls.__name__}.{name} has no docs")


def module(package: ModuleType) -> Iterator[str]:
    yield f"\nmodule {package.__name__}"
    names = sorted(it for it in vars(package) if not it.startswith("_"))
    if names != sorted(package.__all__):
        faults.append(f"{package.__name__} has public names that are not in its __all__")
    for name in names:
        value = getattr(package, name)
        if not value.__doc__ or value.__doc__ == name:
            faults.append(f"{name} has no docs")
        if inspect.isclass(value):
            bases = ["Model" if it.__name__ == name else it.__name__ for it in value.__bases__]
            yield f"class {name}({', '.join(bases)})"
            yield from (f"  {line}" for line in members(value))
        elif inspect.isfunction(value):
            yield f"def {function(name, value)}"


def lines() -> Iterator[str]:
    yield "# The Python package. `make api` writes this."
    yield "# A Model has to_dict() and from_dict(data), compares by content, hashes and pickles.\n"
    for home, names in ALIASES.items():
        for name in names.split():
            yield from re.findall(rf"(?m)^{name} = .*", inspect.getsource(home))
    yield from module(agentscroll)
    yield from module(agentscroll.ccreq)


if __name__ == "__main__":
    print(*lines(), sep="\n")
    sys.exit("\n".join(faults) or None)
