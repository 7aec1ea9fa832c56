"""CodeInsight's files, by name."""

from pathlib import Path

from misstep.core.errors import BadInput

LOG = "main_data"
PROBLEMS = "question_infos"
CODING, MISTAKES, EFFICIENCY, EDGE_CASES = SCENARIOS = tuple(f"Scenario{n}_data" for n in ("1_2", "3", "4", "5"))
PROFILES = "student_performace_by_topic"  # sic
TESTED_IDS = "test_cases_by_qid"
SAMPLE = (*(f"{name}.csv" for name in (*SCENARIOS, PROFILES)), f"{TESTED_IDS}.json")

ORIGINALS = "codeinsight"
"""The folder of a course that keeps the sample's files as they came."""

_ENDINGS = (".csv", ".csv.gz", ".tsv", ".xlsx", ".json")


def find(folder: Path, name: str) -> Path | None:
    wanted = {name.lower() + ending for ending in _ENDINGS}
    found = sorted(path for path in folder.glob("*") if path.name.lower() in wanted)
    if len(found) > 1:
        raise BadInput(f"{folder} holds both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def source_column(name: str) -> str:
    return "response_mistake" if name == MISTAKES else "response"
