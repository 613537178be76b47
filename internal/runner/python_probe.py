# Prints why this Python would import the project's code from somewhere other than the folder under test.
import importlib.util
import os
import sys

# After the root come the modes. "module" says that the tests start with `python -m`, which puts the current folder on the
# path. "exact" says that they do not change the path themselves.
root, modes = os.path.realpath(sys.argv[1]), sys.argv[2:]
if "module" not in modes:
    del sys.path[0]
checkout = os.environ.get("LAYERS_CHECKOUT", root)


def is_same(first, second):
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def is_installed(path):
    return "site-packages" in path or "dist-packages" in path


def check_leads_here(path, is_shadowed):
    if checkout == root or is_installed(path) or not (path + "/").startswith(checkout + "/"):
        return
    own = os.path.normpath(os.path.join(root, os.path.relpath(path, checkout)))
    if os.path.exists(path) and not is_same(path, own) and not is_shadowed(own):
        print("Python imports from %s, which is the checkout's code and not the worktree's." % path)
        print("Keep the virtual environment in the checkout, or start the check with PYTHONPATH=%s." % os.path.relpath(own, root))


paths = [os.path.abspath(path) for path in sys.path]
for index, path in enumerate(paths):
    check_leads_here(path, lambda own: own in paths[:index])

# setuptools maps each package of an editable install to its folder. Python asks that only after the path.
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for path in getattr(module, "MAPPING", {}).values():
            check_leads_here(path, lambda own: os.path.dirname(own) in paths)

if "exact" in modes and os.path.isdir("src"):
    for name in sorted(os.listdir("src")):
        if not os.path.isfile(os.path.join("src", name, "__init__.py")):
            continue
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and is_installed(spec.origin) and not is_same(spec.origin, os.path.join("src", name, "__init__.py")):
            print("Python imports %s from %s, which is an installed copy and not src/%s." % (name, os.path.dirname(spec.origin), name))
            print("Install the project with `pip install -e .`, or start the check with PYTHONPATH=src.")
