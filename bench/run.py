"""Runs the named areas of the benchmark, or all of them: `bench/run logs tables`."""

import importlib
import sys
import tempfile
from pathlib import Path

from harness import Bench


def areas() -> list[str]:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [module.stem for module in modules if "\ndef run(bench: Bench)" in module.read_text()]


def main() -> None:
    for area in sys.argv[1:] or areas():
        if area not in areas():
            sys.exit(f"there is no area `{area}`; there are: {', '.join(areas())}")
        print(f"\n## {area}\n\n| What | metier | Peer | Target | |\n|---|---|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory(prefix="metier-bench-") as scratch:
            importlib.import_module(area).run(Bench(Path(scratch)))


if __name__ == "__main__":
    main()
