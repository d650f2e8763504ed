"""The cost of one sandboxed call, beside `srt`, the sandbox of Claude Code."""

import json

from harness import Bench, ms

MANIFEST = """
actions:
  nothing: {run: [/bin/true]}
  python: {run: [/usr/bin/python3, -c, pass]}
  forks: {run: [/bin/sh, -c, 'for n in $(seq 300); do /bin/true; done']}
  hundred: {steps: [{use: nothing, each: range(100)}]}
"""


def run(bench: Bench) -> None:
    skill = bench.scratch / "executor/lab"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: lab\ndescription: Does nothing.\n---\n")
    (skill / "metier.yaml").write_text(MANIFEST)
    settings = bench.scratch / "srt.json"
    network: dict[str, list[str]] = {"allowedDomains": [], "deniedDomains": []}
    files: dict[str, list[str]] = {"denyRead": [], "allowWrite": [], "denyWrite": []}
    settings.write_text(json.dumps({"network": network, "filesystem": files}))

    def ours(action: str, runs: int) -> float:
        return bench.time([bench.binary, "run", f"lab:{action}", "--skills", skill.parent], runs, statuses=[0]).cpu

    nothing = ours("nothing", 41)
    srt = bench.time([bench.peer("srt"), "--settings", settings, "/bin/true"], 7, statuses=[0]).cpu
    factor = srt / nothing
    bench.row("`run` of /bin/true, CPU", f"{ms(nothing)} ({factor:.0f}x)", f"srt {ms(srt)}", "20x", factor >= 20)
    bench.row("`run` of `python3 -c pass`, CPU", ms(ours("python", 21)), f"bare {ms(bench.python_start().cpu)}")
    bare = bench.time(["/bin/sh", "-c", "for n in $(seq 300); do /bin/true; done"], 5).cpu
    bench.row("A script that starts 300 processes, CPU", ms(ours("forks", 5)), f"bare {ms(bare)}")
    bench.row("One more step of a flow, CPU", ms((ours("hundred", 3) - nothing) / 99))
