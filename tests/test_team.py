"""Servers that a team shares: replicas on one PostgreSQL, and a source that is followed."""

import json
import subprocess
from contextlib import contextmanager

import team
from conftest import BINARY, wait_for
from harness import Bench


def test_a_survivor_answers_and_records_everything(tmp_path):
    bench = Bench(tmp_path)
    bench.binary = BINARY
    (tmp_path / "skills").mkdir()
    done = team.trial(bench, tmp_path / "skills", reloads=16, calm_seconds=0.5)
    for phase in [done.calm, done.reloading, done.stormy]:
        assert phase.faults == [] and phase.run_ids
    assert done.missing == set() and done.shared


@contextmanager
def following(home, source):
    words = [BINARY, "serve", "--json", "--listen", "127.0.0.1:0", "--follow", source, "--ttl", "200ms"]
    with open(home.work / "log", "w") as log:
        env = {**home.env, "METIER_TOKEN": team.TOKEN}
        server = subprocess.Popen(words, env=env, cwd=home.work, stdout=subprocess.PIPE, stderr=log)
    try:
        yield team.Client(json.loads(server.stdout.readline())["url"].removeprefix("http://"))
    finally:
        server.kill()
        server.wait()


def test_a_followed_repository_outlasts_a_bad_commit_and_an_outage(home):
    upstream = home.work / "upstream"

    def commit(description):
        home.skill("deploy", description, under="upstream")
        home.skill("other", "Never changes", under="upstream")
        for words in [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Change"]]:
            git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
            subprocess.run([*git, *words], cwd=upstream, env=home.env, check=True, capture_output=True)

    def described(client):
        return client.send("/v1/skills/deploy")["description"]

    def logged(text):
        return text in (home.work / "log").read_text()

    commit("One")
    with following(home, f"file://{upstream}") as client:
        assert described(client) == "One"
        commit('"Never closed')
        problems = wait_for(lambda: client.send("/v1/skills")["problems"])
        assert "last good version" in problems[0]["message"] and logged("last good version")
        assert described(client) == "One"
        commit("Two")
        wait_for(lambda: described(client) == "Two")
    upstream.rename(home.work / "gone")
    with following(home, f"file://{upstream}") as client:
        wait_for(lambda: logged("last good copy stays in use"))
        assert described(client) == "Two"
