"""Finds the submission in a reply, and holds it to the format."""

import json
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from misstep.core.text import MAX_REPLY_CHARS, without_reasoning

_OBJECT_START = re.compile(r'\{\s*"')
_MAX_FALSE_STARTS = 500


class Prediction(NamedTuple):
    answer: int
    confidence: float


class Malformed(Exception):
    """The message says what is wrong with the submission."""


def write_submission(predictions: Iterable[tuple[str, int, float]]) -> str:
    entries = [{"id": id, "answer": answer, "confidence": sure} for id, answer, sure in predictions]
    return json.dumps({"predictions": entries})


def read_submission(reply: str, question_ids: Collection[str]) -> dict[str, Prediction]:
    predictions: dict[str, Prediction] = {}
    for entry in _find_entries(reply):
        if not isinstance(entry, dict) or not entry.keys() >= {"id", "answer", "confidence"}:
            raise Malformed("each prediction needs an id, an answer and a confidence")
        id, answer, confidence = entry["id"], entry["answer"], entry["confidence"]
        if not isinstance(id, str) or id not in question_ids:
            raise Malformed(f"unknown question id {id!r:.40}")
        if id in predictions:
            raise Malformed(f"{id} is answered twice")
        if type(answer) is not int:
            raise Malformed(f"the answer to {id} is not an integer")
        if type(confidence) not in (int, float) or not 0 <= confidence <= 1:
            raise Malformed(f"the confidence for {id} is not a number from 0 to 1")
        predictions[id] = Prediction(answer, confidence)
    if missing := [id for id in question_ids if id not in predictions]:
        raise Malformed(f"no prediction for {len(missing)} of the questions, first {missing[0]}")
    return predictions


def _find_entries(reply: str) -> list[object]:
    """The list in the reply's last JSON object with `predictions`, whatever prose or fences surround it."""
    if len(reply) > MAX_REPLY_CHARS:
        raise Malformed(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    text = without_reasoning(reply)
    decoder = json.JSONDecoder()
    found, position, false_starts = None, 0, 0
    while false_starts < _MAX_FALSE_STARTS and (start := _OBJECT_START.search(text, position)):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, false_starts = start.end(), false_starts + 1
        else:
            found = value.get("predictions", found)
    if not isinstance(found, list):
        raise Malformed('no JSON object with a "predictions" list')
    return found
