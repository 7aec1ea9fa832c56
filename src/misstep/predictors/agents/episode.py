"""One agent on one task, from a fresh sandbox to its answer file."""

from collections.abc import Sequence
from pathlib import Path

import anyio

from misstep.core.errors import Unfinished
from misstep.core.predictor import Brief
from misstep.predictors.agents import workspace
from misstep.predictors.agents.harnesses import GATEWAY, PORT, Launch
from misstep.predictors.gateway.policy import Refused
from misstep.predictors.gateway.relay import Relay, Upstream
from misstep.predictors.gateway.serving import Exchange, serve
from misstep.sandbox.bubblewrap import COMMANDS, WORKSPACE, World
from misstep.sandbox.cell import Cell, open_cell

_KEPT_REFUSALS = 20


class Episode:
    """After `play`, the fields say what happened. `cause` is a failure of ours that ended it."""

    _cell: Cell
    left: workspace.Left
    status: int
    stdout: str
    stderr: str

    def __init__(self, brief: Brief, seconds: float, upstream: Upstream | None) -> None:
        self.brief = brief
        self.files = workspace.workspace_files(brief, seconds)
        self.relay = Relay(upstream, self._give_up, self._stop_the_clock) if upstream else None
        self.cause: Unfinished | None = None
        self.timed_out = False
        self.refusals: list[str] = []
        self.seconds = seconds
        self._clock = anyio.CancelScope()
        self._clock_stopped_until = 0.0

    async def play(self, launch: Launch, private: Sequence[Path]) -> None:
        files = {f"{WORKSPACE}/{name}": content for name, content in self.files.items()}
        if self.brief.oracle:
            files[f"{COMMANDS}/probe"] = workspace.probe_command(GATEWAY)
        answer_file = self.brief.answer_file.name
        environment = {**launch.environment, "MISSTEP_ANSWER_FILE": f"{WORKSPACE}/{answer_file}"}
        world = World(environment, files, launch.mounts, private, PORT)
        async with open_cell(world, launch.command, self.files[workspace.INSTRUCTIONS]) as self._cell:
            self._clock.deadline = anyio.current_time() + self.seconds
            async with anyio.create_task_group() as group:
                group.start_soon(serve, self._cell.listener, self._handle)
                group.start_soon(self._keep_time)
                self.status = await self._cell.wait()
                group.cancel_scope.cancel()
            self.stdout, self.stderr = self._cell.stdout.text(), self._cell.stderr.text()
            self.left = workspace.read_answer(self.brief, self._cell.workspace)

    @property
    def last_words(self) -> str:
        return " ".join((self.stderr.strip() or self.stdout).split())[-300:] or "it said nothing"

    async def _handle(self, exchange: Exchange) -> None:
        if self.brief.oracle and exchange.path == workspace.PROBE_PATH:
            return await exchange.reply(*workspace.answer_probe(self.brief.oracle, exchange.body))
        try:
            if not self.relay:
                raise Refused("this agent has no model: name one with --agent-model")
            await self.relay.forward(exchange)
        except Refused as refusal:
            if len(self.refusals) < _KEPT_REFUSALS:
                self.refusals.append(str(refusal))
            await exchange.refuse(400, f"refused by the gateway: {refusal}")
        except OSError as error:
            self._give_up(Unfinished(f"a call could not be recorded ({error.strerror or error})."))

    async def _keep_time(self) -> None:
        with self._clock:
            await anyio.sleep_forever()
        self.timed_out = True
        self._cell.kill()

    def _stop_the_clock(self, until: float) -> None:
        """Waiting out a busy server takes none of the agent's time. Waits that overlap count once."""
        self._clock.deadline += max(0.0, until - max(anyio.current_time(), self._clock_stopped_until))
        self._clock_stopped_until = max(until, self._clock_stopped_until)

    def _give_up(self, cause: Unfinished) -> None:
        self.cause = self.cause or cause
        self._cell.kill()
