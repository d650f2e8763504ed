"""The log skills beside grep, lnav and Drain3: speed, memory, tokens, grouping, and the server triage's accuracy."""

import csv
import json
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig
from harness import Bench, ms

MB = 1_000_000
USERS = ["ann", "bo", "chen", "dara", "emil", "fay", "gus", "hana", "ivo", "jun"]
ROUTINE = [
    "INFO  [http-{t}] c.e.shop.Api - GET /api/orders/{n} completed with status 200 in {t} ms",
    "INFO  [http-{t}] c.e.shop.Session - Session {h} opened for user {u} from 10.0.{t}.{t}",
    "DEBUG [pool-{t}] c.e.shop.Cache - Cache hit for key product:{n}, {n} entries in memory",
    "INFO  [pool-{t}] c.e.shop.Orders - Order {n} placed with {t} items, total {n}.50",
    "INFO  [kafka-{t}] c.e.shop.Events - Committed offset {n} on partition orders-{t}",
    "DEBUG [http-{t}] c.e.shop.Db - Executed query in {t} ms, fetched {t} rows",
]
FRAMES = "".join(f"\n\tat com.example.shop.Layer{depth}.call(Layer{depth}.java:{depth + 40})" for depth in range(8))
ERRORS = [
    "ERROR [http-{t}] c.e.shop.Orders - Could not place order {n}\njava.lang.NullPointerException: no coupon" + FRAMES,
    "ERROR [http-{t}] c.e.shop.Pay - Charge {h} failed\njava.lang.RuntimeException: gateway"
    + FRAMES
    + "\nCaused by: java.net.SocketTimeoutException: Read timed out\n\t... 8 more",
    "ERROR [pool-{t}] c.e.shop.Stock - Connection to 10.0.{t}.{t}:6379 refused",
    "ERROR [http-{t}] c.e.shop.Api - Rejected request {h} of user {u}: invalid signature",
]
WARNING = "WARN  [pool-{t}] c.e.shop.Mail - Retrying message {h}, attempt {t}"


def write_log(path: Path, megabytes: int) -> int:
    """A service's log in which 1.5% of the records are errors and 1% warnings. Returns the number of errors."""
    rng = random.Random(1)
    forms = rng.choices(ROUTINE, k=9750) + rng.choices(ERRORS, k=150) + [WARNING] * 100
    rng.shuffle(forms)
    block = "".join(
        f"@{index // 167:02}.{index % 1000:03} "
        + form.format(t=rng.randrange(99), n=rng.randrange(10**6), h=rng.randbytes(8).hex(), u=rng.choice(USERS))
        + "\n"
        for index, form in enumerate(forms)
    )
    minutes = 0
    with path.open("w") as log:
        while log.tell() < megabytes * MB:
            log.write(block.replace("@", time.strftime("%Y-%m-%d %H:%M:", time.gmtime(1_772_323_200 + minutes * 60))))
            minutes += 1
    return minutes * 150


def write_spark_log(path: Path, data: Path, megabytes: int) -> None:
    """Real INFO lines of Spark drivers, and 1.5% errors. Capital letters are common in it, which slows grep."""
    drivers = sorted(data.glob("spark-runs/*/logs/driver.log"))
    lines = [line for log in drivers for line in log.read_text(errors="replace").splitlines()]
    routine = [line for line in lines if line[17:23] == " INFO " and "Exception" not in line and "Error" not in line]
    rng = random.Random(1)
    error = "27/01/02 10:01:22 ERROR Executor: Exception in task 1.0 in stage 1.0\njava.io.IOException: reset" + FRAMES
    block = "".join((error if rng.random() < 0.015 else rng.choice(routine)) + "\n" for _ in range(20_000))
    with path.open("w") as log:
        while log.tell() < megabytes * MB:
            log.write(block)


def beside_grep(bench: Bench, log: Path, kind: str) -> float:
    """Returns the analyser's time."""
    for action, parameter, factor in [("server-log-triage", "log", 8), ("log-analyzer", "log_source", 3)]:
        grep = bench.time(["grep", "-c", "ERROR", log]).cpu
        ours = bench.time([bench.binary, "run", action, f"{parameter}={log}"], runs=7).cpu
        figure = f"{ms(ours)}, {ours / grep:.1f}x"
        bench.row(f"{action}, 200 MB of {kind}", figure, f"grep -c {ms(grep)}", f"<= {factor}x", ours <= factor * grep)
    return ours


def drain(lines: Iterable[str]) -> list[int]:
    miner = TemplateMiner(config=TemplateMinerConfig())
    return [miner.add_log_message(line)["cluster_id"] for line in lines]


