"""A resolver that answers every name itself, so that no test asks a real one.

For a sidecar: `start_sidecar(runtime, folder, **StubResolver(tmp_path, names).variables)`.
For this process: `monkeypatch.setattr(socket, "getaddrinfo", resolver.getaddrinfo)`.
"""

import json
import os
import socket
from pathlib import Path

_real_getaddrinfo = socket.getaddrinfo
_SITECUSTOMIZE = """\
import runpy, socket
socket.getaddrinfo = runpy.run_path({module!r})["StubResolver"]({folder!r}).getaddrinfo
"""


class StubResolver:
    """`names` maps each name to an address or a list of them. Any other name does not exist."""

    def __init__(self, folder, names=None):
        self._folder = Path(folder)
        self._names = self._folder / "names.json"
        self._asked = self._folder / "asked.txt"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._asked.touch()
        if names is not None or not self._names.exists():
            self.answer(names or {})

    def answer(self, names):
        """Replaces the answers, in a running sidecar too."""
        draft = self._names.with_suffix(".new")
        draft.write_text(json.dumps({"localhost": "127.0.0.1", **names}))
        draft.replace(self._names)

    @property
    def asked(self):
        return self._asked.read_text().splitlines()

    @property
    def variables(self):
        code = _SITECUSTOMIZE.format(module=__file__, folder=str(self._folder))
        (self._folder / "sitecustomize.py").write_text(code)
        paths = [str(self._folder), os.environ.get("PYTHONPATH")]
        return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}

    def getaddrinfo(self, host, port, family=0, type=0, proto=0, flags=0):  # noqa: A002
        def numeric(address):
            only_numbers = flags | socket.AI_NUMERICHOST
            return _real_getaddrinfo(address, port, family, type, proto, only_numbers)

        try:
            return numeric(host)
        except socket.gaierror:
            name = host.decode() if isinstance(host, bytes) else host
        with self._asked.open("a") as asked:
            asked.write(f"{name}\n")
        found = json.loads(self._names.read_text()).get(name)
        if not found:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        addresses = [found] if isinstance(found, str) else found
        return [entry for address in addresses for entry in numeric(address)]
