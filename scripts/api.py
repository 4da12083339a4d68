"""Lists the public items of the crate from rustdoc's JSON, and checks the rules that they keep.

Usage: api.py target/doc/agentscroll.json > api/rust.txt
"""

import json
import re
import sys

# Every other crate in a signature would tie this one's version to its own.
PUBLIC_CRATES = {"core", "alloc", "std", "agentscroll", "serde_core", "serde_json", "schemars"}
PUBLIC_CRATES |= {"arrow_array", "arrow_schema"}
AUTO_TRAITS = {"Send", "Sync"}
# What the macros give to every native record. The listing says it once.
RECORD = ["Clone", "Copy", "Debug", "From<Json<'a>>", "Serialize", "schemars::JsonSchema"]
JSON = "fn json(self) -> Json<'a>"
HEADER = f"""\
# The crate with all features. `make api` writes this file, and `make lint` checks it.
# A type is Send and Sync unless it is marked, and #[non_exhaustive] if it has variants or fields.
# A `record` is a struct with the lifetime 'a, `fn json(self) -> Json<'a>` and these traits:
#   {", ".join(RECORD)}
# In one, `name?: T` is `fn name(self) -> Option<T>`, `Str` is `Cow<'a, str>`, and 'a is left out.\
"""

with open(sys.argv[1], encoding="utf-8") as file:
    DOC = json.load(file)
NAMES = {}  # The public path of each item, by id.
FAULTS = []
here = ""


def item(id_):
    return DOC["index"][str(id_)]


def tagged(value):
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def joined(values, around="{}", between=", "):
    text = between.join(values)
    return around.format(text) if text else ""


def path(value):
    known = DOC["paths"].get(str(value["id"]), {}).get("path")
    if value["id"] in NAMES:
        name = NAMES[value["id"]].removeprefix(f"{here}::").removeprefix("formats::")
    elif known is None or known[0] == "agentscroll":
        name = "private::" + value["path"].split("::")[-1]
    elif known[0] in ("core", "alloc", "std", "serde_core"):
        name = "::".join(known[-2:]) if known[-1] in ("Error", "Result") else known[-1]
    else:
        name = f"{known[0]}::{known[-1]}"
        if known[0] not in PUBLIC_CRATES:
            FAULTS.append(f"{name} is public in `{here}`")
    return name + arguments(value["args"])


def arguments(value):
    match value:
        case {"angle_bracketed": {"args": args, "constraints": bound}}:
            args = [it.get("lifetime") or type_(it["type"]) for it in args]
            return joined(args + [constraint(it) for it in bound], "<{}>")
        case {"parenthesized": {"inputs": inputs, "output": output}}:
            return f"({joined(map(type_, inputs))}){returns(output)}"
    return ""


def constraint(value):
    if equal := value["binding"].get("equality"):
        return f"{value['name']} = {type_(equal['type'])}"
    return f"{value['name']}: {bounds(value['binding']['constraint'])}"


def bounds(values):
    def bound(it):
        return path(it["trait_bound"]["trait"]) if "trait_bound" in it else it.get("outlives")

    return joined(filter(None, map(bound, values)), between=" + ")


def returns(output):
    return f" -> {type_(output)}" if output else ""


def type_(value):
    kind, it = tagged(value)
    match kind:
        case "resolved_path":
            return path(it)
        case "generic" | "primitive":
            return it
        case "borrowed_ref":
            lifetime = f"{it['lifetime']} " if it["lifetime"] else ""
            return f"&{lifetime}{'mut ' * it['is_mutable']}{type_(it['type'])}"
        case "tuple":
            return f"({joined(map(type_, it))})"
        case "slice":
            return f"[{type_(it)}]"
        case "array":
            return f"[{type_(it['type'])}; {it['len']}]"
        case "impl_trait":
            return f"impl {bounds(it)}"
        case "dyn_trait":
            return "dyn " + " + ".join(path(one["trait"]) for one in it["traits"])
        case "qualified_path":
            return f"{type_(it['self_type'])}::{it['name']}{arguments(it['args'])}"
    raise ValueError(f"a kind of type that this script does not know: {kind}")


def generics(value):
    found = []
    for it in value["params"]:
        kind, detail = tagged(it["kind"])
        if kind == "lifetime":
            found.append(it["name"])
        elif not detail["is_synthetic"]:
            default = f" = {type_(detail['default'])}" if detail["default"] else ""
            found.append(it["name"] + joined([bounds(detail["bounds"])], ": {}") + default)
    for it in value["where_predicates"]:
        if bound := it.get("bound_predicate"):
            found.append(f"where {type_(bound['type'])}: {bounds(bound['bounds'])}")
    return joined(found, "<{}>")


