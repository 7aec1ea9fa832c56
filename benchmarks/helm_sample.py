"""Runs under HELM's own Python: judges the jobs on stdin with its evaluator, as shipped."""

import json
import sys
import time

from helm.benchmark.metrics.codeinsights_correct_code_metrics import CPPEvaluator

jobs = json.load(sys.stdin)
started = time.perf_counter()
passes = [CPPEvaluator(job["template"], job["tests"]).evaluate(job["answer"])["testcases"] for job in jobs]
print(json.dumps({"seconds": time.perf_counter() - started, "passes": ["".join(map(str, each)) for each in passes]}))
