"""The oracle and the verifier of an exported Harbor task. Each is given a suite of one task."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from misstep.core.machine import Machine
from misstep.core.records import Reply, View
from misstep.core.suite import Suite
from misstep.core.track import Track
from misstep.core.writing import write_lines
from misstep.predictors.agents.workspace import answer_probe, read_answer
from misstep.tracks import track_for

_MAX_PROBE_BYTES = 1 << 16


def serve_oracle(suite: str, log: str, probes: str, address: str) -> None:
    """The log appears once the oracle listens, and is how the verifier learns of the probes."""
    track, task = _open(suite)
    oracle = track.brief(task, View(probes=int(probes))).oracle
    one_at_a_time = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        timeout = 30

        def do_POST(self) -> None:
            size = self.headers.get("content-length", "")
            body = self.rfile.read(min(int(size), _MAX_PROBE_BYTES) if size.isdecimal() else 0)
            assert oracle
            with one_at_a_time:
                status, result = answer_probe(oracle, body)
                write_lines(Path(log), [json.dumps(oracle.log).encode()])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(result).encode())

    host, _, port = address.rpartition(":")
    with ThreadingHTTPServer((host, int(port)), Handler) as server:
        print(f"listening on {host}:{server.server_port}", flush=True)
        write_lines(Path(log), [b"[]"])
        server.serve_forever()


def verify(suite: str, log: str, workspace: str, reward: str) -> None:
    """The reward is the suite's headline. Every metric, and whether the answer was valid, go beside it."""
    track, task = _open(suite)
    reply = ""
    if Path(workspace).is_dir():
        reply = read_answer(track.brief(task, View()), os.open(workspace, os.O_RDONLY)).reply or ""
    probes = json.loads(Path(log).read_bytes()) if Path(log).exists() else []
    with track.grader() as grader:
        grade = grader.grade(Reply(task=task, reply=reply, probes=probes))
    print(grade.invalid or "the answer is valid")
    scores = {"reward": grade.metrics[track.metrics[0].name], "valid": int(not grade.invalid), **grade.metrics}
    write_lines(Path(reward), [json.dumps(scores).encode()])


def _open(folder: str) -> tuple[Track, str]:
    suite = Suite.open(Path(folder))
    track = track_for(suite.header.kind)(suite, Machine(progress=False))
    [task] = track.students()
    return track, task


if __name__ == "__main__":
    (serve_oracle if sys.argv[1] == "oracle" else verify)(*sys.argv[2:])
