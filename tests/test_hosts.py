"""The hook and MCP in the real hosts. Each has an empty home and environment, and a network of loopback alone.

The model refuses every request, which ends the host: what counts is what the host sent.
"""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BINARY, ROOT, TOOLS

PROMPT = "Write the release notes for version 4"
PROGRAMS = TOOLS / "node_modules/.bin"
COMMANDS = {
    "claude-code": [
        "ANTHROPIC_BASE_URL=MODEL_URL",
        "ANTHROPIC_API_KEY=scripted",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
        "DISABLE_TELEMETRY=1",
        PROGRAMS / "claude",
        "--print",
    ],
    "codex": [
        PROGRAMS / "codex",
        "exec",
        "--skip-git-repo-check",
        # What a user does in /hooks, for the one hook that this test wrote.
        "--dangerously-bypass-hook-trust",
        *("-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"),
        *("-c", "model=scripted", "-c", "model_provider=scripted"),
        *("-c", 'model_providers.scripted={name="scripted",base_url="MODEL_URL/v1",wire_api="responses"}'),
    ],
    "gemini": [
        "GOOGLE_GEMINI_BASE_URL=MODEL_URL",
        "GEMINI_API_KEY=scripted",
        "GEMINI_CLI_TRUST_WORKSPACE=true",
        PROGRAMS / "gemini",
        *("--model", "gemini-2.5-flash", "--prompt"),
    ],
}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}


def isolated(home, *command):
    done = subprocess.run(
        ["unshare", "--map-root-user", "--net", sys.executable, ROOT / "tests/isolated_host.py"] + ["env", *command],
        env={**home.env, "PATH": f"{TOOLS / 'bin'}:{home.env['PATH']}:/usr/sbin"},
        cwd=home.work,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def sent_by(host, home):
    result = isolated(home, *COMMANDS[host], PROMPT)
    sent = "\n".join(result["sent"])
    assert PROMPT in sent, result["printed"]
    return sent


@pytest.mark.slow
@pytest.mark.parametrize("host", COMMANDS)
def test_the_skill_reaches_the_model_whole(home, host):
    # Just under the hosts' limit, and in a folder that no host reads by itself.
    body = "FIRST-LINE " + "Group the changes by audience. " * 310 + "LAST-LINE"
    home.skill("release-notes", "Writes release notes for a version.", body, under="team")
    home.write(Path(home.env["METIER_HOME"], "metier.toml"), 'hook_deadline = "9s"')
    home.write(Path(home.env["HOME"], ".gemini/settings.json"), json.dumps(GEMINI_SETTINGS))
    home.run("setup", host, "--apply", "--bundled", "--skills", "team")
    sent = sent_by(host, home)
    assert body in sent
    assert "log-analyzer" in sent, "the host lists the bundled skills"

    home.run("setup", host, "--undo")
    sent = sent_by(host, home)
    assert "FIRST-LINE" not in sent and "log-analyzer" not in sent


@pytest.mark.slow
@pytest.mark.parametrize(
    "host, options", [("claude-code", COMMANDS["claude-code"][:-1]), ("codex", COMMANDS["codex"][:1])]
)
def test_the_tools_reach_the_model_over_mcp(home, host, options):
    if host == "codex":
        home.write(Path(home.env["HOME"], ".codex/config.toml"), "analytics.enabled = false")
    isolated(home, *options, "mcp", "add", "metier", "--", BINARY, "mcp")
    assert "find_skills" in sent_by(host, home)
