"""Finds WordPress's JSON in a response, or says what has answered in its place."""

import html
import json
import re
from typing import Any

import httpx

_JSON_START = re.compile(r'\[?\{"|\[\]')
_PAGE = re.compile(r"<(?:!doctype|html)\b", re.IGNORECASE)
_TITLE = re.compile(r"<title[^>]*>([^<]*)", re.IGNORECASE)
_SHOWN_CHARACTERS = 120


def find_json(text: str) -> tuple[Any, str]:
    """The value and its text, without what other plugins printed around it.

    Raises ValueError if there is none. A web page has none, whatever its scripts hold.
    """
    start = _JSON_START.search(text)
    if start is None or _PAGE.search(text, endpos=start.start()):
        raise ValueError("no JSON")
    value, end = json.JSONDecoder().raw_decode(text, start.start())
    return value, text[start.start() : end]


def status_of(response: httpx.Response, answer: Any) -> int:
    """After stray output PHP sends 200 for everything, and only an error's body has its status."""
    match answer:
        case {"code": str(), "message": str(), "data": {"status": int(status)}}:
            return status
        case _:
            return response.status_code


def what_answered(response: httpx.Response) -> str:
    """Describes a response that is not from WordPress's REST API, with the remedy."""
    title = _TITLE.search(response.text)
    signs = [
        response.headers.get("Server"),
        response.headers.get("WWW-Authenticate"),
        html.unescape(title[1]) if title else re.sub(r"<[^>]*>", " ", response.text[:2000]),
    ]
    shown = [" ".join(sign.split())[:_SHOWN_CHARACTERS] for sign in signs if sign]
    seen = ", ".join([f"HTTP {response.status_code}", *map(repr, shown)])
    match response.status_code:
        case 401:
            return (
                f"A password prompt in front of the site answered in its place ({seen}). Agents "
                "cannot pass it: switch it off, or exempt the REST API from it."
            )
        case 403 | 406 | 429:
            return (
                f"A firewall or bot check answered in the site's place ({seen}). Let requests to "
                "the REST API through it."
            )
        case status if status >= 500:
            return (
                f"A proxy, a maintenance mode or an error page answered in the site's place "
                f"({seen}), so what happened is unknown."
            )
        case _:
            return (
                f"Something other than WordPress's REST API answered ({seen}), so what happened "
                "is unknown. Check the address, and exempt the REST API from any coming-soon "
                "page, login page or cache."
            )
