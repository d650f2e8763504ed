"""Runs an executor.py or main.py inside the sandbox: `python -c THIS (run | fix) FILE`, with JSON on standard input."""

import ast
import importlib.util
import io
import json
import math
import os
import runpy
import sys
from types import ModuleType
from typing import Any, NoReturn

NOT_THE_SKILLS = {"subprocess", "asyncio", "asyncio.runners"}
SIGNS_OF_A_SCRIPT = ("'__main__'", "'main'", "'print'", "'stdin'")
READS_ARGUMENTS = {"argv", "argparse", "click", "typer"}
NAMES_FOR_PARAMETERS = {"params", "parameters", "args", "arguments", "inputs", "payload"}


def fail(message: str, suggestion: str) -> NoReturn:
    reply({"status": "error", "message": message, "suggestion": suggestion})
    sys.exit(2)


def plain(value: Any) -> Any:
    """What JSON has no form for: NaN, sets, dates, data classes, the values of numpy and pydantic."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, dict):
        return {key if isinstance(key, (str, int)) else str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item) for item in value]
    if hasattr(value, "__dataclass_fields__"):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__}
    for method in ("model_dump", "tolist", "isoformat"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    return str(value)


def reply(value: Any) -> None:
    sys.stdout.flush()
    with open(RESULT, "w", closefd=False) as stream:
        json.dump(plain(value), stream)


def load(path: str) -> ModuleType:
    """As a package of its own folder, so that `from .helper import x` works."""
    folder, name = os.path.split(path)
    spec = importlib.util.spec_from_file_location(name[:-3], path, submodule_search_locations=[folder])
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def function(module: ModuleType, name: str) -> Any:
    """The module's function of this name, or the method of its last class with one: a base class stands first."""
    own = vars(module)
    classes = [kind for kind in own.values() if isinstance(kind, type) and kind.__module__ == module.__name__]
    kind: Any = next((kind for kind in reversed(classes) if hasattr(kind, name)), None)
    if kind is None or getattr(own.get(name), "__module__", "subprocess") not in NOT_THE_SKILLS:
        return own.get(name)
    if required(getattr(kind, name))[:1] != ["self"]:
        return getattr(kind, name)
    ready = next((value for value in own.values() if isinstance(value, kind)), None)
    needed = required(kind.__init__)[1:] if ready is None else []
    if needed:
        arguments = ", ".join(f"{argument}=..." for argument in needed)
        lines = f"def run(params):\n    return {kind.__name__}({arguments}).run(params)"
        fail(
            f"the class {kind.__name__} needs constructor arguments ({', '.join(needed)}), which metier can't supply",
            f"Add these two lines at the end of {os.path.basename(str(module.__file__))}:\n\n{lines}",
        )
    return getattr(kind() if ready is None else ready, name)


def required(callee: Any) -> "list[str]":
    """The names of the arguments that have no default. Importing `inspect` would take longer than most scripts run."""
    code = getattr(callee, "__code__", None)
    if code is None:
        return []
    positional = code.co_varnames[: code.co_argcount - len(callee.__defaults__ or ())]
    keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    names = [*positional, *(name for name in keywords if name not in (callee.__kwdefaults__ or {}))]
    return names[1:] if hasattr(callee, "__self__") else names


def settled(result: Any) -> Any:
    if hasattr(result, "__await__"):
        import asyncio

        return asyncio.run(result)
    return result


def run_as_script(path: str, words: "set[str]") -> None:
    sys.argv = [path]
    if "stdin" not in words and words & READS_ARGUMENTS:
        text = sys.stdin.read()
        sys.argv += flags(json.loads(text)) if words & READS_ARGUMENTS - {"argv"} else [text]
    runpy.run_path(path, run_name="__main__")


def flags(params: "dict[str, Any]") -> "list[str]":
    given = {name: value for name, value in params.items() if value is not False and value is not None}
    text = {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}
    return [f"--{name}" if value is True else f"--{name}={text[name]}" for name, value in given.items()]


def arguments_of_run(tree: ast.Module) -> "list[str] | None":
    """None where the module has no `run`."""
    methods = [member for node in tree.body if isinstance(node, ast.ClassDef) for member in node.body]
    for node in [*tree.body, *methods]:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name == "run":
            return [argument.arg for argument in node.args.args]
        imported = node.names if isinstance(node, ast.ImportFrom) and node.module not in NOT_THE_SKILLS else []
        assigned = [getattr(target, "id", "") for target in getattr(node, "targets", [])]
        if "run" in [*assigned, *(alias.asname or alias.name for alias in imported)]:
            return []
    return None


def is_script(tree: ast.Module, words: "set[str]") -> bool:
    """A `__main__` block that reads nothing is a demonstration, and would answer another question than the caller's."""
    arguments = arguments_of_run(tree)
    if arguments is None:
        return True
    statements = [node for node in tree.body if isinstance(node, (ast.If, ast.Expr, ast.Assign, ast.Try))]
    has_output = any(sign in ast.dump(node) for node in statements for sign in SIGNS_OF_A_SCRIPT)
    has_other_input = bool(words & READS_ARGUMENTS) and not NAMES_FOR_PARAMETERS & set(arguments)
    return has_output and ("stdin" in words or has_other_input)


def call(run: Any, params: "dict[str, Any]") -> Any:
    """`run(params)`, or `run(a, b)` by the parameters' names."""
    code = getattr(run, "__code__", None)
    names = code.co_varnames[hasattr(run, "__self__") : code.co_argcount] if code else []
    by_name = bool(names) and names[0] not in NAMES_FOR_PARAMETERS and any(name in params for name in names)
    return settled(run(**params) if by_name else run(params))


def main(mode: str, path: str) -> None:
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    words = {str(getattr(node, "attr", None) or getattr(node, "id", "")) for node in ast.walk(tree)}
    if mode == "run" and is_script(tree, words):
        return run_as_script(path, words)

    given = json.load(sys.stdin)
    printed = sys.stdout = io.StringIO()
    os.dup2(2, 1)
    module = load(path)
    if mode == "fix":
        fixer = function(module, "param_fixer")
        arguments = [given["params"], given["error"]][: max(1, len(required(fixer)))]
        fixed = settled(fixer(*arguments))
        return reply({"params": given["params"] if fixed is None else fixed})
    result = call(function(module, "run"), given)
    if result is None:
        os.write(RESULT, printed.getvalue().encode())
    else:
        reply(result)


RESULT = os.dup(1)
try:
    main(sys.argv[1], sys.argv[2])
except Exception as error:
    import traceback

    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    sys.exit("".join(traceback.format_list(frames) + traceback.format_exception_only(type(error), error)))
