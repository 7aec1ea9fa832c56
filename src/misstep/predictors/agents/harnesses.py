"""The vendors' agent programs: where they are installed, and how each is started against the gateway."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from misstep.core.errors import Unfinished

PORT = 7480
GATEWAY = f"127.0.0.1:{PORT}"
DUMMY_KEY = "the-gateway-holds-the-key"
FOLDER_VARIABLE = "MISSTEP_AGENTS"
_INSIDE = "/opt/harness"
# The gateway waits out rate limits, and the harness must not give up on it meanwhile.
_PATIENCE_MS = 3_600_000


@dataclass(frozen=True)
class Launch:
    """How to start an agent, which reads its instructions on standard input."""

    command: tuple[str, ...]
    environment: Mapping[str, str]
    mounts: Mapping[str, Path]


def gateway_environment(is_anthropic: bool) -> dict[str, str]:
    if is_anthropic:
        return {"ANTHROPIC_BASE_URL": f"http://{GATEWAY}", "ANTHROPIC_API_KEY": DUMMY_KEY}
    return {"OPENAI_BASE_URL": f"http://{GATEWAY}/v1", "OPENAI_API_KEY": DUMMY_KEY}


class Harness(ABC):
    title: str
    program: str
    provider: str
    package: str
    """The npm package, at the version that the tests run."""
    native_program: str
    """Where npm puts the real program, for which the one on PATH is only a launcher."""
    usual_model: str

    @abstractmethod
    def arguments(self, model: str, effort: str) -> list[str]: ...

    def environment(self, model: str) -> dict[str, str]:
        return gateway_environment(self.provider == "anthropic")

    @property
    def install_command(self) -> str:
        return f"npm install --prefix {quote(str(_own_folder()))} --ignore-scripts {self.package}"

    def launch_with(self, model: str, effort: str) -> Launch:
        return self.launch(self.arguments(model, effort), self.environment(model))

    def launch(self, arguments: list[str], environment: Mapping[str, str]) -> Launch:
        program = next(filter(_is_native, self._candidates()), None)
        if program is None:
            raise Unfinished(f"{self.title} is not installed. Install it: {self.install_command}")
        # Codex starts helper programs from its package's folder.
        if (program.parent.parent / "codex-package.json").exists():
            return Launch((f"{_INSIDE}/bin/{program.name}", *arguments), environment, {_INSIDE: program.parent.parent})
        inside = f"{_INSIDE}/{self.program}"
        return Launch((inside, *arguments), environment, {inside: program})

    def _candidates(self) -> Iterator[Path]:
        yield from self._installed_in(_own_folder())
        if not os.environ.get(FOLDER_VARIABLE) and (on_path := shutil.which(self.program)):
            yield (launcher := Path(on_path).resolve())
            for prefix in launcher.parents:
                yield from self._installed_in(prefix)

    def _installed_in(self, prefix: Path) -> list[Path]:
        return sorted(path.resolve() for path in prefix.glob(f"node_modules/{self.native_program}"))


class ClaudeCode(Harness):
    title = "Claude Code"
    program = "claude"
    provider = "anthropic"
    package = "@anthropic-ai/claude-code@2.1.358"
    native_program = "@anthropic-ai/claude-code-linux-*/claude"
    usual_model = "claude-sonnet-5"

    def arguments(self, model: str, effort: str) -> list[str]:
        return [
            *("--print", f"--model={model}", f"--effort={effort}", "--output-format=stream-json", "--verbose"),
            *("--dangerously-skip-permissions", "--no-session-persistence", "--disallowedTools=WebSearch,WebFetch"),
        ]

    def environment(self, model: str) -> dict[str, str]:
        # Its helpers would otherwise ask for other models, which the gateway refuses.
        roles = [f"ANTHROPIC_DEFAULT_{family}_MODEL" for family in ("HAIKU", "SONNET", "OPUS", "FABLE")]
        quiet = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"
        return (
            super().environment(model)
            | dict.fromkeys([*roles, "CLAUDE_CODE_SUBAGENT_MODEL"], model)
            | dict.fromkeys([*quiet, "DISABLE_ERROR_REPORTING"], "1")
            | {"API_TIMEOUT_MS": str(_PATIENCE_MS)}
        )


class Codex(Harness):
    title = "Codex"
    program = "codex"
    provider = "openai"
    package = "@openai/codex@0.177.4"
    native_program = "@openai/codex-linux-*/vendor/*/bin/codex"
    usual_model = "gpt-6.3-astra"

    def arguments(self, model: str, effort: str) -> list[str]:
        gateway = (
            f'{{name="gateway",base_url="http://{GATEWAY}/v1",env_key="OPENAI_API_KEY",wire_api="responses",'
            f"stream_idle_timeout_ms={_PATIENCE_MS}}}"
        )
        settings = [
            *(f"model_reasoning_effort={effort}", "model_provider=gateway", f"model_providers.gateway={gateway}"),
            *("web_search=disabled", "check_for_update_on_startup=false", "analytics.enabled=false"),
        ]
        return [
            *("exec", "--json", "--skip-git-repo-check", "--ephemeral", "--dangerously-bypass-approvals-and-sandbox"),
            *(f"--model={model}", *(f"--config={setting}" for setting in settings), "-"),
        ]


HARNESSES = {"claude-code": ClaudeCode(), "codex": Codex()}


def _own_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or Path.home() / ".local/share/misstep/agents")


def _is_native(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(4) == b"\x7fELF"
