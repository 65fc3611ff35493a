"""A pack as an environment for TRL's `GRPOTrainer`."""

import inspect
import json
import keyword
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from . import Client, Env, GatewrightError, LevelSampler, Run, Task, Tool
from ._errors import is_about_the_call

__all__ = ["Environments"]

_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list}


class _Rollout:
    """TRL offers the model every public method but these two, so a subclass adds one for each tool."""

    def __init__(self, env: Env, sampler: LevelSampler) -> None:
        self._env = env
        self._sampler = sampler
        self._task: Task | None = None

    def reset(self, *, seed: int | None = None, level: int | None = None, held_out: bool = False, **_row: Any) -> str:
        if seed is None:
            raise ValueError("Each row needs a `seed`, so that the rollouts of a group get the same task.")
        task = self._env.reset(seed, level or 1, held_out=bool(held_out))
        self._task = None if held_out else task
        return task.instruction

    def get_reward(self) -> float | None:
        reward = self._env.stop().reward
        if self._task:
            self._sampler.record(reward, seed=self._task.seed, level=self._task.level)
        return reward

    def _call(self, tool: str, arguments: dict[str, Any]) -> str:
        try:
            return json.dumps(self._env.step(tool, arguments).result, ensure_ascii=False, separators=(",", ":"))
        except GatewrightError as error:
            # TRL turns any exception into a tool's result. The policy must not be scored on what follows an outage.
            if not is_about_the_call(error):
                self._env.abandon()
            raise


def _hint_of(schema: dict[str, Any]) -> Any:
    if "enum" in schema and all(isinstance(value, str) for value in schema["enum"]):
        return Literal[tuple(schema["enum"])]
    kind = schema.get("type")
    return dict[str, Any] if kind == "object" else _TYPES.get(str(kind), Any)


def _in_docstring(text: str) -> str:
    """One line, in which transformers finds no heading and no list of choices."""
    return re.sub(r"(Args|Returns|Raises|\(choices):", r"\1 -", " ".join(text.split()))


def _describe(schema: dict[str, Any]) -> str:
    """A type hint cannot say what is inside an object or a list, or state a limit, so the description does."""
    said = {"description"} if _hint_of(schema) is Any else {"description", "type", "enum"}
    rest = {name: value for name, value in schema.items() if name not in said}
    more = f"Schema: {json.dumps(rest, separators=(',', ':'))}" if rest else ""
    return _in_docstring(f"{schema.get('description', '')} {more}")


def _parameter_name(name: str) -> str:
    word = re.sub(r"\W|^(?=\d)", "_", name)
    return f"{word}_" if keyword.iskeyword(word) or word == "self" else word


def _method_of(tool: Tool) -> Callable[..., str]:
    if tool.name in dir(_Rollout) or tool.name.startswith("_"):
        raise ValueError(f'TRL cannot offer a tool named "{tool.name}".')
    properties: dict[str, Any] = tool.input_schema.get("properties", {})
    names = {_parameter_name(name): name for name in properties}

    def method(self: _Rollout, /, **arguments: Any) -> str:
        return self._call(tool.name, {names.get(name, name): value for name, value in arguments.items()})

    parameters = [
        inspect.Parameter(
            parameter,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=_hint_of(properties[name]),
            default=inspect.Parameter.empty if name in tool.input_schema.get("required", []) else None,
        )
        for parameter, name in names.items()
    ]
    lines = [f"    {parameter}: {_describe(properties[name]) or name}" for parameter, name in names.items()]
    method.__name__ = tool.name
    method.__doc__ = "\n".join([_in_docstring(tool.description), *(["", "Args:", *lines] if lines else [])])
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    itself = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    method.__dict__["__signature__"] = inspect.Signature([itself, *parameters])
    return method


class Environments:
    """Give it to the trainer as `environment_factory`, and `IterableDataset.from_generator(it.rows)` as its data."""

    def __init__(
        self,
        pack: str,
        *,
        label: str = "trl",
        tags: Sequence[str] = (),
        client: Client | None = None,
        sampler: LevelSampler | None = None,
    ) -> None:
        found = client or Client()
        self._open: Callable[[], Env] = lambda: found.env(pack, label=label, tags=tags)
        with self._open() as env:
            self.run: Run = env.run
        self.sampler = sampler or LevelSampler(self.run.levels, task_count=self.run.task_count)
        # TRL logs the reward under the name of the class.
        self._rollout = type("gatewright", (_Rollout,), {tool.name: _method_of(tool) for tool in self.run.tools})

    def __call__(self) -> Any:
        return self._rollout(self._open(), self.sampler)

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each group, without end, at the level that the sampler then favours."""
        while True:
            yield {"prompt": [{"role": "user", "content": ""}], **self.sampler.draw()}
