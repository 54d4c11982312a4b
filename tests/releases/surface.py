"""Describes all that a program can be written against.

To keep a release's, run this once on its commit, and never again:

    .venv/bin/python -m tests.releases.surface > tests/releases/vN/surface.json
"""

import ast
import asyncio
import inspect
import json
import os
from importlib import import_module
from pathlib import Path

import django
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

ROOT = Path(__file__).parents[2]
PACKAGES = ("memories", "memoryhub", "policies")
# These run inside Open WebUI, are run rather than imported, or are Django's to load.
NOT_IMPORTED = {"plugins", "__main__", "migrations", "wsgi"}
METHODS = ("get", "post", "put", "patch", "delete")


def parameters(function):
    """As in a signature, with "=" after those that may be left out."""
    listed = []
    for parameter in inspect.signature(function).parameters.values():
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        if parameter.kind == parameter.KEYWORD_ONLY and not any(p[0] == "*" for p in listed):
            listed.append("*")
        optional = "" if parameter.default is parameter.empty else "="
        listed.append(stars + parameter.name + optional)
    return ", ".join(listed)


def describe(thing):
    """The parameters of one of our functions or classes. None for any other value."""
    is_ours = getattr(thing, "__module__", "").startswith(PACKAGES)
    if inspect.isclass(thing):
        thing = thing.__init__
    if is_ours and inspect.isroutine(thing):
        return parameters(thing)
    return None


def names():
    """By module: each public name that it defines, and the members of its classes."""
    found = {}
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if NOT_IMPORTED.isdisjoint(parts):
            module = import_module(".".join(parts).removesuffix(".__init__"))
            body = ast.parse(path.read_text(encoding="utf-8")).body
            # An `__all__` from `aliases` lists an earlier release's names, which that one keeps.
            listed = [*_defined(body), *vars(module).get("__all__", ())]
            found[module.__name__] = {name: describe(look_up(module, name)) for name in listed}
    return found


def look_up(owner, dotted):
    for name in dotted.split("."):
        declared = getattr(owner, "_declared_fields", {}) | getattr(owner, "base_fields", {})
        declared |= getattr(owner, "__dataclass_fields__", {})
        declared |= getattr(owner, "__pydantic_fields__", {})
        owner = declared[name] if name in declared else getattr(owner, name)
    return owner


def _defined(body, prefix=""):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found = [node.name]
        elif isinstance(node, ast.Assign):
            ends = (end for target in node.targets for end in ast.walk(target))
            found = [
                end.id
                for end in ends
                if isinstance(getattr(end, "ctx", None), ast.Store) and isinstance(end, ast.Name)
            ]
        elif isinstance(node, ast.AnnAssign) and node.value:
            found = [node.target.id]
        else:
            found = []
        for name in found:
            if not name.startswith("_") and name != "Meta":
                yield prefix + name
                if isinstance(node, ast.ClassDef):
                    yield from _defined(node.body, f"{prefix}{name}.")


def routes(patterns=None, prefix=""):
    """Each URL pattern with its name and each method that it takes."""
    for pattern in patterns or get_resolver().url_patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
            continue
        yield route
        if pattern.name:
            yield f"{route} is named {pattern.name}"
        view = getattr(pattern.callback, "view_class", None)
        yield from (f"{method.upper()} {route}" for method in METHODS if hasattr(view, method))


def api_fields():
    """Each parameter and field of each operation, with its type and its choices."""
    from drf_spectacular.generators import SchemaGenerator

    schema = SchemaGenerator().get_schema(public=True)
    shapes = schema["components"]["schemas"]
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            where = f"{method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                yield from _fields(parameter["schema"], shapes, f"{where} ?{parameter['name']}")
            bodies = {"request": operation.get("requestBody", {})} | operation["responses"]
            for part, body in bodies.items():
                if part != "4XX":
                    yield f"{where} {part}"
                    for content in body.get("content", {}).values():
                        yield from _fields(content["schema"], shapes, f"{where} {part} ")


def _fields(shape, shapes, path):
    if "$ref" in shape:
        shape = shapes[shape["$ref"].rpartition("/")[2]]
    if "type" in shape:
        yield f"{path}: {shape['type']}"
    yield from (f"{path}={choice}" for choice in shape.get("enum", ()))
    if " request " in path:
        yield from (f"{path}.{name} is required" for name in shape.get("required", ()))
    for part in shape.get("allOf", []) + shape.get("oneOf", []):
        yield from _fields(part, shapes, path)
    if "items" in shape:
        yield from _fields(shape["items"], shapes, f"{path}[]")
    for name, field in shape.get("properties", {}).items():
        yield from _fields(field, shapes, f"{path}.{name}")


def flags():
    for name, app in sorted(get_commands().items()):
        if app.startswith(PACKAGES):
            for action in load_command_class(app, name).create_parser("memoryhub", name)._actions:
                for flag in action.option_strings or [f"<{action.dest}>"]:
                    yield f"{name} {flag}"
                    yield from (f"{name} {flag}={choice}" for choice in action.choices or ())
                    if action.required:
                        yield f"{name} {flag} is required"


def tasks():
    from memoryhub.celery import app

    app.loader.import_default_modules()
    ours = {name: task for name, task in sorted(app.tasks.items()) if name.startswith(PACKAGES)}
    return {name: parameters(task.run) for name, task in ours.items()}


def mcp_tools():
    from memories.mcp.server import server

    for tool in asyncio.run(server.list_tools()):
        yield tool.name
        yield from _fields(tool.input_schema, {}, f"{tool.name} request ")


LISTS = {"routes": routes, "api_fields": api_fields, "flags": flags, "mcp_tools": mcp_tools}

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    lists = {name: sorted(set(read())) for name, read in LISTS.items()}
    print(json.dumps({"names": names(), "tasks": tasks(), **lists}, indent=0))
