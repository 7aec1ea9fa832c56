"""Runs under HELM's own Python: its scenario and metrics on local files, leaving a run folder as HELM does.

Usage: helm_side.py SAMPLE KIND NUM_TESTCASES MOST_GRADED OUT. HELM runs the replies UNCONFINED.
"""

import builtins
import json
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pandas
import requests
from helm.benchmark.adaptation.request_state import RequestState
from helm.benchmark.adaptation.scenario_state import ScenarioState
from helm.benchmark.metrics.metric import create_metric
from helm.benchmark.scenarios.scenario import create_scenario
from helm.common.general import asdict_without_nones
from helm.common.request import GeneratedOutput, Request, RequestResult

sample, kind, tests, most, out = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5])

read_csv = pandas.read_csv
pandas.read_csv = lambda address: read_csv(sample / Path(address).name)
requests.get = lambda address: SimpleNamespace(
    status_code=200, json=lambda: json.loads((sample / Path(address).name).read_text())
)
if not find_spec("torch"):  # HELM names it in an annotation even where it is missing.
    builtins.torch = SimpleNamespace(Tensor=None)

solutions = dict(read_csv(sample / "Scenario1_2_data.csv")[["question_unittest_id", "response_correct"]].values)


def reply(number, instance):
    right = solutions[int(instance.id.rpartition("_")[2])]
    own = instance.references[0].output.text if instance.references else right
    if kind == "edge-case":
        failed = instance.extra_data["student_correctness_pattern"]
        place = failed.index(0) if 0 in failed else 0
        return [str(place), f"Test {place}, not 9.", f"Not 11 but {place}", "", "-1", "2"][number % 6]
    return [
        f"```c++\n{own}\n```",
        f"```cpp\n{own}\n```",
        f"```\n{right}\n```",
        "",
        own,
        f"Here:\n```\n#include <cmath>\nusing namespace std;\n{own}\nint main() {{ return 0; }}\n```\nDone.",
        f"```\n// for int main\n{own}\n```",
        f"```c++\n{right}\n```\nor\n```c++\n{own}\n```",
        "Error: I cannot help with that.",
        f"```\n{own.replace(';', '', 1)}\n```",
        "```\nint unrelated(int n) { return n * 2; }\n```",
    ][number % 11]


specs = import_module("helm.benchmark.run_specs.codeinsights_run_specs")
spec = getattr(specs, f"get_codeinsights_{kind.replace('-', '_')}_run_spec")(num_testcases=tests)
instances = create_scenario(spec.scenario_spec).get_instances(str(out))
states = [
    RequestState(
        instance=instance,
        reference_index=None,
        request_mode=None,
        train_trial_index=0,
        output_mapping=None,
        request=Request(prompt=instance.input.text),
        result=RequestResult(
            success=True, cached=False, embedding=[], completions=[GeneratedOutput(reply(n, instance), 0, [])]
        ),
        num_train_instances=0,
        prompt_truncated=False,
    )
    for n, instance in enumerate(instances[:most])
]
metrics = [create_metric(each) for each in spec.metric_specs if "codeinsights" in each.class_name]
values = {
    state.instance.id: {
        stat.name.name: stat.mean for metric in metrics for stat in metric.evaluate_generation(None, state, None, "")
    }
    for state in states
}
state = asdict_without_nones(ScenarioState(spec.adapter_spec, states))
state["adapter_spec"]["model"] = "scripted/varied"
out.mkdir()
(out / "run_spec.json").write_text(json.dumps(asdict_without_nones(spec)))
(out / "scenario_state.json").write_text(json.dumps(state))
(out / "values.json").write_text(json.dumps(values))
(out / "instances.json").write_text(json.dumps([asdict_without_nones(instance) for instance in instances]))
