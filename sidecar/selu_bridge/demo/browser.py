"""Stands in for a person's browser: it opens pages, keeps cookies and submits forms."""

from html.parser import HTMLParser
from typing import Self

import httpx

from selu_bridge.core.errors import BridgeError


class _FirstForm(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.actions: list[str] = []
        self.hidden: dict[str, str] = {}
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag == "form":
            self.actions.append(values.get("action", ""))
        elif tag == "input" and values.get("type") == "hidden" and len(self.actions) == 1:
            self.hidden[values["name"]] = values.get("value", "")


class Browser:
    """Runs no JavaScript."""

    def __init__(self) -> None:
        self.http = httpx.Client(timeout=60, trust_env=False, follow_redirects=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.http.close()

    def submit(self, page: httpx.Response, **fields: str) -> httpx.Response:
        """Sends the page's first form with its hidden fields and these."""
        form = _FirstForm(page.text)
        if not form.actions:
            raise BridgeError(f"{page.url} has no form (HTTP {page.status_code}).")
        return self.http.post(page.url.join(form.actions[0]), data=form.hidden | fields)