def speed(bench: Bench) -> None:
    small, large, huge = (bench.scratch / f"{name}.log" for name in ("small", "large", "huge"))
    write_log(small, 5)
    errors = write_log(large, 200)
    analyze: list[str | Path] = [bench.binary, "run", "log-analyzer"]

    outcome = bench.metier("run", "log-analyzer", f"log_source={large}")
    counted = outcome["data"]["total_errors"]
    bench.row("log-analyzer, errors in 200 MB", str(counted), f"{errors} written", "equal", counted == errors)
    tokens = bench.tokens(json.dumps(outcome))
    bench.row("log-analyzer, tokens for 200 MB", str(tokens), "", "< 2,000", tokens < 2000)

    write_spark_log(huge, bench.data, 200)
    beside_grep(bench, huge, "Spark's lines")
    ours = beside_grep(bench, large, "a service's lines")
    query = ";SELECT count(*) FROM all_logs WHERE log_level = 'error'"
    lnav = bench.time([bench.peer("lnav"), "-n", "-c", query, large], runs=1, warmups=0).cpu
    bench.row("log-analyzer, 200 MB", ms(ours), f"lnav {ms(lnav)}", "10x faster", ours * 10 <= lnav)
    quick, python = bench.time([*analyze, f"log_source={small}"]).cpu, bench.python_start().cpu
    bench.row("log-analyzer, 5 MB", ms(quick), f"python3 -c pass {ms(python)}")

    patterns = bench.time([bench.binary, "run", "log-analyzer:patterns", f"log_source={large}"], runs=3).cpu
    start = time.process_time()
    with large.open() as lines:
        drain(lines)
    peer = time.process_time() - start
    bench.row("patterns, 200 MB", ms(patterns), f"Drain3 {ms(peer)}", "20x faster", patterns * 20 <= peer)

    with huge.open("wb") as whole:
        for _ in range(10):
            with large.open("rb") as part:
                shutil.copyfileobj(part, whole)
    for action in ("log-analyzer", "log-analyzer:patterns", "server-log-triage"):
        parameter = "log" if action.startswith("server") else "log_source"
        memory = bench.time([bench.binary, "run", action, f"{parameter}={huge}"], runs=1, warmups=0).memory
        bench.row(f"{action}, memory at 2 GB", f"{memory:.0f} MiB", "", "< 100 MB", memory < 95)
    huge.unlink()


def groups(labels: Iterable[Hashable]) -> set[frozenset[int]]:
    members = defaultdict(set)
    for line, label in enumerate(labels, 1):
        members[label].add(line)
    return {frozenset(lines) for lines in members.values()}


def grouping(bench: Bench) -> None:
    """Loghub's measure: the share of lines whose group holds exactly the lines of their true event.

    Each system is a pair of files in Loghub's layout, under `loghub/` in the data folder.
    """
    scores = []
    for labels in sorted(bench.data.glob("loghub/*/*.log_structured.csv")):
        log = labels.with_name(labels.name.removesuffix("_structured.csv"))
        with labels.open(newline="") as rows:
            truth = groups(row["EventId"] for row in csv.DictReader(rows))
        found = bench.metier("run", "log-analyzer:patterns", f"log_source={log}", "top_n=0", "lines=true")
        ours = {frozenset(pattern["lines"]) for pattern in found["data"]["patterns"]}
        theirs = groups(drain(log.read_text().splitlines()))
        scores.append([sum(map(len, truth & guess)) / sum(map(len, truth)) for guess in (ours, theirs)])
    if not scores:
        bench.row("patterns, grouping accuracy", "not measured: no loghub/ in the data folder", "", ">= 0.87")
        return
    mean, peer = (sum(column) / len(scores) for column in zip(*scores, strict=True))
    what = f"patterns, grouping accuracy on {len(scores)} systems"
    bench.row(what, f"{mean:.3f}", f"Drain3 {peer:.3f}", ">= 0.87", mean >= 0.87)


def triage(bench: Bench) -> None:
    right = wrong = 0
    labels = sorted(bench.data.glob("server-reports/*/label.json"))
    for path in labels:
        label = json.loads(path.read_text())
        family = bench.metier("run", "server-log-triage", f"log={path.with_name('input.log')}")["data"]["family"]
        is_right = family in [label["family"], *label.get("also", [])]
        right += is_right
        wrong += not is_right and family != "unknown"
    met = right >= 0.85 * len(labels) and wrong <= 0.07 * len(labels)
    figures = f"{right} right, {wrong} wrong of {len(labels)}"
    bench.row("server-log-triage, family", figures, "", ">= 85% right, <= 7% wrong", met)


def run(bench: Bench) -> None:
    triage(bench)
    grouping(bench)
    speed(bench)
