"""Reads the folder of a finished HELM run."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from misstep.core.errors import BadInput
from misstep.core.predictor import FunctionPredictor
from misstep.core.reading import read_record
from misstep.core.records import Answer, JsonObject, Record, digest
from misstep.courses.records import Problem, Test
from misstep.interop.helm.instances import Attempt, Instance, task_id
from misstep.predictors.outside import NO_REPLY
from misstep.programming.kinds import CORRECT_CODE
from misstep.programming.metrics import METRICS

_STATE = "scenario_state.json"


class _Text(Record):
    text: str
    finish_reason: JsonObject | None = None


class _Reference(Record):
    output: _Text


class _Test(Record):
    input: str
    std_in: str = ""
    output: str


class _Extra(Record):
    question_template: str
    question_name: JsonValue = None
    test_cases: list[_Test]
    student_correctness_pattern: list[int] = []  # noqa: RUF012 - pydantic copies defaults


class _Instance(Record):
    id: str
    references: list[_Reference]
    extra_data: _Extra


class _Request(Record):
    prompt: str = ""


class _Result(Record):
    completions: list[_Text]


class _RequestState(Record):
    instance: _Instance
    request: _Request
    result: _Result | None = None


class _Adapter(Record):
    model: str
    temperature: float | None = None
    max_tokens: int | None = None


class _State(Record):
    adapter_spec: _Adapter
    request_states: list[_RequestState]


class _Spec(Record):
    name: str


@dataclass(frozen=True)
class FinishedRun:
    kind: str
    adapter: _Adapter
    instances: list[Instance]
    answers: dict[str, Answer]

    def as_predictor(self) -> FunctionPredictor:
        replies = digest({task: answer.reply for task, answer in self.answers.items()})[:12]
        settings = self.adapter.model_dump(exclude={"model"}, exclude_none=True) | {"replies": replies}
        return FunctionPredictor(self.adapter.model, lambda brief: self.answers[brief.task.id], False, settings)


def read_run(folder: Path) -> FinishedRun:
    folder = folder.parent if folder.name == _STATE else folder
    if not (folder / _STATE).is_file():
        raise BadInput(f"{folder} has no {_STATE}. Name one run's folder, under benchmark_output/runs/SUITE.")
    name, state = read_record(_Spec, folder / "run_spec.json").name, folder / _STATE
    kind = name.partition(":")[0].removeprefix("codeinsights_").replace("_", "-")
    if kind not in METRICS:
        raise BadInput(f'{folder} is a run of "{name[:60]}", which is not one of the CodeInsights scenarios.')
    saved = read_record(_State, state)
    instances, answers = [], {}
    for each in saved.request_states:
        if each.result is None:
            raise BadInput(f"{state}: instance {each.instance.id} has no result. Let HELM finish the run.")
        if (task := task_id(kind, each.instance.id)) in answers:
            raise BadInput(f"{state}: instance {each.instance.id} was asked twice. Run HELM with one trial.")
        instances.append(_as_instance(each.instance, kind))
        first = next(iter(each.result.completions), _Text(text="", finish_reason={"reason": NO_REPLY}))
        reason = (first.finish_reason or {}).get("reason")
        answers[task] = Answer(reply=first.text, prompt=each.request.prompt, stop_reason=reason and str(reason))
    if not instances:
        raise BadInput(f"{state} holds no instances.")
    return FinishedRun(kind, saved.adapter_spec, instances, answers)


def _as_instance(saved: _Instance, kind: str) -> Instance:
    student, _, problem_id = saved.id.rpartition("_")
    extra = saved.extra_data
    problem = Problem(
        id=problem_id,
        name=extra.question_name if isinstance(extra.question_name, str) else "",
        template=extra.question_template,
        tests=tuple(
            Test(id=str(number), code=test.input, stdin=test.std_in, expected_output=test.output)
            for number, test in enumerate(extra.test_cases)
        ),
    )
    target = Attempt(problem, saved.references[0].output.text if saved.references else "")
    passes = "".join(map(str, extra.student_correctness_pattern))
    return Instance(saved.id, None if kind == CORRECT_CODE else student, target, passes)
