"""The admin's credentials, and requests to the API where kubectl would be too slow."""

import json
import secrets
import ssl
import urllib.request

from support.cluster.client import run
from support.cluster.layout import (
    API,
    API_SERVICE_ADDRESS,
    CERTIFICATE,
    KEY,
    KUBECONFIG,
    NODE_ADDRESS,
    TOKENS,
)

_TOKEN = secrets.token_hex()


def make_credentials():
    """One key serves as the authority, for every server, and for service accounts' tokens."""
    names = f"IP:{NODE_ADDRESS},IP:{API_SERVICE_ADDRESS},DNS:kubernetes.default.svc"
    run(
        *("openssl", "req", "-x509", "-nodes", "-subj", "/CN=cluster", "-days", "365"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", KEY),
        *("-addext", f"subjectAltName={names}", "-out", CERTIFICATE),
    )
    TOKENS.write_text(f"{_TOKEN},admin,admin,system:masters\n")
    cluster = {"server": API, "certificate-authority": str(CERTIFICATE)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "admin", "user": {"token": _TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    KUBECONFIG.write_text(json.dumps(config))


def request(method, path, body=None):
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=CERTIFICATE))
    headers = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": "application/json"}
    sent = urllib.request.Request(
        API + path, body and json.dumps(body).encode(), headers, method=method
    )
    return urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(sent)


def read(path):
    """The answer's text, or nothing if there is none yet."""
    try:
        with request("GET", path) as answer:
            return answer.read().decode()
    except OSError:
        return ""
