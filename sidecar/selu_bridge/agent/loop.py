"""Lets a model use a site's tools over MCP until it has an answer."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, field

from mcp import Client, MCPError
from mcp.types import TextContent, Tool

from selu_bridge.agent.model import Function, Model
from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.remedies import remedy

_SHOWN_CHARACTERS = 400


@dataclass
class Agent:
    """Alternates between asking a model and running the tool calls that it returns."""

    model: Model
    max_steps: int
    show: Callable[[str], None]
    # Asked before each call that is not marked as only reading.
    may_write: Callable[[], bool]
    was_refused: bool = False
    # The conversation so far. A further `answer` continues it.
    messages: list[JsonObject] = field(default_factory=list)

    async def answer(self, site: Client, task: str) -> str:
        """Returns the model's final text. Raises BridgeError after `max_steps` without one."""
        tools = {tool.name: tool for tool in (await site.list_tools()).tools}
        if not tools:
            raise BridgeError("This user sees no tool. Release one for their role in wp-admin.")
        definitions = [_for_model(tool) for tool in tools.values()]
        messages = self.messages
        if not messages:
            messages.append({"role": "system", "content": _instructions(site.instructions)})
        messages.append({"role": "user", "content": task})
        for _ in range(self.max_steps):
            reply = await self.model.reply(messages, definitions)
            if not reply.tool_calls:
                messages.append({"role": "assistant", "content": reply.text})
                return reply.text
            messages.append(reply.as_message())
            for index, call in enumerate(reply.tool_calls):
                text = "Too many calls at once. This one did not run."
                if index < self.max_steps:
                    self.show(f"→ {call.function.name} {' '.join(call.function.text.splitlines())}")
                    text = await self._call(site, tools, call.function)
                    self.show(f"  {' '.join(text.split())[:_SHOWN_CHARACTERS]}")
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
        advice = remedy("Raise --max-steps.", demo="Try another --model.")
        raise BridgeError(f"The model had no answer after {self.max_steps} steps. {advice}")

    async def _call(self, site: Client, tools: dict[str, Tool], function: Function) -> str:
        """Runs one call. A mistake is returned as text, so that the model can correct it."""
        if (tool := tools.get(function.name)) is None:
            return f"There is no such tool. Use one of: {', '.join(tools)}."
        if (arguments := function.parsed) is None:
            return "The arguments must be one JSON object. The tool did not run."
        if not (tool.annotations and tool.annotations.read_only_hint) and not self.may_write():
            self.was_refused = True
            return "The user did not allow this call, and it did not run. Do not try it again."
        try:
            answer = await site.call_tool(tool.name, arguments)
        except MCPError as error:
            return str(error)
        return "\n".join(block.text for block in answer.content if isinstance(block, TextContent))


def _for_model(tool: Tool) -> JsonObject:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return {"type": "function", "function": function}


def _instructions(site_instructions: str | None) -> str:
    # The next seven dates are listed because models count days badly.
    today = dt.datetime.now().astimezone().date()
    days = "\n".join(f"{today + dt.timedelta(days=n):Next %A is %Y-%m-%d.}" for n in range(1, 8))
    return (
        "You act for the user on a WordPress site, through its tools. Say that something is done "
        f"only if a tool has said so. Today is {today:%A, %Y-%m-%d}.\n{days}"
        f"\n\n{site_instructions or ''}"
    ).strip()
