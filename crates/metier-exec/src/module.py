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

READS_INPUT = {"stdin", "input", "fileinput"}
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


def named(body: "list[ast.stmt]", name: str) -> Any:
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    return next((node for node in body if isinstance(node, kinds) and node.name == name), None)


def owner(tree: ast.Module, name: str) -> Any:
    """The last class with such a method: a base class stands before the one that is meant."""
    return next((node for node in reversed(tree.body) if isinstance(node, ast.ClassDef) and named(node.body, name)), None)


def load(path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(os.path.basename(path)[:-3], path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def function(tree: ast.Module, module: ModuleType, name: str) -> Any:
    holder = owner(tree, name)
    if named(tree.body, name) or holder is None:
        return getattr(module, name, None)
    if named(holder.body, name).decorator_list and not is_method(named(holder.body, name)):
        return getattr(getattr(module, holder.name), name)
    kind = getattr(module, holder.name)
    ready = next((value for value in vars(module).values() if isinstance(value, kind)), None)
    needed = [] if ready is not None else required(kind.__init__)[1:]
    if needed:
        arguments = ", ".join(f"{argument}=..." for argument in needed)
        lines = f"def run(params):\n    return {holder.name}({arguments}).run(params)"
        fail(
            f"the class {holder.name} needs constructor arguments ({', '.join(needed)}), which metier can't supply",
            f"Add these two lines at the end of {os.path.basename(str(module.__file__))}:\n\n{lines}",
        )
    return getattr(kind() if ready is None else ready, name)


def is_method(node: Any) -> bool:
    return [argument.arg for argument in node.args.args[:1]] == ["self"]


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


def main(mode: str, path: str) -> None:
    with open(path, "rb") as source:
        tree = ast.parse(source.read(), path)
    words = {str(getattr(node, "attr", None) or getattr(node, "id", "")) for node in ast.walk(tree)}
    holder = owner(tree, "run")
    run = named(tree.body, "run") or (holder and named(holder.body, "run"))
    starts_itself = any(isinstance(node, ast.If) and "__main__" in ast.dump(node.test) for node in tree.body)
    takes_parameters = run and any(argument.arg in NAMES_FOR_PARAMETERS for argument in run.args.args)
    reads_stdin = "stdin" in words or (not run and bool(words & READS_INPUT))
    # A `__main__` block that reads nothing is a demonstration, and would answer another question than the caller's.
    is_script = not run or reads_stdin or (starts_itself and bool(words & READS_ARGUMENTS) and not takes_parameters)
    if mode == "run" and is_script:
        return run_as_script(path, words)

    given = json.load(sys.stdin)
    printed = sys.stdout = io.StringIO()
    os.dup2(2, 1)
    module = load(path)
    if mode == "fix":
        fixer = function(tree, module, "param_fixer")
        arguments = [given["params"], given["error"]][: max(1, len(required(fixer)))]
        fixed = settled(fixer(*arguments))
        return reply({"params": given["params"] if fixed is None else fixed})
    result = settled(function(tree, module, "run")(given))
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
