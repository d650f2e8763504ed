"""The example in examples/genkit."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT, TOOLS, wait_for
from scripted_model import calls, says
from serving import BODY, REQUEST, write_skill

pytestmark = pytest.mark.slow
FILES = [{"name": "draft.txt", "text": "one two three"}]


@pytest.fixture
def start(home, serve):
    write_skill(home)
    server = serve("--skills", "skills")
    folder = shutil.copytree(
        ROOT / "examples/genkit", home.work / "flow", ignore=shutil.ignore_patterns("node_modules")
    )
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    processes = []

    def start(**env):
        env = {**home.env, "METIER_URL": server.url, "METIER_TOKEN": server.token, **env}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(["node", "main.js"], cwd=folder, env=env, **pipes))

        def flow(**given):
            print(json.dumps(given), file=processes[-1].stdin, flush=True)
            return json.loads(processes[-1].stdout.readline())

        return flow

    yield start
    for process in processes:
        process.communicate(timeout=60)
        assert process.returncode == 0


def test_the_flow_checks_its_input_runs_a_skill_and_sees_an_edit(home, start):
    flow = start()
    assert "request" in flow(request=3)["error"]
    assert flow(request="Capital of France?")["skill"] is None
    assert flow(request=REQUEST, params={"file": "draft.txt"}, files=FILES)["data"]["words"] == 3
    assert BODY in flow(request=REQUEST)["answer"]
    write_skill(home, "Second version.")
    wait_for(lambda: "Second version." in flow(request=REQUEST)["answer"])


def test_a_model_in_the_flow_calls_the_skill(start, model):
    model.replies = [calls("run_skill", name="word-tally", params={"file": "draft.txt"}, files=FILES), says("Three.")]
    assert start(MODEL="scripted", MODEL_URL=f"{model.url}/v1")(request=REQUEST)["answer"] == "Three."
    assert BODY in json.dumps(model.received[0].body)
    assert json.loads(model.received[1].body["messages"][-1]["content"])["data"]["words"] == 3
