"""A pack as an Inspect task: `inspect eval gatewright/play -T pack=invoice-batch`."""

import json
import uuid
from typing import Any

import inspect_ai.tool
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolError, ToolParams, ToolSource
from inspect_ai.util import store

from . import FIRST_HELD_OUT_SEED, AsyncClient, AsyncEnv, GatewrightError, Tool
from ._errors import is_about_the_call

__all__ = ["pack_tools", "play"]

_KEY = "gatewright:env"
_DONE = "gatewright:done"
# A sample's store is written to the log, so it holds only the key to its environment.
_envs: dict[str, AsyncEnv] = {}


def _as_tool(env: AsyncEnv, tool: Tool) -> inspect_ai.tool.Tool:
    async def call(**kwargs: Any) -> str:
        try:
            step = await env.step(tool.name, kwargs)
        except GatewrightError as error:
            if is_about_the_call(error):
                raise ToolError(error.message) from error
            raise
        store().set(_DONE, step.done)
        text = json.dumps(step.result, ensure_ascii=False, separators=(",", ":"))
        if step.is_error:
            raise ToolError(text)
        return text

    # Inspect wants a description of every parameter.
    properties = {name: {"description": name, **each} for name, each in tool.input_schema.get("properties", {}).items()}
    parameters = ToolParams.model_validate({**tool.input_schema, "properties": properties})
    # The gateway has cut a long result already.
    return ToolDef(call, tool.name, tool.description, parameters, max_output=0).as_tool()


class _PackTools:
    async def tools(self) -> list[inspect_ai.tool.Tool]:
        env = _envs[store().get(_KEY, "")]
        return [_as_tool(env, tool) for tool in env.run.tools]


def pack_tools() -> ToolSource:
    """The tools of the sample's episode, for an agent that takes its own: `react(tools=[pack_tools()])`."""
    return _PackTools()


@solver
def start_episode(pack: str, label: str | None, project: str | None) -> Solver:
    client = AsyncClient(project=project)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        key = uuid.uuid4().hex
        state.store.set(_KEY, key)
        env = _envs[key] = client.env(pack, label=label or str(state.model), tags=["inspect"])
        about = state.metadata
        episode = await env.reset(about["seed"], about["level"], held_out=about["held_out"])
        about.update(episode_id=episode.episode_id, run_id=env.run.id)
        state.user_prompt.text = episode.instruction
        state.tools = await pack_tools().tools()
        return state

    return solve


@solver
def call_tools_until_done() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        while True:
            state = await generate(state, tool_calls="single")
            if state.completed or state.store.get(_DONE) or not state.output.message.tool_calls:
                return state

    return solve


@scorer(metrics=[mean(), stderr()])
def total() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        step = await _envs[state.store.get(_KEY)].stop()
        if step.reward is None:
            return Score.unscored(explanation=step.feedback)
        return Score(value=step.reward, explanation=step.feedback, metadata={"passed": step.passed})

    return score


async def _leave(state: TaskState) -> None:
    """An episode is still running here only if its sample failed, as when the model's provider did."""
    if env := _envs.pop(state.store.get(_KEY, ""), None):
        await env.abandon()
        await env.close()


@task
def play(
    pack: str,
    seeds: int = 10,
    level: int = 1,
    held_out: bool = False,
    label: str | None = None,
    project: str | None = None,
) -> Task:
    """Plays the first `seeds` tasks of a pack, or of its held-out ones. Without a label, the run has the model's name."""
    first = FIRST_HELD_OUT_SEED if held_out else 1
    samples = [
        Sample(f"{pack}, seed {seed}", id=seed, metadata={"seed": seed, "level": level, "held_out": held_out})
        for seed in range(first, first + seeds)
    ]
    return Task(
        dataset=samples,
        setup=start_episode(pack, label, project),
        solver=call_tools_until_done(),
        scorer=total(),
        cleanup=_leave,
        display_name=pack,
    )
