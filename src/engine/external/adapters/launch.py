"""The program of `python -c`: builds the package from the sources on the first line of input."""

import sys

# `-c` puts the working folder first on the path, where a study's neighbour could pose as a module.
sys.path[:] = [folder for folder in sys.path if folder]

import json  # noqa: E402
import types  # noqa: E402

PACKAGE = "stiction_adapters"


def load(name: str, source: str) -> types.ModuleType:
    module = sys.modules[f"{PACKAGE}.{name}"] = types.ModuleType(f"{PACKAGE}.{name}")
    module.__package__ = PACKAGE
    vars(module)["__source__"] = source
    exec(compile(source, f"{name}.py", "exec"), module.__dict__)
    return module


if sys.version_info < (3, 10):  # noqa: UP036 (the user's Python may be any)
    print(json.dumps({"protocol": 1, "missing": sys.executable + " is older than Python 3.10"}))
    sys.exit()

sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
# Each module follows those that it imports. The last of the shared ones is the server.
shared, own = json.loads(sys.stdin.buffer.readline())
server = [load(*module) for module in shared][-1]
server.serve(lambda: [load(*module) for module in own][-1].ENGINE)
