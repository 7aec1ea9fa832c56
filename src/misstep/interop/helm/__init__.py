"""HELM's CodeInsights scenarios and metrics, faults included, as `crfm-helm` 0.5.16 has them."""

HELM_INSTANCES = "private/helm.jsonl"
"""A suite with this file is also graded HELM's way."""