def member(name, it):
    """The line of a function, a constant or an alias."""
    kind, inner = tagged(it["inner"])
    if kind == "function":
        inputs = [type_(of) for _, of in inner["sig"]["inputs"]]
        if inputs and inner["sig"]["inputs"][0][0] == "self":
            inputs[0] = inputs[0].replace("Self", "self")
        head = f"{'const ' * inner['header']['is_const']}fn {name}{generics(inner['generics'])}"
        return f"{head}({joined(inputs)}){returns(inner['sig']['output'])}"
    if kind in ("type_alias", "assoc_type"):
        value = f" = {type_(inner['type'])}" if inner["type"] else ""
        return f"type {name}{generics(inner['generics'])}{value}"
    return f"const {name}: {type_(inner['type'])}"


def fields(name, it, kind):
    """The public fields of a struct or a variant, which must be able to get more."""
    shape, inner = tagged(kind)
    if shape == "tuple":
        values = [type_(item(id_)["inner"]["struct_field"]) for id_ in inner if id_ is not None]
        return joined(values, "({})"), []
    found = [item(id_) for id_ in inner["fields"]] if inner else []
    if found and "non_exhaustive" not in it["attrs"]:
        FAULTS.append(f"{name} is not #[non_exhaustive]")
    return "", [f"{one['name']}: {type_(one['inner']['struct_field'])}" for one in found]


def type_lines(name, it):
    kind, inner = tagged(it["inner"])
    head, body = fields(name, it, inner["kind"]) if kind == "struct" else ("", [])
    if kind == "enum" and "non_exhaustive" not in it["attrs"]:
        FAULTS.append(f"{name} is not #[non_exhaustive]")
    for variant in map(item, inner.get("variants", [])):
        shape = variant["inner"]["variant"]["kind"]
        values, named = fields(f"{name}::{variant['name']}", variant, shape)
        body.append(variant["name"] + values + joined(named, " {{ {} }}"))
    traits, methods = implemented(it)
    if "Debug" not in traits:
        FAULTS.append(f"{name} is not Debug")
    if any("private::" in line for line in [head, *body, *methods]):
        FAULTS.append(f"{name} shows a type that users cannot name")
    title = f"{kind} {name}{generics(inner['generics'])}{head}"
    if set(RECORD) <= set(traits) and JSON in methods:
        title, traits = f"record {name}", [one for one in traits if one not in RECORD]
        methods = [accessor(one) for one in methods if one != JSON]
    return [title + joined(traits, ": {}")] + [f"  {one}" for one in sorted(body) + sorted(methods)]


def implemented(it):
    """The traits and the methods of a type, without those that the compiler gives to all."""
    traits, methods = [], []
    for block in (item(id_)["inner"]["impl"] for id_ in tagged(it["inner"])[1]["impls"]):
        trait, members = block["trait"], [item(id_) for id_ in block["items"]]
        target = block["for"].get("resolved_path", {}).get("id")
        if not trait:
            methods += [member(one["name"], one) for one in members]
        elif block["is_synthetic"]:
            if block["is_negative"] and trait["path"] in AUTO_TRAITS:
                traits.append(f"!{trait['path']}")
        elif block["blanket_impl"] or trait["path"] in ("StructuralPartialEq", "TrivialClone"):
            pass
        elif target == it["id"]:
            items = [member("Item", one) for one in members if one["name"] == "Item"]
            traits.append(path(trait) + joined(items, " {{ {} }}"))
        elif target not in NAMES:
            traits.append(f"{path(trait)} for {type_(block['for'])}")
    return sorted(one for one in traits if not one.startswith("private::")), methods


def accessor(line):
    line = re.sub(r"^fn (\w+)\(self\) -> Option<(.*)>$", r"\1?: \2", line)
    return line.replace("Cow<'a, str>", "Str").replace("<'a>", "").replace("<'a, ", "<")


def walk(module, prefix):
    """Each public name under a module, with its item. A re-export of another crate's has none."""
    for it in map(item, module["inner"]["module"]["items"]):
        name = it["name"]
        if use := it["inner"].get("use"):
            name = use["name"]
            if str(use["id"]) not in DOC["index"]:
                yield prefix, name, it
                continue
            it = item(use["id"])
            if use["is_glob"]:
                yield from walk(it, prefix)
                continue
        if "module" not in it["inner"]:
            yield prefix, name, it
        elif not it["inner"]["module"]["is_stripped"]:
            yield from walk(it, joined(filter(None, [prefix, name]), between="::"))


def lines(name, it):
    kind, inner = tagged(it["inner"])
    if kind in ("struct", "enum"):
        return type_lines(name, it)
    if kind in ("use", "extern_crate"):
        return [f"use {inner.get('source', name)}"]
    if kind == "trait":
        head = f"trait {name}{joined([bounds(inner['bounds'])], ': {}')}"
        return [head] + [f"  {member(one['name'], one)}" for one in map(item, inner["items"])]
    return [member(name, it)]


found = sorted(walk(item(DOC["root"]), ""), key=lambda it: it[:2])
for module, name, it in found:
    NAMES.setdefault(it["id"], f"{module}::{name}".removeprefix("::"))
print(HEADER)
here = None
for module, name, it in found:
    if module != here:
        here = module
        print(f"\nmod {module or 'agentscroll'}")
    print(*lines(name, it), sep="\n")
sys.exit("\n".join(FAULTS) or None)
