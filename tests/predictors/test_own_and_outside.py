import asyncio
import json
from pathlib import Path

import pytest

import misstep as api

from support.cli import means, misstep, read_lines, refusal, report, write_lines
from support.codeinsight import write_csv

MODULE = """
def predict(brief):
    if brief.oracle:
        brief.oracle.probe(502, 178)
    return {"predictions": [{"id": q.id, "answer": q.a - q.b, "confidence": 0.5} for q in brief.task.test_questions]}
"""


def perfect_replies(suite):
    return {
        key["id"]: json.dumps(
            {
                "predictions": [
                    {"id": id, "answer": a["answer"], "confidence": 1} for id, a in key["test_answers"].items()
                ]
            }
        )
        for key in read_lines(suite / "keys.jsonl")
    }


def test_own_code_is_privileged_and_editing_it_starts_a_new_run(hard_suite):
    for confidence in "0.5", "0.5", "0.25":
        Path("mine.py").write_text(MODULE.replace("0.5", confidence))
        misstep("run", hard_suite, "-p", "py:mine:predict", "--probes", 1)
    assert sorted((r["privileged"], means(r)["probes_used"], means(r)["brier"]) for r in report()) == [
        (True, 1, 0.0625),
        (True, 1, 0.25),
    ]


def test_own_code_that_raises_leaves_the_task_undone(hard_suite):
    Path("mine.py").write_text("def predict(brief):\n    raise ConnectionError('my API is down')\n")
    assert "my API is down (mine.py, line 2)" in misstep("run", hard_suite, "-p", "py:mine:predict", status=1).stderr
    assert report()[0]["done"] == 0
    assert "cannot be imported" in refusal("run", hard_suite, "-p", "py:absent:predict")
    assert "no function" in refusal("run", hard_suite, "-p", "py:mine:other")


def test_python_gives_what_the_commands_give_also_inside_an_event_loop(hard_suite, server):
    async def as_in_a_notebook():
        mine = api.OwnPredictor("mine", lambda brief: "", {"size": 1})
        return api.run(hard_suite, ["ideal", mine, "openai:local"], probes=[0, 1], base_url=server.url)

    scores = asyncio.run(as_in_a_notebook())
    assert len(scores) == 6
    assert scores == api.read_scores("runs")
    assert json.loads(api.as_json(scores)) == report()
    assert all(getattr(api, name) for name in api.__all__)


def test_replies_in_any_form_give_one_run(hard_suite):
    replies = perfect_replies(hard_suite)
    lines = [json.dumps({"reply": reply, "task": id, "model": "x"}) for id, reply in replies.items()]
    Path("saved.jsonl").write_bytes(b"\xef\xbb\xbf" + "\r\n\r\n".join([*lines, lines[0]]).encode())
    write_lines("objects.jsonl", [{"task": id, "reply": json.loads(reply)} for id, reply in replies.items()])
    rows = [{"Task": id, "Reply": reply} for id, reply in replies.items()]
    Path("list.json").write_text(json.dumps(rows, indent=2))
    write_csv("table.csv", rows, delimiter=";")
    Path("folder").mkdir()
    Path("folder/.DS_Store").write_bytes(b"\xff")
    for id, reply in replies.items():
        Path(f"folder/{id.upper()}.json").write_text(reply, encoding="utf-8-sig")
    for source in "saved.jsonl", "objects.jsonl", "list.json", "table.csv", "folder":
        misstep("grade", hard_suite, source, "--name", "outside")
    [run] = report()
    assert (run["predictor"], run["privileged"], run["cost"], means(run)["error_accuracy"]) == (
        "outside",
        False,
        None,
        1,
    )


def test_leaving_tasks_out_cannot_raise_a_score_and_new_replies_are_a_new_run(hard_suite):
    lines = [{"task": id, "reply": reply} for id, reply in perfect_replies(hard_suite).items()]
    assert "3 missing" in misstep("grade", hard_suite, write_lines("mine.jsonl", lines[:3])).stdout
    misstep("grade", hard_suite, write_lines("mine.jsonl", lines))
    assert [(r["predictor"], r["invalid"], means(r)["error_accuracy"]) for r in report()] == [
        ("mine", 0, 1),
        ("mine", 3, 0.5),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (lambda id: [{"task": "t0", "reply": ""}], "another suite"),
        (lambda id: [{"task": id, "reply": "a"}, {"task": id, "reply": "b"}], "line 2: a second, different reply"),
        (lambda id: [{"task": id, "answer": "a"}], '"reply" is missing'),
        (lambda id: [], "holds no replies"),
    ],
)
def test_bad_replies_are_refused_before_anything_is_written(hard_suite, lines, message):
    write_lines("replies.jsonl", lines(read_lines(hard_suite / "keys.jsonl")[0]["id"]))
    assert message in refusal("grade", hard_suite, "replies.jsonl")
    assert not Path("runs").exists()
