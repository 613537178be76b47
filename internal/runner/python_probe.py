# Prints why this Python would import the project's code from somewhere other than the folder under test.
import importlib.util
import os
import sys

root, mode = os.path.realpath(sys.argv[1]), sys.argv[2]
checkout = os.environ.get("LAYERS_CHECKOUT", root)


def is_same(first, second):
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def is_installed(path):
    return "site-packages" in path or "dist-packages" in path


paths = [os.path.abspath(path) for path in sys.path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        paths += list(getattr(module, "MAPPING", {}).values())

for path in paths:
    if checkout == root or is_installed(path) or not (path + "/").startswith(checkout + "/"):
        continue
    own = os.path.join(root, os.path.relpath(path, checkout))
    if os.path.isdir(path) and not is_same(path, own) and own not in paths[: paths.index(path)]:
        print("Python imports from %s, which is the checkout's code and not the worktree's." % path)

if mode == "installed" and os.path.isdir("src"):
    for name in sorted(os.listdir("src")):
        if not os.path.isfile(os.path.join("src", name, "__init__.py")):
            continue
        spec = importlib.util.find_spec(name)
        if spec and spec.origin and is_installed(spec.origin) and not is_same(spec.origin, os.path.join("src", name, "__init__.py")):
            print("Python imports %s from %s, which is an installed copy and not src/%s." % (name, os.path.dirname(spec.origin), name))
            print("Install the project with `pip install -e .`, or start the check with PYTHONPATH=src.")
