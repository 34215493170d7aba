"""A client for OpenAI-compatible chat completion endpoints."""

import json
import secrets
import ssl
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from selu_bridge.core.errors import BridgeError
from selu_bridge.core.jsontext import JsonObject

# A local model on a CPU can take minutes.
_TIMEOUT = httpx.Timeout(600, connect=10)


class ReplyPart(BaseModel):
    """Keeps unknown fields. Some services refuse a history that lacks their own, such as the
    reasoning behind a tool call."""

    model_config = ConfigDict(extra="allow")

    @property
    def own_fields(self) -> JsonObject:
        """Without nulls, which some servers send but do not accept."""
        extra = self.model_extra or {}
        return {name: value for name, value in extra.items() if value is not None}


class Function(ReplyPart):
    """The name and arguments of a tool that the model wants to call."""

    name: str
    # JSON as text, though some servers send the object.
    arguments: JsonValue = "{}"

    @property
    def text(self) -> str:
        given = self.arguments
        return (given.strip() or "{}") if isinstance(given, str) else json.dumps(given or {})

    @property
    def parsed(self) -> JsonObject | None:
        try:
            arguments = json.loads(self.text)
        except ValueError:
            return None
        return arguments if isinstance(arguments, dict) else None

    def for_history(self) -> JsonObject:
        """Replaces invalid arguments with {}: some servers refuse broken JSON, even their own."""
        arguments = "{}" if self.parsed is None else self.text
        return self.own_fields | {"name": self.name, "arguments": arguments}


class ToolCall(ReplyPart):
    """One tool call in a reply. It gets a random id if the server sent none."""

    id: str = Field(default_factory=lambda: secrets.token_hex(5)[:9])
    function: Function


class Reply(ReplyPart):
    """The model's message: text, tool calls or both."""

    content: str | list[dict[str, JsonValue]] | None = None
    tool_calls: list[ToolCall] | None = None

    @property
    def text(self) -> str:
        """What is meant for the user. Content can be a list of parts, some of them reasoning."""
        if not isinstance(self.content, list):
            return self.content or ""
        return "".join(str(part.get("text")) for part in self.content if part.get("type") == "text")

    def as_message(self) -> JsonObject:
        calls = [
            call.own_fields
            | {"id": call.id, "type": "function", "function": call.function.for_history()}
            for call in self.tool_calls or []
        ]
        message = {"role": "assistant", "content": self.content or "", "tool_calls": calls}
        return self.own_fields | message


@dataclass(frozen=True)
class Model:
    """A language model at an endpoint."""

    name: str
    base_url: str
    key: str | None

    async def reply(self, messages: list[JsonObject], tools: list[JsonObject]) -> Reply:
        url = f"{self.base_url.rstrip('/')}/chat/completions"
        try:
            async with httpx.AsyncClient(
                timeout=_TIMEOUT,
                verify=ssl.create_default_context(),
                headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
                trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
            ) as http:
                body = {"model": self.name, "messages": messages, "tools": tools}
                response = await http.post(url, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise BridgeError(
                f"Cannot reach the model at {url}: {cause}. Check --base-url."
            ) from error
        excerpt = response.text[:300].replace(self.key or "\0", "[hidden]")
        if not response.is_success:
            advice = " Check SELU_BRIDGE_MODEL_KEY." if response.status_code in (401, 403) else ""
            advice += " Check --model and --base-url." if response.status_code == 404 else ""
            raise BridgeError(
                f"The model's endpoint answered {response.status_code}: {excerpt}{advice}"
            )
        try:
            return Reply.model_validate(response.json()["choices"][0]["message"])
        except (ValueError, LookupError, TypeError, ValidationError):
            raise BridgeError(f"{url} gave no chat completion: {excerpt}") from None
