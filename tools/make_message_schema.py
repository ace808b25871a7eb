#!/usr/bin/env python3
"""Generate integrations/agents/claude_code/recording/messages.schema.json from the Anthropic Python SDK's types.

The SDK's source is read as a type checker reads it, and never imported. Stored banks depend
on the sheets that this schema gives, so the SDK's version stays fixed.
"""

import argparse
import ast
import functools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

SDK = "anthropic==1.8.0"
OUTPUT = harness.ROOT / "integrations/agents/claude_code/recording/messages.schema.json"
ROOTS = {
    ("message_create_params", "MessageCreateParamsBase"): "system tools messages",
    ("beta_message", "BetaMessage"): "content stop_reason stop_sequence stop_details"
    " input_transformations context_management",
}
SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
SCALARS |= {"datetime": "string", "date": "string"}
SEQUENCES = {"List", "Iterable", "Sequence", "SequenceNotStr", "list"}
FILES = {"Base64FileInput", "FileTypes", "PathLike", "IO"}

Schema = dict[str, Any]
Named = tuple[Path, str]  # A module's file, and a name in it.


def statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If) and "TYPE_CHECKING" in ast.unparse(statement.test):
            yield from statements(statement.body)
        else:
            yield statement


@functools.cache
def bindings(module: Path) -> dict[str, ast.ClassDef | ast.expr | Named]:
    """Return what each name of a module is: a class, an alias, or a name of another module."""
    found: dict[str, ast.ClassDef | ast.expr | Named] = {}
    for statement in statements(ast.parse(module.read_text()).body):
        match statement:
            case ast.ClassDef(name=name):
                found[name] = statement
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                found[name] = value
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                found[name] = value
            case ast.ImportFrom(module=path, level=level, names=names) if level:
                other = module.parents[level - 1].joinpath(*(path or "").split("."))
                other = other / "__init__.py" if other.is_dir() else other.with_suffix(".py")
                found |= {each.asname or each.name: (other, each.name) for each in names}
    return found


def origin(module: Path, name: str) -> Named:
    bound = bindings(module).get(name)
    return origin(*bound) if isinstance(bound, tuple) else (module, name)


def subscripted(node: ast.expr) -> tuple[str, list[ast.expr]]:
    if not isinstance(node, ast.Subscript):
        return "", []
    inner = node.slice
    return ast.unparse(node.value), inner.elts if isinstance(inner, ast.Tuple) else [inner]


class Generator:
    def __init__(self) -> None:
        self.definitions: Schema = {}

    def reference(self, module: Path, name: str) -> Schema:
        module, name = origin(module, name)
        is_exported = origin(module.with_name("__init__.py"), name) == (module, name)
        key = name if is_exported else f"{module.stem}.{name}"
        if key not in self.definitions:
            self.definitions[key] = {}
            bound = bindings(module)[name]
            if isinstance(bound, ast.expr):
                self.definitions[key] = self.of_type(module, bound)
            else:
                self.definitions[key] = self.of_class(module, name)
        return {"$ref": f"#/definitions/{key}"}

    def of_class(self, module: Path, name: str) -> Schema:
        found = {
            key: field for key, field in fields(module, name).items() if key != "cache_control"
        }
        properties = {key: self.of_type(*field[:2]) for key, field in found.items()}
        required = [key for key, field in found.items() if field[2]]
        schema: Schema = {"type": "object", "properties": properties}
        return schema | ({"required": required} if required else {})

    def of_type(self, module: Path, node: ast.expr) -> Schema:
        match node:
            case ast.Constant(value=None):
                return {"type": "null"}
            case ast.Constant(value=str(text)):
                return self.of_type(module, ast.parse(text, mode="eval").body)
            case ast.Name(id="object"):
                return {}
            case ast.Name(id=name) if name in SCALARS:
                return {"type": SCALARS[name]}
            case ast.Name(id=name):
                return self.reference(module, name)
        generic, arguments = subscripted(node)
        if generic in ("Required", "NotRequired", "Annotated"):
            return self.of_type(module, arguments[0])
        if generic == "Literal":
            values = [ast.literal_eval(each) for each in arguments]
            (of_type,) = {SCALARS[type(value).__name__] for value in values}
            return {"type": of_type, "enum": values}
        inner = [self.of_type(module, it) for it in arguments if ast.unparse(it) not in FILES]
        if generic == "Union":
            return {"anyOf": inner} if len(inner) > 1 else inner[0]
        if generic == "Optional":
            return {"anyOf": [inner[0], {"type": "null"}]}
        if generic in SEQUENCES:
            return {"type": "array", "items": inner[0]}
        if generic == "Dict":
            return {"type": "object", "additionalProperties": inner[1]}
        sys.exit(f"{module}: no rule for the type {ast.unparse(node)}")


def fields(module: Path, name: str) -> dict[str, tuple[Path, ast.expr, bool]]:
    """Return each field's module and type, and whether it is required. Inherited ones come first."""
    module, name = origin(module, name)
    bound = bindings(module).get(name)
    found: dict[str, Any] = {}
    if isinstance(bound, ast.Call):  # TypedDict("Name", {...}), for names that are keywords.
        members, keywords = bound.args[1], bound.keywords
        assert isinstance(members, ast.Dict)
        own = [(ast.literal_eval(k), v, None) for k, v in zip(members.keys, members.values) if k]
    elif isinstance(bound, ast.ClassDef) and "types" in module.parts:
        for base in bound.bases:
            found |= fields(module, ast.unparse(base))
        annotated = [it for it in statements(bound.body) if isinstance(it, ast.AnnAssign)]
        own = [(ast.unparse(it.target), it.annotation, it.value) for it in annotated]  # type: ignore[misc]
        keywords = bound.keywords
    else:
        return {}
    is_total = not any(ast.unparse(each) == "total=False" for each in keywords)
    for key, annotation, default in own:
        has_default = default is not None
        if isinstance(default, ast.Call):  # FieldInfo(alias=..., default=...)
            options = {each.arg: each.value for each in default.keywords}
            key = ast.literal_eval(options["alias"]) if "alias" in options else key
            has_default = "default" in options
        marked = subscripted(annotation)[0]
        is_required = marked == "Required" or (
            is_total and marked != "NotRequired" and not has_default
        )
        if not key.startswith("__"):
            found[key] = (module, annotation, is_required)
    return found


def generate() -> str:
    packages = harness.environment(SDK).parent
    beta = next(packages.glob("lib/*/site-packages/anthropic/types/beta"))
    generator = Generator()
    roots: dict[str, Any] = {}
    for (module, name), members in ROOTS.items():
        found = fields(beta / f"{module}.py", name)
        roots |= {member: generator.of_type(*found[member][:2]) for member in members.split()}

    def one_per_line(schemas: Schema) -> str:
        return ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in schemas.items())

    comment = (
        f"Generated by tools/{Path(__file__).name} from the beta types of {SDK} (MIT). Do not edit."
    )
    return (
        f'{{"$schema": "http://json-schema.org/draft-07/schema#",\n "$comment": "{comment}",\n'
        f' "properties": {{\n{one_per_line(roots)}}},\n'
        f' "definitions": {{\n{one_per_line(generator.definitions)}}}}}\n'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only compare with the committed file")
    if not parser.parse_args().check:
        OUTPUT.write_text(generate())
    elif OUTPUT.read_text() != generate():
        sys.exit(f"{OUTPUT} is not what the generator gives")


if __name__ == "__main__":
    main()
