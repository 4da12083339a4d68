"""Writes the package's classes from the Rust types. It needs a build with the feature `schema`."""

import importlib.util
import json
import re
import textwrap
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

PACKAGE = Path(__file__).parent.parent / "python" / "agentscroll"
HEADER = """\
# Written by scripts/generate.py from the Rust types. Do not edit.

from __future__ import annotations

from datetime import datetime
from typing import Any

"""
PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


class Module:
    """One file of classes. A class takes the methods of its namesake in `_methods`, if any."""

    def __init__(self, schema: Schema, folder: Path, imports: str, borrowed: set[str]) -> None:
        self.definitions: dict[str, Schema] = schema["$defs"]
        self.path = folder / "_generated.py"
        self.imports, self.borrowed = imports, borrowed
        self.methods = re.findall(r"^class (\w+)", (folder / "_methods.py").read_text(), re.M)
        self.classes: dict[str, str] = {}

    def text(self) -> str:
        for name, schema in self.definitions.items():
            if "oneOf" in schema:
                self.union(name, schema)
        for name, schema in self.definitions.items():
            if "properties" in schema and name not in {*self.classes, *self.borrowed}:
                self.add(name, schema)
        names = "".join(f'    "{name}",\n' for name in sorted(self.classes))
        head = f"{HEADER}{self.imports}\n__all__ = [\n{names}]\n"
        return "\n\n".join([head, *self.classes.values()])

    def union(self, name: str, schema: Schema) -> None:
        tag = next(key for key, it in schema["oneOf"][0]["properties"].items() if "const" in it)
        kind = {"type": "string", "description": f"Which kind of `{name}` this is."}
        self.add(name, {**schema, "properties": {tag: kind}, "required": [tag]}, f'tag="{tag}"')
        for variant in schema["oneOf"]:
            fields = dict(variant["properties"])
            value = fields.pop(tag)["const"]
            if "$ref" in variant:
                title = variant["$ref"].split("/")[-1]
                variant = self.definitions[title]
            else:
                title = value.title().replace("_", "") + name
                variant = {**variant, "properties": fields}
            self.add(title, variant, f'kind="{value}"', base=name)

    def add(self, name: str, schema: Schema, *keywords: str, base: str | None = None) -> None:
        own = f"_methods.{name}" if name in self.methods else "Model"
        about = schema.get("description", name)
        lines = [f"class {name}({', '.join([base or own, *keywords])}):", doc(about, 4)]
        for key, field in schema["properties"].items():
            hint, convert = self.type(field)
            hint += "" if key in schema.get("required", []) or hint == "Any" else " | None"
            about = field.get("description", "The content.")
            if values := self.definitions.get(field_name(field), {}).get("examples"):
                about += f"\n\nOne of {', '.join(f'`{it}`' for it in values)}. More may be added."
            arguments = f'"{key}", {convert}' if convert else f'"{key}"'
            lines += ["", "    @property", f"    def {key}(self) -> {hint}:", doc(about, 8)]
            lines += [f"        return self._get({arguments})  # type: ignore[no-any-return]"]
            if hint == "Any":
                lines[-1] = lines[-1].partition("  #")[0]
        self.classes[name] = "\n".join(lines) + "\n"

    def type(self, schema: Schema) -> tuple[str, str | None]:
        """The annotation, and what converts a value or each element of a list."""
        if name := field_name(schema):
            schema = self.definitions[name]
            if "properties" in schema or "oneOf" in schema:
                return name, f"{name}._wrap"
        kind = schema.get("type")
        kind = kind[0] if isinstance(kind, list) else kind
        if schema.get("format") == "date-time":
            return "datetime", "parse_time"
        if kind == "array":
            hint, convert = self.type(schema.get("items") or schema["prefixItems"][0])
            return f"list[{hint}]", convert
        return PLAIN.get(kind or "", "Any"), None


def field_name(schema: Schema) -> str:
    """The name of the definition that a field refers to, if it does."""
    return str(schema.get("anyOf", [schema])[0].get("$ref", "")).split("/")[-1]


def doc(text: str, indent: int) -> str:
    text = re.sub(r"\[(`[^`]+`)\](\([^)]*\))?", lambda link: link[1].replace("::", "."), text)
    text = re.sub(r"(?s)\s*```.*", "", text).replace("\\", "\\\\").replace('"""', "'''")
    text = text.replace("Absent", "None").replace("absent", "None")
    end = "\n" if "\n" in text or text.endswith('"') else ""
    return textwrap.indent(f'"""{text}{end}"""', " " * indent)


def schemas() -> dict[str, Schema]:
    # By its path, since the package cannot be imported while its classes are missing.
    [path] = [it for it in PACKAGE.glob("_native.*") if it.suffix in (".so", ".pyd")]
    spec = importlib.util.spec_from_file_location("_native", path)
    assert spec and spec.loader
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return dict(json.loads(native._schemas()))


def generate() -> dict[Path, str]:
    """The text of each generated file."""
    found = schemas()
    base = "from agentscroll._base import Model, parse_time\n"
    model = Module(found["model"], PACKAGE, "from agentscroll import _methods\n" + base, set())
    imports = "from agentscroll._generated import Diagnostic\n"
    imports += "from agentscroll.ccreq import _methods\n"
    ccreq = Module(found["ccreq"], PACKAGE / "ccreq", base + imports, {"Diagnostic"})
    return {module.path: module.text() for module in (model, ccreq)}


if __name__ == "__main__":
    for path, text in generate().items():
        path.write_text(text, encoding="utf-8", newline="\n")
