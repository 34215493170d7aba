"""The person in the demo who has no account, and signs in when their agent opens a page."""

import asyncio
import re
import secrets

from selu_bridge.core.errors import BridgeError
from selu_bridge.demo.browser import Browser
from selu_bridge.demo.mail import Mailbox
from selu_bridge.demo.site import Site


class Stranger:
    name = "Demo stranger"

    def __init__(self, site: Site) -> None:
        # New each time, as the site may have been kept from an earlier run.
        self.email = f"stranger-{secrets.token_hex(3)}@mail.example"
        self._mailbox = Mailbox(site)

    async def open_url(self, url: str) -> None:
        await asyncio.to_thread(self._sign_in_and_agree, url)

    def _sign_in_and_agree(self, url: str) -> None:
        with Browser() as browser:
            asks_for_code = browser.submit(browser.http.get(url), email=self.email, name=self.name)
            mail = " ".join(mail.text for mail in self._mailbox.take() if mail.to == self.email)
            code = re.search(r"\b\d{6,}\b", mail)
            if code is None:
                raise BridgeError(f"No code was mailed (HTTP {asks_for_code.status_code}). {mail}")
            browser.submit(browser.submit(asks_for_code, code=code[0]), decision="allow")
