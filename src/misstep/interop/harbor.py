"""Writes a suite as Harbor tasks. The agent's container, the oracle and the verifier are three images."""

import json
import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from importlib.metadata import requires, version
from pathlib import Path
from string import Template

from pydantic import ConfigDict

from misstep.core.predictor import Brief
from misstep.core.records import Identified, View
from misstep.core.suite import KEYS, TASKS, Suite
from misstep.core.track import Track
from misstep.core.writing import new_folder
from misstep.predictors.agents import workspace
from misstep.predictors.agents.harnesses import PORT
from misstep.sandbox.bubblewrap import COMMANDS, WORKSPACE

_CODE = "misstep.zip"
_PROBE_LOG = "/var/log/oracle/probes.json"

_TASK = """\
schema_version = "1.4"
artifacts = [{artifacts}]

[task]
name = "misstep/{kind}-{id}"
description = "Predict how one particular student gets things wrong."

[metadata]
suite = "{fingerprint}"
probes = {probes}

[agent]
timeout_sec = {seconds}
user = "agent"
network_mode = "allowlist"
allowed_hosts = ["api.anthropic.com", "api.openai.com"]

[verifier]
timeout_sec = 120
environment_mode = "separate"

[environment]
cpus = 1
memory_mb = 2048
"""
_AGENT_IMAGE = f"""\
FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl python3 \\
    && useradd --create-home --shell /bin/bash agent && install -d -o agent {WORKSPACE}
COPY --chown=agent workspace/ {WORKSPACE}/
WORKDIR {WORKSPACE}
"""
_PRIVATE_IMAGE = """\
FROM python:3.12-slim
COPY requirements.txt /tmp/
RUN pip install --no-cache-dir -r /tmp/requirements.txt
COPY . {home}/
"""
_COMPOSE = f"""\
services:
  main:
    depends_on:
      oracle:
        condition: service_healthy
  oracle:
    build: ./oracle
    command: ["sh", "/oracle/serve.sh"]
    healthcheck:
      test: ["CMD", "test", "-f", "{_PROBE_LOG}"]
      interval: 1s
      retries: 60
"""
_SCRIPT = Template(f"""\
#!/bin/sh
# The variables let this run outside a container too.
here=$(cd "$(dirname "$0")" && pwd)
log=${{PROBE_LOG:-{_PROBE_LOG}}}
PYTHONPATH="$here/{_CODE}" exec python3 -m misstep.interop.harbor_services $service "$here/suite" "$log" $more
""")


class _AsWritten(Identified):
    model_config = ConfigDict(extra="allow")


def write_tasks(track: Track, view: View, seconds: float, out: Path) -> None:
    suite = track.suite
    with new_folder(out) as draft:
        code = _pack_code(draft.with_name(f"{draft.name}.zip"))
        requirements = "".join(f"{line}\n" for line in _requirements())
        for task, key in zip(suite.records(_AsWritten, TASKS), suite.records(_AsWritten, KEYS), strict=True):
            folder, brief = draft / task.id, track.brief(task.id, view)
            _write(folder, _public_files(suite, brief, view, seconds))
            # Without the seed, a task's images tell nothing of the other tasks.
            alone = Suite.assemble(suite.header.model_copy(update={"size": 1, "students": 1}), "", [task], [key])
            for context, files in _private_images(view).items():
                _write(folder / context, files | {"requirements.txt": requirements})
                alone.save(folder / context / "suite")
                _share(code, folder / context / _CODE)


def _public_files(suite: Suite, brief: Brief, view: View, seconds: float) -> dict[str, str | bytes]:
    artifacts = [json.dumps(f"{WORKSPACE}/{brief.answer_file.name}")]
    given = workspace.workspace_files(brief, seconds)
    files: dict[str, str | bytes] = {f"environment/workspace/{name}": content for name, content in given.items()}
    image = _AGENT_IMAGE
    if brief.oracle:
        artifacts.append(f'{{ source = "{_PROBE_LOG}", service = "oracle" }}')
        image += f"COPY probe {COMMANDS}/probe\n"
        # Where Harbor restricts the network, all of a task's services share one address.
        files["environment/probe"] = workspace.probe_command(f"127.0.0.1:{PORT}", f"oracle:{PORT}")
        files["environment/docker-compose.yaml"] = _COMPOSE
    config = _TASK.format(
        artifacts=", ".join(artifacts),
        kind=suite.header.kind,
        id=brief.task.id,
        fingerprint=suite.header.fingerprint,
        probes=view.probes,
        seconds=float(seconds),
    )
    return files | {
        "instruction.md": given[workspace.INSTRUCTIONS],
        "task.toml": config,
        "environment/Dockerfile": image,
    }


def _private_images(view: View) -> dict[str, dict[str, str]]:
    verify = f'"${{WORKSPACE:-{WORKSPACE}}}" "${{REWARD:-/logs/verifier/reward.json}}"'
    serve = f'{view.probes} "${{LISTEN:-0.0.0.0:{PORT}}}"'
    verifier = {
        "Dockerfile": _PRIVATE_IMAGE.format(home="/tests"),
        "test.sh": _SCRIPT.safe_substitute(service="verify", more=verify),
    }
    oracle = {
        "Dockerfile": _PRIVATE_IMAGE.format(home="/oracle"),
        "serve.sh": _SCRIPT.safe_substitute(service="oracle", more=serve),
    }
    return {"tests": verifier} | ({"environment/oracle": oracle} if view.probes else {})


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        if data.startswith(b"#!"):
            (folder / name).chmod(0o755)


def _pack_code(path: Path) -> Path:
    """The oracle and the verifier run this very code, so their scores cannot drift from ours."""
    package = Path(__file__).parents[1]
    with zipfile.ZipFile(path, "w") as archive:
        for source in sorted(package.rglob("*")):
            if source.is_file() and "__pycache__" not in source.parts:
                # A ZipInfo has a fixed date, so the same suite gives the same files.
                entry = zipfile.ZipInfo(source.relative_to(package.parent).as_posix())
                archive.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)
    return path


def _share(source: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, copy)


def _requirements() -> Iterator[str]:
    for requirement in requires("misstep") or []:
        if ";" not in requirement and (name := re.match(r"[\w.-]+", requirement)):
            yield f"{name[0]}=={version(name[0])}"
