"""One task's exchange with a chat model, through pydantic-ai. Imported only when a model is called."""

import json
from collections.abc import Sequence
from functools import partial
from typing import cast

from pydantic_ai import exceptions as failures
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from misstep.core.errors import ProbeRefused, Unfinished
from misstep.core.predictor import Brief, Oracle
from misstep.core.records import Answer, JsonObject
from misstep.core.spending import Meter, Usage, total
from misstep.core.turns import Turns
from misstep.predictors.chat import ChatPredictor, most_turns
from misstep.predictors.failures import CallFailed, Trouble
from misstep.predictors.retries import Retrier
from misstep.predictors.servers import Endpoint, Server

_TOOL = "probe"
_UNSTREAMED_REPLY_SECONDS = 3600
_TROUBLES = {
    failures.ModelContextWindowExceededError: Trouble.TOO_LARGE,
    failures.ModelAuthenticationError: Trouble.WRONG_KEY,
    failures.ModelNotFoundError: Trouble.WRONG_MODEL,
    failures.ModelQuotaExceededError: Trouble.NO_CREDIT,
}


class Conversations:
    def __init__(self, predictor: ChatPredictor, meter: Meter) -> None:
        self._endpoint = predictor.endpoint
        self._meter = meter
        self._retrier = Retrier(predictor.endpoint, meter)
        self.model = _connect(predictor.endpoint)
        self._settings = _settings(predictor)

    async def hold(self, brief: Brief) -> Answer:
        prompt, oracle, server = brief.prompt, brief.oracle, self._endpoint.server
        messages: list[ModelMessage] = [ModelRequest.user_text_prompt(prompt)]
        tools = [_as_tool(oracle)] if oracle else []
        calls: list[Usage] = []
        earlier, last = _paid_before(brief.turns), most_turns(brief) - 1
        for number in range(last + 1):
            if number < len(earlier):
                response, paid = earlier[number]
            else:
                response, paid = await self._next_response(brief, messages, tools, must_answer=number == last)
            calls.append(paid)
            messages.append(response)
            if not (oracle and number < last and response.tool_calls):
                break
            if number >= len(earlier):
                brief.turns.save(number, {"response": self._as_saved([response]), "usage": paid.model_dump()})
            messages.append(ModelRequest([_call(oracle, call, server) for call in response.tool_calls]))
        return Answer(
            **vars(total(calls)),
            reply=server.redact(response.text or ""),
            prompt=prompt,
            stop_reason=response.finish_reason,
            transcript=self._as_saved(messages[1:]),
        )

    async def _next_response(
        self, brief: Brief, messages: Sequence[ModelMessage], tools: list[ToolDefinition], *, must_answer: bool
    ) -> tuple[ModelResponse, Usage]:
        calls: list[Usage] = []
        try:
            response = await self._retrier.call(partial(self._request, messages, tools, calls, must_answer))
        except CallFailed as failure:
            if failure.trouble in (Trouble.REJECTED, Trouble.TOO_LARGE) and len(messages) > 1:
                brief.turns.save(0, None)  # The same turns would be refused again, so the task starts afresh.
            if failure.trouble is not Trouble.CONTENT_REFUSED:
                # The cause is dropped because it can quote the key.
                raise failure.explain(self._endpoint) from None
            response = ModelResponse([], finish_reason="content_filter")
        return response, total(calls)

    def _as_saved(self, messages: list[ModelMessage]) -> list[JsonObject]:
        fields = ModelMessagesTypeAdapter.dump_python(messages, mode="json", exclude_none=True)
        return cast(list[JsonObject], json.loads(self._endpoint.server.redact(json.dumps(fields))))

    async def _request(
        self, messages: Sequence[ModelMessage], tools: list[ToolDefinition], calls: list[Usage], must_answer: bool
    ) -> ModelResponse:
        settings = self._settings | ModelSettings(tool_choice="none") if tools and must_answer else self._settings
        try:
            response = await model_request(
                self.model,
                messages,
                model_settings=settings,
                model_request_parameters=ModelRequestParameters(function_tools=tools),
            )
        except UserWarning:
            raise Unfinished("this model takes no temperature. Leave out --temperature.") from None
        except failures.UserError as error:
            said = _as_failure(error).said(self._endpoint)
            raise Unfinished(f"{self._endpoint.server.url} will not take the request {said}.") from None
        except failures.AgentRunError as error:
            raise _as_failure(error) from None
        except (AttributeError, TypeError, ValueError) as error:  # The clients trust a reply's shape.
            raise CallFailed(Trouble.REJECTED, f"what came is not in the API's form: {error}") from None
        calls.append(Usage() if response.usage.unmeasured_requests else self._endpoint.tariff.bill(response.usage))
        self._meter.charge(calls[-1])
        # Anthropic's replies are streamed, and one that just stops would pass for whole.
        has_ended = not self._endpoint.is_anthropic or (response.provider_details or {}).get("finish_reason")
        if response.finish_reason == "error" or not has_ended:
            raise CallFailed(Trouble.DROPPED, "the reply stopped before its end")
        return response


