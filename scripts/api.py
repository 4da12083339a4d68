"""Lists the public items of the crate from rustdoc's JSON, and checks the rules that they keep.

Usage: api.py target/doc/agentscroll.json > api/rust.txt
"""

import json
import sys

# Every other crate in a signature would tie this one's version to its own.
PUBLIC_CRATES = {"core", "alloc", "std", "agentscroll", "serde_core", "serde_json", "schemars"}
PUBLIC_CRATES |= {"arrow_array", "arrow_schema"}
AUTO_TRAITS = {"Send", "Sync"}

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
    known = DOC["paths"][str(value["id"])]["path"] if str(value["id"]) in DOC["paths"] else None
    if value["id"] in NAMES:
        name = NAMES[value["id"]].removeprefix(f"{here}::").removeprefix("formats::")
    elif known is None or known[0] == "agentscroll":
        name = "(sealed) " + value["path"].split("::")[-1]
    elif known[0] in ("core", "alloc", "std", "serde_core"):
        name = "::".join(known[1:2] * (known[1] in ("io", "fmt") and known[-1] in ("Error", "Result")) + known[-1:])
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
            found.append(it["name"] + joined([bounds(detail["bounds"])], ": {}"))
    for it in value["where_predicates"]:
        if bound := it.get("bound_predicate"):
            found.append(f"where {type_(bound['type'])}: {bounds(bound['bounds'])}")
    return joined(found, "<{}>")


def member(name, it):
    """The line of a function, a constant or an alias."""
    kind, inner = tagged(it["inner"])
    if kind == "function":
        inputs = [type_(of).replace("Self", "self") if n == "self" else type_(of) for n, of in inner["sig"]["inputs"]]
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
        return joined([type_(item(id_)["inner"]["struct_field"]) for id_ in inner if id_], "({})"), []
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
    traits, methods = [], []
    for block in (item(id_)["inner"]["impl"] for id_ in inner["impls"]):
        trait = block["trait"]
        if not trait:
            methods += [member(one["name"], one) for one in map(item, block["items"])]
        elif block["is_synthetic"]:
            traits += [f"!{trait['path']}"] * (block["is_negative"] and trait["path"] in AUTO_TRAITS)
        elif not block["blanket_impl"] and not trait["path"].startswith("Structural"):
            types = [item(id_) for id_ in block["items"] if "assoc_type" in item(id_)["inner"]]
            shown = [member(one["name"], one) for one in types if one["name"] in ("Item", "Target")]
            target = block["for"].get("resolved_path", {}).get("id") == it["id"]
            traits.append(path(trait) + joined(shown, " {{ {} }}") + ("" if target else f" for {type_(block['for'])}"))
    traits = sorted(one for one in traits if not one.startswith("(sealed)"))
    if "Debug" not in traits:
        FAULTS.append(f"{name} is not Debug")
    title = f"{kind} {it['name']}{generics(inner['generics'])}{head}: {joined(traits)}"
    return [title] + [f"  {line}" for line in sorted(body) + sorted(methods)]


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
    if kind == "use":
        return [f"use {inner['source']}"]
    if kind == "trait":
        head = f"trait {name}{joined([bounds(inner['bounds'])], ': {}')}"
        return [head] + [f"  {member(one['name'], one)}" for one in map(item, inner["items"])]
    return [member(name, it)]


found = sorted(walk(item(DOC["root"]), ""), key=lambda it: it[:2])
for module, name, it in found:
    NAMES.setdefault(it["id"], f"{module}::{name}".removeprefix("::"))
print("# The crate with all features. Types are Send and Sync unless marked. `make api` writes this.")
here = None
for module, name, it in found:
    if module != here:
        here = module
        print(f"\nmod {module or 'agentscroll'}")
    print(*lines(name, it), sep="\n")
sys.exit("\n".join(FAULTS) or None)
