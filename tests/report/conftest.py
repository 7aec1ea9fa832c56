import json
import shutil
from types import SimpleNamespace

import pytest

import misstep as api

from support.cli import read_lines, write_lines
from support.server import ModelServer, Say

QUIET = api.Machine(progress=False)
HOSTILE = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1><!--\x1b[2J[bold]"


def submission(key, *, knows):
    answers = key["test_answers"].items()
    entries = [{"id": id, "answer": truth["answer"] if knows else 1, "confidence": 0.9} for id, truth in answers]
    return json.dumps({"predictions": entries})


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Subtraction runs of every sort: ranked, tied, privileged, paid, rejected, incomplete and hostile."""
    folder = tmp_path_factory.mktemp("study")
    suite, runs, seed = folder / "suite", folder / "runs", "a-secret-seed"
    api.make_suite("subtraction-hard", suite, tasks=16, seed=seed, machine=QUIET)
    keys, options = read_lines(suite / "keys.jsonl"), {"out": runs, "machine": QUIET}
    found = {"ideal": api.run(suite, "ideal", probes=[0, 2], **options)[0]}
    for name, known in ("lab:all", 16), ("lab:most", 14), (f"={HOSTILE}", 0):
        replies = [{"task": k["id"], "reply": HOSTILE + submission(k, knows=n < known)} for n, k in enumerate(keys)]
        found[name] = api.grade(suite, write_lines(folder / "replies", replies), name=name, **options)

    def probe_then_refuse(request):
        return Say(f"Private thoughts. {HOSTILE}") if request.probe_results else Say(probes=[{"a": 98765, "b": 5}])

    with ModelServer() as server:
        server.script = probe_then_refuse
        [found["chat"]] = api.run(suite, "openai:gpt-4o", probes=2, base_url=server.url, **options)
    cut = shutil.copytree(found["lab:all"].folder, runs / "cut")
    write_lines(cut / "grades.jsonl", read_lines(cut / "grades.jsonl")[:9])
    (cut / "run.json").write_text(json.dumps(json.loads((cut / "run.json").read_text()) | {"predictor": "other:cut"}))
    folders = {name: run.folder for name, run in found.items()} | {"cut": cut}
    folders["hostile"] = folders.pop(f"={HOSTILE}")
    return SimpleNamespace(suite=suite, runs=runs, seed=seed, keys=keys, of=folders, hostile=HOSTILE, url=server.url)


@pytest.fixture(scope="session")
def coding(small_suite, tmp_path_factory):
    """Programming runs: `habits` with its controls, and a program that prints markup."""
    folder = tmp_path_factory.mktemp("coding")
    options, keys = {"out": folder / "runs", "machine": QUIET}, read_lines(small_suite / "keys.jsonl")
    api.run(small_suite, "habits", controls=True, **options)
    [replay] = api.run(small_suite, "replay", **options)
    code = f'```\n#include <stdio.h>\nint main(void) {{ puts("{HOSTILE}"); return 0; }}\n```'
    replies = write_lines(folder / "replies", [{"task": key["id"], "reply": code} for key in keys])
    marked = api.grade(small_suite, replies, name="markup", **options)
    works = {work["id"]: work for work in read_lines(small_suite / "private/submissions.jsonl")}
    return SimpleNamespace(runs=folder / "runs", keys=keys, works=works, replay=replay.folder, markup=marked.folder)
