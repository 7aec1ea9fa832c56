"""Folders as HELM and Behavior-Probe leave them, and a server to download files from."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

from support.codeinsight import TEMPLATE


@contextmanager
def serving(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=str(Path(folder).resolve()))
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def write_helm_run(folder, instances):
    def state(student):
        code = f"int f(int n) {{ return n + {student % 5}; }}"
        test = {"input": 'printf("%d", f(0));', "output": "1"}
        extra = {"question_template": TEMPLATE, "test_cases": [test], "student_correctness_pattern": [0]}
        return {
            "instance": {"id": f"{student}_1", "references": [{"output": {"text": code}}], "extra_data": extra},
            "request": {"prompt": "their prompt"},
            "result": {"completions": [{"text": code}]},
        }

    Path(folder).mkdir(parents=True)
    Path(folder, "run_spec.json").write_text(json.dumps({"name": "codeinsights_student_mistake"}))
    saved = {"adapter_spec": {"model": "model"}, "request_states": list(map(state, range(instances)))}
    Path(folder, "scenario_state.json").write_text(json.dumps(saved))


def write_behavior_probe(folder, suite):
    for part, name in ("public", "tasks.jsonl"), ("private", "keys.jsonl"):
        Path(folder, part).mkdir(parents=True)
        for line in Path(suite, name).read_text().splitlines():
            Path(folder, part, f"{json.loads(line)['id']}.json").write_text(line)
