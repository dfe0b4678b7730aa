"""Print public dotted names, sampled with a seed. Run it with the project's own Python: SEED COUNT PACKAGE...

It imports the packages, so that the sample owes nothing to docmux. A public name is one in a public module's
`__all__`; without that, a class or function that the module, or for a package its distribution, defines.
Such a class's own members count too, and those of its private bases. Each package gives an equal share.
"""

import contextlib
import importlib
import inspect
import io
import pkgutil
import random
import sys
import warnings


def modules(name):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            module = importlib.import_module(name)
    except BaseException:  # It needs an extra, or another system.
        return
    yield name, module
    for each in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if each.name.isidentifier() and each.name[0] != "_" and each.name not in ("tests", "conftest"):
            yield from modules(f"{name}.{each.name}")


def members(kind):
    for base in kind.__mro__:
        if base is not kind and not base.__name__.startswith("_"):
            return
        yield from (name for name in vars(base) if not name.startswith("_"))


def names(package):
    for name, module in modules(package):
        listed = vars(module).get("__all__")
        for key in list(vars(module)) if listed is None else listed:
            try:
                value = getattr(module, key)
                home = getattr(value, "__module__", None) or ""
                is_class, is_function = inspect.isclass(value), inspect.isroutine(value)
            except BaseException:  # A proxy, outside its context.
                continue
            is_own = home == name or (
                hasattr(module, "__path__") and home.lstrip("_").split(".")[0] == package
            )
            if key.startswith("_") or (listed is None and not (is_own and (is_class or is_function))):
                continue
            yield f"{name}.{key}"
            yield from (f"{name}.{key}.{member}" for member in (members(value) if is_class else ()))


warnings.simplefilter("ignore")
seed, count, *packages = sys.argv[1:]
if "django" in packages:
    # Most of it cannot be imported before it is set up.
    import django.conf

    apps = ["auth", "contenttypes", "sessions", "admin", "sites"]
    django.conf.settings.configure(INSTALLED_APPS=[f"django.contrib.{app}" for app in apps])
    django.setup()
chance = random.Random(int(seed))
for package in packages:
    found = sorted(set(names(package)))
    print(*chance.sample(found, min(len(found), int(count) // len(packages))), sep="\n")
