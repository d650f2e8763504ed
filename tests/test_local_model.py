"""The loop against a real model in llama.cpp. A model this small proves the protocols, not the quality of answers."""

import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from conftest import TOOLS, free_port, wait_for

HERE = Path(__file__).parent / "local_model"
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
MANIFEST = """
actions:
  lookup:
    description: Get the current weather in a city.
    input: {type: object, required: [city], properties: {city: {type: string}}}
    run: [echo, "It is 17 degrees and raining."]
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def llama():
    """The base URL of a llama.cpp server."""
    weights = TOOLS / "smollm2-360m.gguf"
    if not weights.exists():
        from huggingface_hub import snapshot_download

        folder = snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])
        partial = weights.with_suffix(".part")
        subprocess.run([sys.executable, HERE / "convert.py", folder, partial], check=True)
        partial.rename(weights)
    port = free_port()
    words = [TOOLS / "bin/llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port)]
    words += ["--ctx-size", "4096", "--parallel", "1", "--jinja", "--chat-template-file", HERE / "chat.jinja"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: urllib.request.urlopen(f"http://127.0.0.1:{port}/health"), seconds=180)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_real_model_calls_an_action_and_the_run_replays(home, llama, protocol):
    example = '{"name": "weather__lookup", "arguments": {"city": "Oslo"}}'
    body = f"Call the function first:\n<tool_call>\n{example}\n</tool_call>\nWhen its response comes, tell the user."
    folder = home.skill("weather", "Tells the weather in a city.", body, under="skills")
    (folder / "metier.yaml").write_text(MANIFEST)
    home.env |= {"METIER_SKILLS": "skills", "METIER_MODEL": "smollm2", "METIER_BASE_URL": llama}
    home.env |= {"METIER_PROTOCOL": protocol, "METIER_TEMPERATURE": "0", "METIER_MAX_REPLY": "80"}

    streamed = home.run("ask", "/weather What is the weather in Paris?", "--max-steps", "2", timeout=600).stdout
    run = home.json("runs", "last")
    calls = [step for step in run["steps"] if step["type"] == "call"]
    replies = [step for step in run["steps"] if step["type"] == "reply"]
    assert calls and calls[0]["outcome"]["status"] == "ok", run["steps"]
    assert "17" in run["answer"] and run["answer"].strip() in streamed
    assert replies[1]["tokens"]["cached"] > replies[0]["tokens"]["input"] / 2, "the prompt's prefix was not reused"
    assert home.json("replay", "last")["same"]