def _paid_before(turns: Turns) -> list[tuple[ModelResponse, Usage]]:
    """The oracle answers the same probes alike, so the responses alone restore a conversation."""
    try:
        responses = ModelMessagesTypeAdapter.validate_python([turn["response"][0] for turn in turns.earlier])
    except ValueError:  # Another version of pydantic-ai saved them.
        return []
    return list(zip(cast(list[ModelResponse], responses), (Usage(**t["usage"]) for t in turns.earlier), strict=True))


def _as_failure(error: Exception) -> CallFailed:
    if isinstance(error, failures.ModelHTTPError):
        failure = CallFailed.from_reply(error.status_code, error.body, error.headers or {})
    elif isinstance(error, failures.ModelConnectionError) and error.phase == "connect":
        failure = CallFailed(Trouble.UNREACHABLE, str(error))
    elif isinstance(error, failures.ModelTimeoutError):
        failure = CallFailed(Trouble.TIMED_OUT, str(error))
    elif isinstance(error, failures.UnexpectedModelBehavior) and not isinstance(
        error, failures.ModelEmptyResponseError
    ):
        failure = CallFailed(Trouble.REJECTED, str(error))
    else:
        failure = CallFailed(Trouble.DROPPED, str(error))
    failure.trouble = next((trouble for kind, trouble in _TROUBLES.items() if isinstance(error, kind)), failure.trouble)
    return failure


def _settings(predictor: ChatPredictor) -> ModelSettings:
    chosen: JsonObject = {"max_retries": 0, "temperature": predictor.temperature, "max_tokens": predictor.max_tokens}
    if predictor.endpoint.is_anthropic:
        chosen["thinking"] = predictor.effort
        if predictor.temperature is not None:  # Later versions of its API take no temperature.
            chosen["extra_headers"] = {"anthropic-version": "2023-06-01"}
    else:
        # The general `thinking` setting would be dropped, unsaid, for a model that pydantic-ai does not know.
        chosen |= {"openai_reasoning_effort": predictor.effort, "timeout": _UNSTREAMED_REPLY_SECONDS}
    return cast(ModelSettings, {name: value for name, value in chosen.items() if value is not None})


def _connect(endpoint: Endpoint) -> Model:
    # A key is always given, so that the client never picks one up from the environment by itself.
    server, key = endpoint.server, endpoint.server.key or "none"
    if endpoint.is_anthropic:
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(endpoint.model, provider=AnthropicProvider(api_key=key, base_url=server.url))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(api_key=key, base_url=server.url)
    if server.is_vendor or endpoint.provider == "openai-responses":
        return OpenAIResponsesModel(endpoint.model, provider=provider)
    # OpenAI's reasoning models insist on `max_completion_tokens`, which some other servers silently ignore.
    reasons = bool((provider.model_profile(endpoint.model) or {}).get("openai_supports_reasoning"))
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=reasons)
    return OpenAIChatModel(endpoint.model, provider=provider, profile=profile)


def _as_tool(oracle: Oracle) -> ToolDefinition:
    return ToolDefinition(name=_TOOL, description=oracle.description, parameters_json_schema=oracle.parameters)


def _call(oracle: Oracle, call: ToolCallPart, server: Server) -> ToolReturnPart:
    result: JsonObject
    arguments = json.loads(server.redact(json.dumps(call.args_as_dict())))  # The oracle logs them.
    try:
        result = oracle.probe(**arguments) if call.tool_name == _TOOL else {"error": "no such tool"}
    except ProbeRefused as refusal:
        result = {"error": str(refusal)}
    return ToolReturnPart(tool_name=call.tool_name, content=result, tool_call_id=call.tool_call_id)
