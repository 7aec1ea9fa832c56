"""Tells the agent's failures, which are scored, from ours, which leave the task undone."""

from misstep.core.errors import TaskFailed, Unfinished
from misstep.predictors.agents.episode import Episode
from misstep.predictors.agents.harnesses import Harness
from misstep.predictors.failures import Trouble

_COULD_NOT_START = 126, 127
_LONGEST_FAIR_SILENCE_SECONDS = 60


def stop_reason(episode: Episode, harness: Harness | None) -> str:
    """How the agent ended, or `Unfinished` if what it left must not become a score."""
    relay, has_answer = episode.relay, episode.left.reply is not None
    if episode.cause:
        raise episode.cause
    if relay and relay.failure:
        got_over_it = relay.failure.trouble in (Trouble.REJECTED, Trouble.TOO_LARGE) and not episode.status
        if not (got_over_it and has_answer and relay.answered):
            raise relay.failure.explain(relay.upstream.endpoint)
    models_reason = relay.stop_reason if relay else None
    if not (relay and relay.answered) and not models_reason:
        if relay and relay.asked and episode.timed_out:
            raise TaskFailed(f"{relay.upstream.endpoint.server.url} answered no call within the time limit.")
        if episode.refusals and not has_answer:
            raise TaskFailed(f"the gateway refused the agent's calls: {episode.refusals[0]}.")
        if harness:
            raise TaskFailed(f"{harness.title} never reached the model ({episode.last_words}).")
    if episode.timed_out:
        if relay and relay.silent_seconds > min(_LONGEST_FAIR_SILENCE_SECONDS, episode.seconds / 2):
            raise TaskFailed(f"{relay.upstream.endpoint.server.url} kept the agent waiting until the time limit.")
        return "time_limit"
    if models_reason and (episode.status or not has_answer):
        return models_reason
    if harness and episode.status:
        raise TaskFailed(f"{harness.title} failed with status {episode.status} ({episode.last_words}).")
    if episode.status in _COULD_NOT_START and not has_answer and not (relay and relay.answered):
        raise Unfinished(f"the agent cannot start ({episode.last_words}). Bring its files in with --mount.")
    return "crashed" if episode.status else "stop" if has_answer else "no_submission"
