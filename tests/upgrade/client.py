"""A client that asks every route which a release documents, and notes the form of each answer."""

import re

from support.capabilities import future_date

# For routes that need a body to succeed. Every other route that takes one gets an empty object.
SITE_BODIES = {
    "/abilities/{name}": {"exposure": "released"},
    "/capabilities/{id}/follow": {"follow": False},
    "/capabilities/{id}/hosts": {"added": [], "denied": ["ads.example"]},
    "/tools/{mcp_name}": {"date": future_date("Thu")},
}
SIDECAR_BODIES = {
    "/v1/invoke/{capability}/{tool}": {"arguments": {"date": future_date("Thu")}, "site": "client"},
    # These get only as far as a refusal: an install by a site needs a registry.
    "/v1/packages/inspect": {"url": "no address"},
    "/v1/packages/install": {"staged": "unknown"},
    "/v1/packages/remove": {"handle": "unknown"},
}


def ask_site(shop):
    file = shop.upload("admin").json()["artifact_id"]
    names = {"abilities": "desk/read", "files": file, "tools": "bike-workshop__free_slots"}
    answers = {}
    for method, route in shop.release.documented_routes("docs/reference.md"):
        path = route.partition("?")[0]
        path = re.sub(r"\{\w+\}", names.get(path.split("/")[1], "desk"), path)
        if (method, route) == ("POST", "/files"):
            response = shop.upload("admin")
        else:
            body = SITE_BODIES.get(route, {}) if method == "POST" else None
            response = shop.site.ours("admin", method, path, body)
        answers[f"{method} {route}"] = form_of(response)
    return answers


def ask_sidecar(shop):
    query = {"site": "client", "user": "1", "filename": "a.txt", "mime_type": "text/plain"}
    names = {
        "invoke": "bike-workshop/free_slots",
        "capabilities": "bike-workshop",
        "calls": shop.invoke("list_appointments", {}, site="client").json()["meta"]["call_id"],
        "files": shop.api("POST", "/v1/files", params=query, content=b"a").json()["artifact_id"],
    }
    answers, backup = {}, None
    for method, route in shop.release.documented_routes("docs/sidecar.md"):
        path, _, wanted = route.partition("?")
        options = {"params": {key: query[key] for key in re.findall(r"(\w+)=", wanted)}}
        if method == "POST" and path.endswith("/data"):
            options["content"] = backup
        elif method == "POST":
            options["json"] = SIDECAR_BODIES.get(path, {})
        path = re.sub(r"\{.+\}", names.get(path.split("/")[2], "unknown"), path)
        response = shop.api(method, path, **options)
        backup = response.content
        answers[f"{method} {route}"] = form_of(response)
    return answers


def form_of(response):
    """Its status, error code and content type, and each key of its JSON with the value's type."""
    kind = response.headers["Content-Type"].partition(";")[0]
    form = {f"status {response.status_code}", kind}
    if kind == "application/json":
        body = response.json()
        form |= set(_keys(body, ""))
        if response.is_error:
            form.add(f"code {body.get('error', body)['code']}")
    return form


def _keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if item is not None:
                kind = "number" if type(item) in (int, float) else type(item).__name__
                yield f"{path}.{key}: {kind}"
            yield from _keys(item, f"{path}.{key}")
