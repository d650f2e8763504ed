"""Two replicas on one PostgreSQL under load, through reloads, a `kill -9` and a restart of the database."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness import Bench, ms

TOKEN = "for-the-benchmark-only"
NOBODY = 65534


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.user = NOBODY if os.geteuid() == 0 else None
        if self.user:
            os.chown(folder, NOBODY, NOBODY)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgres://metier@127.0.0.1:{self.port}/postgres"
        self.call("initdb", "--no-sync", "--auth=trust", "--username=metier", "--encoding=UTF8", "--no-locale")

    def call(self, program: str, *words: str) -> str:
        path = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]])
        env = {"PATH": path, "PGDATA": str(self.folder / "data")}
        return subprocess.check_output([program, *words], user=self.user, cwd=self.folder, env=env, text=True)

    def start(self) -> None:
        self.call("pg_ctl", "start", "--log=log", "-o", f"-h 127.0.0.1 -p {self.port} -c unix_socket_directories=")

    def stop(self) -> None:
        self.call("pg_ctl", "stop", "--mode=fast")

    def run_ids(self) -> set[str]:
        return set(self.call("psql", self.url, "-Atc", "select id from runs").split())


@contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        database = Postgres(Path(folder))
        database.start()
        try:
            yield database
        finally:
            database.stop()


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address, timeout=60)

    def send(self, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        self.connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status != 200:
            raise http.client.HTTPException(f"{path}: {response.status} {text[:300]!r}")
        return json.loads(text)


@contextmanager
def replica(bench: Bench, name: str, skills: Path, journal: str) -> Iterator[tuple[subprocess.Popen[bytes], str]]:
    env = {**bench.env, "METIER_HOME": str(bench.scratch / name), "METIER_TOKEN": TOKEN, "METIER_JOURNAL": journal}
    words = [str(bench.binary), "serve", "--json", "--listen", "127.0.0.1:0", "--skills", str(skills)]
    with open(bench.scratch / f"{name}.log", "w") as log:
        server = subprocess.Popen(words, env=env, cwd=bench.scratch, stdout=subprocess.PIPE, stderr=log)
    try:
        assert server.stdout is not None
        yield server, json.loads(server.stdout.readline())["url"].removeprefix("http://")
    finally:
        server.kill()
        server.wait()


def publish(skills: Path, version: int) -> None:
    """Swaps in a skill whose manifest, script and data file each hold the version, and deletes the one before."""
    folder = skills.with_name(f"version-{version}")
    folder.mkdir()
    (folder / "SKILL.md").write_text(f"---\nname: versioned\ndescription: Version {version}\n---\nRun it.\n")
    (folder / "metier.yaml").write_text(f"actions: {{tell: {{run: [sh, tell.sh, '{version}']}}}}")
    (folder / "tell.sh").write_text(f'sleep 0.01; read v < "$METIER_SKILL_DIR/data"; echo "[$1, {version}, $v]"')
    (folder / "data").write_text(f"{version}\n")
    skills.with_name("next").symlink_to(folder)
    skills.with_name("next").replace(skills / "versioned")
    shutil.rmtree(skills.with_name(f"version-{version - 1}"), ignore_errors=True)


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=lambda: {"route": [], "run": []})
    run_ids: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def p99(self, kind: str) -> float:
        return sorted(self.seconds[kind])[len(self.seconds[kind]) * 99 // 100]


@contextmanager
def load(address: str, kinds: list[str]) -> Iterator[Tally]:
    """One connection for each of `kinds`, each sending its next request 5 ms after an answer."""
    tally, stop = Tally(), threading.Event()

    def work(kind: str) -> None:
        client = Client(address)
        while not stop.wait(0.005):
            start = time.perf_counter()
            try:
                if kind == "route":
                    assert client.send("/v1/route", {"query": "/versioned speed up pandas on a GPU"})["selected"]
                else:
                    outcome = client.send("/v1/skills/versioned/run", {"params": {}})
                    tally.run_ids.append(outcome["run_id"])
                    assert outcome["status"] == "ok" and len(set(outcome["data"])) == 1, outcome
            except (OSError, http.client.HTTPException, AssertionError) as fault:
                tally.faults.append(repr(fault))
                return
            tally.seconds[kind].append(time.perf_counter() - start)

    workers = [threading.Thread(target=work, args=(kind,)) for kind in kinds]
    for worker in workers:
        worker.start()
    try:
        yield tally
    finally:
        stop.set()
        for worker in workers:
            worker.join()


@dataclass
class Trial:
    calm: Tally
    reloading: Tally
    stormy: Tally
    delays: list[float]
    missing: set[str]
    shared: bool


def trial(bench: Bench, skills: Path, reloads: int, calm_seconds: float) -> Trial:
    """Half of the reloads come alone, and half with the faults."""
    kinds, delays = ["route", "route", "run", "run"], []
    publish(skills, 0)
    with ExitStack() as stack:
        database = stack.enter_context(postgres())
        _, survivor = stack.enter_context(replica(bench, "survivor", skills, database.url))
        victim, victims_address = stack.enter_context(replica(bench, "victim", skills, database.url))
        victims_run = Client(victims_address).send("/v1/skills/versioned/run", {"params": {}})["run_id"]
        stack.enter_context(load(victims_address, ["route", "run"]))

        def reload(versions: range) -> None:
            client = Client(survivor)
            for version in versions:
                publish(skills, version)
                start = time.perf_counter()
                while client.send("/v1/skills/versioned")["description"] != f"Version {version}":
                    assert time.perf_counter() - start < 60, "an edit never went live"
                    time.sleep(0.01)
                delays.append(time.perf_counter() - start)

        with load(survivor, kinds) as calm:
            time.sleep(calm_seconds)
        with load(survivor, kinds) as reloading:
            reload(range(1, reloads // 2))
        with load(survivor, kinds) as stormy:
            victim.kill()
            database.stop()
            reload(range(reloads // 2, reloads * 3 // 4))
            database.start()
            reload(range(reloads * 3 // 4, reloads + 1))
        answered = {*calm.run_ids, *reloading.run_ids, *stormy.run_ids}
        deadline = time.monotonic() + 30
        while (missing := answered - database.run_ids()) and time.monotonic() < deadline:
            time.sleep(0.2)
        shared = False
        with suppress(http.client.HTTPException):
            shared = bool(Client(survivor).send(f"/v1/runs/{victims_run}"))
        return Trial(calm, reloading, stormy, delays, missing, shared)


def run(bench: Bench) -> None:
    done = trial(bench, bench.library(2000), reloads=200, calm_seconds=10)
    phases = [done.calm, done.reloading, done.stormy]
    faults = [fault for phase in phases for fault in phase.faults]
    answers = sum(len(seconds) for phase in phases for seconds in phase.seconds.values())
    bench.row("Failed or mixed answers of the survivor", f"{len(faults)} of {answers} {faults}", "", "0", not faults)
    runs = sum(len(phase.run_ids) for phase in phases)
    bench.row("Its runs missing from the journal", f"{len(done.missing)} of {runs}", "", "0", not done.missing)
    for kind in ["route", "run"]:
        during, without = done.reloading.p99(kind), done.calm.p99(kind)
        bench.row(f"p99 of a {kind} during reloads", ms(during), f"{ms(without)} without", "2×", during <= 2 * without)
    delays = sorted(done.delays)
    ours = f"{ms(delays[len(delays) // 2])}, at most {ms(delays[-1])}"
    bench.row("From an edit until it is live, 2,000 skills", ours, "", "1 s", delays[-1] <= 1)
