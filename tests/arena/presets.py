"""Runs one preset's real program, confined, against the mock service. `presets.rs` starts this with only loopback."""

import json
import math
import os
import socket
import subprocess
import sys
from pathlib import Path

import mock_service
from mock_service import TOKENS_IN, TOKENS_OUT, WORD


def settings(preset, url):
    """What points the agent at the mock."""
    if preset == "claude-code":
        return {"env": {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_MAX_RETRIES": "0"}}
    if preset == "codex":
        provider = f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="KEY",stream_max_retries=0}}'
        # Unlike the others, --add-dir is an option that `codex exec resume` does not take.
        arguments = ["-c", provider, "-c", "model_provider=mock", "--model", "mock", "--add-dir", "/tmp"]
        return {"env": {"KEY": "dummy"}, "arguments": arguments}
    if preset == "gemini-cli":
        (Path.home() / ".gemini").mkdir(exist_ok=True)
        (Path.home() / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
        return {"env": {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}, "arguments": ["--model=mock"]}
    provider = {"name": "mistral", "api_base": f"{url}/v1", "api_key_env_var": "MISTRAL_API_KEY", "backend": "mistral"}
    return {"env": {"MISTRAL_API_KEY": "dummy", "VIBE_PROVIDERS": json.dumps([provider])}}


def trial(preset, server, out):
    own = settings(preset, f"http://127.0.0.1:{server.server_port}")
    lines = ['task = "fibre"', 'inputs = ["town"]', "time = 120", "[conditions.goal]"]
    lines += ['goal = "stored"', "[agents.real]", f'preset = "{preset}"']
    lines += [f"arguments = {json.dumps(own.get('arguments', []))}", "[agents.real.env]"]
    lines += [f"{name} = {json.dumps(value)}" for name, value in own["env"].items()]
    Path("plan.toml").write_text("\n".join(lines))
    command = [os.environ["RINGWRIGHT"], "bench", "run", "plan.toml", "--out", out, "--json"]
    record = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["trials"][0]
    print(Path(out, "trials/real.goal.1/transcript.txt").read_text()[-6000:], record, file=sys.stderr)
    return record


def main(preset):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    server = mock_service.start()
    reach = f"import socket; socket.create_connection(('127.0.0.1', {server.server_port}))"
    mock_service.SHELL += f'; python3 -c "{reach}" && touch online'
    record = trial(preset, server, "working")
    assert Path("working/trials/real.goal.1/work/online").exists(), "its shell has no network"
    assert (record["score"], record["rounds"], record["fault"]) == (12, 2, None)
    assert any("not reached yet" in request and WORD in request for request in server.requests), "it did not resume"
    tokens = [record["usage"]["input_tokens"], record["usage"]["output_tokens"]]
    served = [len(server.requests) * TOKENS_IN, len(server.requests) * TOKENS_OUT]
    assert tokens == ([None, None] if preset == "mistral-vibe" else served), served
    if preset == "claude-code":
        events = Path("working/trials/real.goal.1/transcript.txt").read_text().splitlines()
        first_round = next(json.loads(event) for event in events if "total_cost_usd" in event)
        each_token = first_round["total_cost_usd"] / first_round["usage"]["input_tokens"]
        assert math.isclose(record["usage"]["cost_usd"], each_token * served[0])
    server.is_failing = True
    assert trial(preset, server, "failing")["fault"].startswith("service")


if __name__ == "__main__":
    main(sys.argv[1])
