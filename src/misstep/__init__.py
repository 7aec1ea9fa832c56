"""Misstep measures whether a model can predict how one particular student gets things wrong."""

from importlib import import_module

# Names load on first use, and `typing` is not imported: the command line and the sandbox's launcher
# both pass through this file, and both must start at once.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from misstep.api.behavior_probe import import_behavior_probe as import_behavior_probe
    from misstep.api.demo import demo as demo
    from misstep.api.diagnosis import diagnose as diagnose
    from misstep.api.diagnosis import worksheet as worksheet
    from misstep.api.doctor import Check as Check
    from misstep.api.doctor import doctor as doctor
    from misstep.api.estimates import Estimate as Estimate
    from misstep.api.estimates import as_dry_run as as_dry_run
    from misstep.api.harbor import export_harbor as export_harbor
    from misstep.api.helm import import_helm as import_helm
    from misstep.api.importing import import_c_pack as import_c_pack
    from misstep.api.importing import import_codeinsight as import_codeinsight
    from misstep.api.importing import import_practice as import_practice
    from misstep.api.importing import import_table as import_table
    from misstep.api.judging import CourseVerdicts as CourseVerdicts
    from misstep.api.judging import judge_course as judge_course
    from misstep.api.prompts import export_prompts as export_prompts
    from misstep.api.reports import compare as compare
    from misstep.api.reports import show as show
    from misstep.api.reports import write_page as write_page
    from misstep.api.runs import IncompleteRuns as IncompleteRuns
    from misstep.api.runs import RunOptions as RunOptions
    from misstep.api.runs import dry_run as dry_run
    from misstep.api.runs import grade as grade
    from misstep.api.runs import read_scores as read_scores
    from misstep.api.runs import run as run
    from misstep.api.suites import make_suite as make_suite
    from misstep.core.errors import BadInput as BadInput
    from misstep.core.errors import MisstepError as MisstepError
    from misstep.core.errors import ProbeRefused as ProbeRefused
    from misstep.core.errors import Unfinished as Unfinished
    from misstep.core.machine import Machine as Machine
    from misstep.core.predictor import Brief as Brief
    from misstep.core.suite import Suite as Suite
    from misstep.courses.writing import Imported as Imported
    from misstep.predictors.own import OwnPredictor as OwnPredictor
    from misstep.report.comparison import Comparison as Comparison
    from misstep.report.data import as_csv as as_csv
    from misstep.report.data import as_json as as_json
    from misstep.report.scores import RunScores as RunScores
    from misstep.report.table import as_tables as as_tables
    from misstep.subtraction.diagnosis.records import PupilDiagnosis as PupilDiagnosis

_EXPORTS = {
    "api.behavior_probe": ["import_behavior_probe"],
    "api.estimates": ["Estimate", "as_dry_run"],
    "api.demo": ["demo"],
    "api.diagnosis": ["diagnose", "worksheet"],
    "api.doctor": ["Check", "doctor"],
    "api.harbor": ["export_harbor"],
    "api.helm": ["import_helm"],
    "api.importing": ["import_c_pack", "import_codeinsight", "import_practice", "import_table"],
    "api.judging": ["CourseVerdicts", "judge_course"],
    "api.reports": ["compare", "show", "write_page"],
    "api.runs": ["IncompleteRuns", "RunOptions", "dry_run", "grade", "read_scores", "run"],
    "api.prompts": ["export_prompts"],
    "api.suites": ["make_suite"],
    "core.errors": ["BadInput", "MisstepError", "ProbeRefused", "Unfinished"],
    "core.machine": ["Machine"],
    "core.predictor": ["Brief"],
    "core.suite": ["Suite"],
    "courses.writing": ["Imported"],
    "predictors.own": ["OwnPredictor"],
    "report.comparison": ["Comparison"],
    "report.data": ["as_csv", "as_json"],
    "report.scores": ["RunScores"],
    "report.table": ["as_tables"],
    "subtraction.diagnosis.records": ["PupilDiagnosis"],
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'misstep' has no attribute {name!r}")
    return getattr(import_module(f"misstep.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
