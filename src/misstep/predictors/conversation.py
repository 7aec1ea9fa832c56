"""One task's exchange with a chat model, through pydantic-ai. Imported only when a model is called."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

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

from misstep.core.errors import ProbeRefused, TaskFailed, TaskTooLarge, Unfinished
from misstep.core.predictor import Brief, Oracle
from misstep.core.records import Answer, JsonObject
from misstep.predictors.servers import Server

if TYPE_CHECKING:
    from misstep.predictors.chat import ChatPredictor

_TOOL = "probe"
_RETRIES = 4
_SPARE_TURNS = 5


class Conversations:
    def __init__(self, predictor: "ChatPredictor") -> None:
        self._predictor = predictor
        self._server = predictor.server
        self.model = _connect(predictor)
        self._settings = ModelSettings(max_retries=_RETRIES)
        if predictor.temperature is not None:
            self._settings["temperature"] = predictor.temperature
            if predictor.provider == "anthropic":  # Later versions of its API take no temperature.
                self._settings["extra_headers"] = {"anthropic-version": "2023-06-01"}
        if predictor.max_tokens is not None:
            self._settings["max_tokens"] = predictor.max_tokens

    async def hold(self, brief: Brief) -> Answer:
        prompt, oracle = brief.prompt, brief.oracle
        messages: list[ModelMessage] = [ModelRequest.user_text_prompt(prompt)]
        tools = [_as_tool(oracle)] if oracle else []
        # Refused probes are free, so only a cap on turns stops a model that never gives an answer.
        for turns_left in reversed(range(oracle.budget + _SPARE_TURNS + 1 if oracle else 1)):
            response = await self._request(messages, tools, must_answer=not turns_left)
            messages.append(response)
            if not (oracle and turns_left and response.tool_calls):
                break
            messages.append(ModelRequest([_call(oracle, call, self._server) for call in response.tool_calls]))
        responses = [message for message in messages if isinstance(message, ModelResponse)]
        costs = [_cost(response) for response in responses]
        measured = not any(response.usage.unmeasured_requests for response in responses)
        transcript = ModelMessagesTypeAdapter.dump_python(messages[1:], mode="json", exclude_none=True)
        return Answer(
            reply=self._server.redact(responses[-1].text or ""),
            prompt=prompt,
            cost=None if None in costs else sum(filter(None, costs)),
            input_tokens=sum(response.usage.input_tokens for response in responses) if measured else None,
            output_tokens=sum(response.usage.output_tokens for response in responses) if measured else None,
            stop_reason=responses[-1].finish_reason,
            transcript=json.loads(self._server.redact(json.dumps(transcript))),
        )

    async def _request(
        self, messages: Sequence[ModelMessage], tools: list[ToolDefinition], *, must_answer: bool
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
        except (failures.AgentRunError, failures.UserError) as error:
            # The cause is dropped because it can quote the key.
            raise self._explain(error) from None
        if response.finish_reason == "error":
            raise TaskFailed(f"{self._server.url} broke off its reply.")
        return response

    def _explain(self, error: Exception) -> Unfinished:
        server = self._server
        body = getattr(error, "body", None)
        detail = body.get("error", body) if isinstance(body, dict) else body
        words = (detail.get("message") if isinstance(detail, dict) else detail) or error
        status = f"HTTP {error.status_code}: " if isinstance(error, failures.ModelHTTPError) else ""
        said = f"({status}{server.redact(str(words), however_short=True)[:300]})"
        match error:
            case failures.ModelContextWindowExceededError():
                return TaskTooLarge(f"a task does not fit the model's context {said}.")
            case failures.ModelAuthenticationError() | failures.ModelHTTPError(status_code=401 | 403):
                return Unfinished(f"{server.url} refused the key {said}. Check {server.key_variable}.")
            case failures.ModelNotFoundError() | failures.ModelHTTPError(status_code=404):
                return Unfinished(
                    f"{server.url} has no model {self._predictor.model} {said}. Check its name and --base-url."
                )
            case failures.ModelTimeoutError():
                return TaskFailed(f"{server.url} did not reply in time {said}.")
            case failures.ModelConnectionError():
                return Unfinished(f"{server.url} cannot be reached {said}. Check that it is running.")
            case failures.ModelQuotaExceededError() | failures.UserError():
                return Unfinished(f"{server.url} will not take the request {said}.")
            case _:
                return TaskFailed(f"{server.url} gave no reply {said}.")


def _connect(predictor: "ChatPredictor") -> Model:
    # A key is always given, so that the client never picks one up from the environment by itself.
    server, key = predictor.server, predictor.server.key or "none"
    if predictor.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(predictor.model, provider=AnthropicProvider(api_key=key, base_url=server.url))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(api_key=key, base_url=server.url)
    if server.is_vendor or predictor.provider == "openai-responses":
        return OpenAIResponsesModel(predictor.model, provider=provider)
    # OpenAI's reasoning models insist on `max_completion_tokens`, which some other servers silently ignore.
    reasons = bool((provider.model_profile(predictor.model) or {}).get("openai_supports_reasoning"))
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=reasons)
    return OpenAIChatModel(predictor.model, provider=provider, profile=profile)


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


def _cost(response: ModelResponse) -> float | None:
    try:
        return float(response.cost().total_price)
    except (LookupError, ValueError):
        return None
