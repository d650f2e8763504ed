"""The cost of one sandboxed call, beside `srt`, Anthropic's sandbox runtime."""

import ctypes
import json
import os
import statistics
import subprocess

from harness import Bench, Words, ms

MANIFEST = """
actions:
  nothing: {run: [/bin/true]}
  python: {run: [/usr/bin/python3, -c, pass]}
  forks: {run: [/bin/sh, -c, 'for n in $(seq 300); do /bin/true; done']}
  hundred: {steps: [{use: nothing, each: range(100)}]}
"""


def whole_cost(bench: Bench, words: Words) -> float:
    """CPU time with no launcher in between, and with the helpers that the program leaves for others to reap."""
    set_child_subreaper = 36
    ctypes.CDLL(None).prctl(set_child_subreaper, 1)
    child = subprocess.Popen(words, env=bench.env, cwd=bench.scratch, stdout=subprocess.DEVNULL)
    total = 0.0
    try:
        while True:
            process, status, usage = os.wait4(-1, 0)
            total += usage.ru_utime + usage.ru_stime
            if process == child.pid:
                child.returncode = os.waitstatus_to_exitcode(status)
    except ChildProcessError:
        ctypes.CDLL(None).prctl(set_child_subreaper, 0)
    if child.returncode != 0:
        raise RuntimeError(f"{words} exited {child.returncode}")
    return total


def run(bench: Bench) -> None:
    skill = bench.scratch / "executor/lab"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: lab\ndescription: Does nothing.\n---\n")
    (skill / "metier.yaml").write_text(MANIFEST)
    settings = bench.scratch / "srt.json"
    network: dict[str, list[str]] = {"allowedDomains": [], "deniedDomains": []}
    files: dict[str, list[str]] = {"denyRead": [], "allowWrite": [], "denyWrite": []}
    settings.write_text(json.dumps({"network": network, "filesystem": files}))

    def cost(words: Words, runs: int) -> float:
        return statistics.median([whole_cost(bench, words) for _ in range(runs + 1)][1:])

    def ours(action: str, runs: int) -> float:
        return cost([bench.binary, "run", f"lab:{action}", "--skills", skill.parent], runs)

    nothing = ours("nothing", 41)
    srt = cost([bench.peer("srt"), "--settings", settings, "/bin/true"], 7)
    factor = srt / nothing
    bench.row("`run` of /bin/true, CPU", f"{ms(nothing)} ({factor:.1f}x)", f"srt {ms(srt)}", "20x", factor >= 20)
    bare = cost(["/usr/bin/python3", "-c", "pass"], 21)
    bench.row("`run` of `python3 -c pass`, CPU", ms(ours("python", 21)), f"bare {ms(bare)}")
    bare = cost(["/bin/sh", "-c", "for n in $(seq 300); do /bin/true; done"], 5)
    bench.row("A script that starts 300 processes, CPU", ms(ours("forks", 5)), f"bare {ms(bare)}")
    bench.row("One more step of a flow, CPU", ms((ours("hundred", 3) - nothing) / 99))
