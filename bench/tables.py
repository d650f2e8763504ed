"""`diff-compare` on two shuffled CSV files with no key given, beside a DuckDB join that is told the key."""

import json
import random
import subprocess
import sys
from pathlib import Path

from harness import Bench, Words, ms

HEADER = "id,name,email,city,status,quantity,price,rate,joined,note"
CITIES = ["Paris", "Rome", "Oslo", "Lisbon", "Vienna", "Beijing", "Chengdu", "Austin"]
PEER = """
import duckdb, json, sys
old, new, header = sys.argv[1:]
differs = " or ".join(f"o.{name} is distinct from n.{name}" for name in header.split(",")[1:])
counts = duckdb.sql(f'''
    select count(*) filter (o.id is null), count(*) filter (n.id is null), count(*) filter (o.id = n.id and ({differs}))
    from read_csv('{old}') o full outer join read_csv('{new}') n on o.id = n.id''').fetchall()[0]
print(json.dumps(dict(zip(["added", "removed", "changed"], counts))))
"""


def line(number: int, raised: int = 0) -> str:
    mixed = number * 2654435761 % 2**32
    return (
        f"{number},User {mixed % 99991},u{mixed}@example.com,{CITIES[mixed % 8]},{'open' if mixed % 3 else 'closed'},"
        f"{mixed % 500},{mixed % 9000 + raised}.{mixed % 97:02},0.{mixed % 89:02},"
        f"20{mixed % 13 + 10}-{mixed % 11 + 1:02}-{mixed % 28 + 1:02},lot {mixed % 1009}\n"
    )


def write_pair(folder: Path, rows: int) -> tuple[Path, Path]:
    """Of the rows, 0.5% are removed, as many are added, and 1% change."""
    shuffle = random.Random(6).shuffle
    paths = folder / f"old-{rows}.csv", folder / f"new-{rows}.csv"
    for is_new, path in enumerate(paths):
        numbers = list(range(is_new * rows // 200, rows + is_new * rows // 200))
        shuffle(numbers)
        with path.open("w") as file:
            file.write(f"{HEADER}\n")
            file.writelines(line(number, is_new * (number % 100 == 7)) for number in numbers)
    return paths


def run(bench: Bench) -> None:
    for rows in (1_000, 1_000_000):
        old, new = write_pair(bench.scratch, rows)
        arguments: Words = ["run", "diff-compare", f"old={old}", f"new={new}"]
        peer: Words = [sys.executable, "-c", PEER, old, new, HEADER]
        data = bench.metier(*arguments)["data"]
        expected = json.loads(subprocess.run(peer, capture_output=True, check=True).stdout.splitlines()[-1])
        if (data["key"], data["counts"]) != (["id"], expected):
            raise RuntimeError(f"key {data['key']} and counts {data['counts']}, where DuckDB has {expected}")
        ours = bench.time([bench.binary, "--json", *arguments], runs=5, warmups=0)
        theirs = bench.time(peer, runs=3, warmups=0)
        what = f"`diff-compare`, {rows:,} rows of 10 columns"
        bench.row(f"{what}: CPU", ms(ours.cpu), f"DuckDB {ms(theirs.cpu)}", "half", ours.cpu <= theirs.cpu / 2)
        memory = f"{ours.memory:.0f} MiB", f"DuckDB {theirs.memory:.0f} MiB"
        bench.row(f"{what}: memory", *memory, "less", ours.memory < theirs.memory)
