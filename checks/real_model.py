"""Has a real model answer a few tasks of each track: SmolLM2-135M-Instruct, behind llama.cpp's server.

Run it with `make check-model`. It needs `llama-server` on the PATH, and downloads the model (270 MB).
"""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from to_gguf import convert

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORK = Path("build/real-model")
TASKS = 3


@contextmanager
def serve(weights: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", "8192", "--parallel", "1", "--jinja"]
    # Half precision is very slow in builds for any processor.
    options += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with (
        (WORK / "server.log").open("w") as log,
        subprocess.Popen(["llama-server", "--model", weights, *options], stdout=log, stderr=log) as server,
    ):
        try:
            for _ in range(600):
                if server.poll() is not None:
                    break
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def misstep(*arguments: object) -> str:
    command = [sys.executable, "-m", "misstep", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    if not shutil.which("llama-server"):
        sys.exit("llama-server is not on the PATH. Install llama.cpp, for example from conda-forge.")
    weights, out = WORK / "model.gguf", WORK / "out"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    if not weights.exists():
        convert(MODEL, weights)
    misstep("import", "practice", "--students", 6, "--out", out / "course")
    suites = {"subtraction-easy": [], "student-mistake": ["--course", sys.argv[1] if sys.argv[1:] else out / "course"]}
    for kind, options in suites.items():
        misstep("suite", kind, "--tasks", TASKS, "--seed", 1, "--out", out / kind, *options)
    with serve(weights) as url:
        model = ["-p", "openai:SmolLM2-135M-Instruct", "--base-url", url, "--temperature", 0, "--max-tokens", 300]
        misstep(
            "run",
            *(out / kind for kind in suites),
            *model,
            "--probes",
            "0,3",
            "--concurrency",
            1,
            "--out",
            out / "runs",
        )
    print(misstep("report", out / "runs"))

    runs = json.loads(misstep("report", out / "runs", "--json"))
    replies = [json.loads(line) for path in out.glob("runs/*/replies.jsonl") for line in path.read_bytes().splitlines()]
    assert [run["done"] for run in runs] == [TASKS] * 3, "a run is incomplete"
    assert all(reply["reply"] and reply["prompt"] and reply["output_tokens"] for reply in replies), "an empty reply"
    print(f"The model gave {len(replies)} replies, and all were saved and graded. They are in {out / 'runs'}.")


if __name__ == "__main__":
    main()
