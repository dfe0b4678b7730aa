"""Print what the interpreter says of sampled names, a JSON line each. Run it with the project's own Python.

    members SEED COUNT PACKAGE...   `Class.member` names that are written in Python, and not made by a factory
    standard SEED COUNT             public names of the standard library, and their classes' members

It imports the packages, so that nothing here owes anything to docmux.
"""

import contextlib
import functools
import importlib
import inspect
import io
import json
import os
import pkgutil
import random
import re
import sys
import warnings

# Importing these runs a program or opens a browser; the others are tests and demonstrations.
NOT_LIBRARY = {"antigravity", "this", "idlelib", "turtledemo", "test", "tests", "conftest", "pydoc_data"}


def modules(name):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            module = importlib.import_module(name)
    except BaseException:  # It needs an extra, or another system.
        return
    yield name, module
    for each in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if each.name.isidentifier() and each.name[0] != "_" and each.name not in NOT_LIBRARY:
            yield from modules(f"{name}.{each.name}")


def exports(package):
    """What `__all__` lists; without it, the classes and functions that the module or its private half defines."""
    for name, module in modules(package):
        listed = vars(module).get("__all__")
        for key in list(vars(module)) if listed is None else listed:
            with contextlib.suppress(Exception):  # A proxy, outside its context.
                value = getattr(module, key)
                home = (getattr(value, "__module__", None) or "").lstrip("_")
                is_own = home == name or (hasattr(module, "__path__") and home.split(".")[0] == package)
                is_defined = is_own and (inspect.isclass(value) or inspect.isroutine(value))
                if key[0] != "_" and (listed is not None or is_defined):
                    yield f"{name}.{key}", value


def function_behind(member):
    for attribute in (
        "fget",
        "__func__",
        "func" if isinstance(member, functools.cached_property) else "fget",
    ):
        member = getattr(member, attribute, member)
    member = inspect.unwrap(member)
    if not inspect.isfunction(member) or not os.path.isfile(member.__code__.co_filename):
        return None
    return None if "<locals>" in member.__code__.co_qualname else member


@functools.cache
def classes_in(module):
    with contextlib.suppress(OSError, TypeError, KeyError):
        return set(re.findall(r"^ *class (\w+)", inspect.getsource(sys.modules[module]), re.M))
    return set()


def is_written(kind):
    """Whether a `class` statement makes it. One that passes for another module's is taken to be."""
    home = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return home.endswith("__init__.py") or kind.__name__ in classes_in(kind.__module__)


def members(package):
    seen = set()
    for name, kind in exports(package):
        if not inspect.isclass(kind) or kind in seen or not is_written(kind):
            continue
        seen.add(kind)
        for key in sorted({key for base in kind.__mro__ for key in vars(base) if key[0] != "_"}):
            with contextlib.suppress(Exception):
                member = next(vars(base)[key] for base in kind.__mro__ if key in vars(base))
                if function := function_behind(member):
                    is_called = callable(member) or isinstance(member, classmethod | staticmethod)
                    parameters = list(inspect.signature(function).parameters.values())
                    if not isinstance(member, staticmethod) and parameters[0].kind < 2:
                        del parameters[0]
                    yield {
                        "name": f"{name}.{key}",
                        "file": os.path.realpath(function.__code__.co_filename),
                        "line": function.__code__.co_firstlineno,
                        "parameters": [each.name for each in parameters if is_called],
                    }


def standard():
    for package in sorted(name for name in sys.stdlib_module_names - NOT_LIBRARY if name[0] != "_"):
        for name, value in exports(package):
            name = name.removeprefix("builtins.")
            yield {"name": name}
            keys = vars(value) if inspect.isclass(value) else ()
            yield from ({"name": f"{name}.{key}"} for key in keys if key[0] != "_")


warnings.simplefilter("ignore")
what, seed, count, *packages = sys.argv[1:]
if "django" in packages:
    # Most of it cannot be imported before it is set up.
    import django.conf

    apps = ["auth", "contenttypes", "sessions", "admin", "sites"]
    django.conf.settings.configure(INSTALLED_APPS=[f"django.contrib.{app}" for app in apps])
    django.setup()
groups = (
    sorted((list(members(each)) for each in packages), key=len) if what == "members" else [list(standard())]
)
chance, left = random.Random(int(seed)), int(count)
# Each package gives an equal share, and the larger make up for those that have too few.
for number, group in enumerate(groups):
    share = min(len(group), left // (len(groups) - number))
    left -= share
    for row in chance.sample(sorted(group, key=lambda row: row["name"]), share):
        print(json.dumps(row))
