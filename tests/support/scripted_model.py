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


def completion(message, **more):
    return {"choices": [{"message": message}], **more}


@contextmanager
def model(replies):
    """Yields its address and the list of requests that it received. The last reply is repeated.

    A reply is a message, a status with a whole body, or a function that returns either.
    """
    asked = []

    def answer(request):
        assert request.path == "/v1/chat/completions"
        asked.append(json.loads(request.body) | {"key": request.headers["Authorization"]})
        reply = replies[min(len(asked), len(replies)) - 1]
        reply = reply() if callable(reply) else reply
        status, body = reply if isinstance(reply, tuple) else (200, completion(reply))
        return status, {}, json.dumps(body).encode()

    with http_server(answer) as url:
        yield f"{url}/v1", asked
