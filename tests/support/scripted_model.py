"""An OpenAI-compatible endpoint that follows a script."""

import json
from contextlib import contextmanager

from support.network.servers import http_server


def says(text):
    return {"role": "assistant", "content": text}


def calls(tool, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": "c1", "type": "function", "function": {"name": tool, "arguments": text}}
    return says(None) | {"tool_calls": [call]}


@contextmanager
def model(replies):
    """Yields its address and the list of requests that it received. The last reply is repeated."""
    asked = []

    def answer(request):
        assert request.path == "/v1/chat/completions"
        asked.append(json.loads(request.body) | {"key": request.headers["Authorization"]})
        reply = replies[min(len(asked), len(replies)) - 1]
        return 200, {}, json.dumps({"choices": [{"message": reply}]}).encode()

    with http_server(answer) as url:
        yield f"{url}/v1", asked
