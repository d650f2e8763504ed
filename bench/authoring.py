"""`lint` beside the reference validator and agnix, and `test` beside one start of skillport."""

import json
import sys
from collections import Counter
from pathlib import Path

from harness import ROOT, Bench, ms
from skills_ref import validate

# Its command takes one skill, and a process for each would only measure Python's start.
VALIDATE_ALL = "import sys, pathlib, skills_ref; [skills_ref.validate(p) for p in pathlib.Path(sys.argv[1]).iterdir()]"


def agreement(bench: Bench) -> None:
    roots = [bench.data / "whole-skills", *sorted(bench.data.glob("routing/*/skills"))]
    found = bench.metier("lint", "--strict", "--select", "spec", *roots)["diagnostics"]
    ours = {Path(fault["path"]).parent: fault["rule"] for fault in found if fault["severity"] == "error"}
    theirs = {file.parent: validate(file.parent) for root in roots for file in root.rglob("SKILL.md")}
    differing = [folder for folder, faults in theirs.items() if bool(faults) != (folder in ours)]
    share = 1 - len(differing) / len(theirs)
    rejected = f"rejects {sum(map(bool, theirs.values()))}"
    bench.row(f"Agreement with skills-ref, {len(theirs)} skills", f"{share:.1%}", rejected, "98%", share >= 0.98)
    kinds = Counter(ours.get(folder) or f"skills-ref alone: {theirs[folder][0][:60]}" for folder in differing)
    for kind, count in kinds.most_common():
        bench.row(f"They differ on {kind}", str(count))
    report = bench.metier("lint", roots[0])
    warned = {fault["skill"] for fault in report["diagnostics"]}
    bench.row("Whole published skills with any diagnostic", f"{len(warned)} of {report['skills']}")


def lint_speed(bench: Bench) -> None:
    for count in (1, 100, 2000):
        library = bench.library(count)
        ours = bench.time([bench.binary, "lint", library], runs=5).cpu
        peers: dict[str, tuple[list[str | Path], int]] = {
            "skills-ref": ([sys.executable, "-c", VALIDATE_ALL, library], 3),
            "agnix": ([bench.peer("agnix"), library], 15),
        }
        for name, (words, factor) in peers.items():
            theirs = bench.time(words, runs=1 if count == 2000 else 3, warmups=0).cpu
            target, met = (f"{factor} times", theirs >= factor * ours) if count == 2000 else ("", None)
            bench.row(f"`lint`, {count} skills", ms(ours), f"{name} {ms(theirs)} ({theirs / ours:.1f}x)", target, met)


def trigger_speed(bench: Bench) -> None:
    data = bench.data / "routing/nvidia"
    rows = [json.loads(line) for line in (data / "queries.jsonl").read_text().splitlines()]
    cases = [{"query": row["query"], "expected_skill": row["expect"]} for row in rows if row["kind"] == "positive"]
    file = bench.scratch / "triggers.json"
    file.write_text(json.dumps(cases[:1000]))
    words: list[str | Path] = [bench.binary, "test", file, "--skills", data / "skills"]
    cold = bench.time(words, runs=1, warmups=0).cpu
    ours = bench.time(words, runs=5).cpu
    theirs = bench.time([bench.peer("skillport"), "validate", bench.library(1)], runs=3).cpu
    bench.row("1,000 trigger cases, 342 skills", ms(ours), f"skillport starts in {ms(theirs)}", "less", ours < theirs)
    bench.row("The same, with no cache", ms(cold))


def spark_evaluation(bench: Bench) -> None:
    metrics = bench.metier("eval", ROOT / "examples/spark-eval/evals.json")["arms"][0]["metrics"]
    for name in ("precision", "recall", "correct", "success"):
        bench.row(
            f"Spark evaluation, no model: {name}", "{value:.0%} ({low:.0%} to {high:.0%})".format(**metrics[name])
        )


def run(bench: Bench) -> None:
    agreement(bench)
    lint_speed(bench)
    trigger_speed(bench)
    spark_evaluation(bench)
