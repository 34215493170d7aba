"""The default storage class: each claim gets a folder."""

import contextlib
import json
import shutil
import threading
from urllib.error import HTTPError

from support.cluster.api import request
from support.cluster.layout import folder

_CLASS = "folders"
_VOLUMES = "/api/v1/persistentvolumes"


def start():
    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    storage_class = {
        "metadata": {"name": _CLASS, "annotations": default},
        "provisioner": "selu-bridge.test/folders",
    }
    request("POST", "/apis/storage.k8s.io/v1/storageclasses", storage_class).close()
    threading.Thread(target=_watch, daemon=True).start()


def _watch():
    # Left to itself, the server would end the watch within the hour.
    for line in request("GET", "/api/v1/persistentvolumeclaims?watch=1&timeoutSeconds=31536000"):
        event = json.loads(line)
        claim = event["object"]
        place = folder() / "volumes" / f"pvc-{claim['metadata']['uid']}"
        if place.exists():
            if event["type"] == "DELETED":
                shutil.rmtree(place, ignore_errors=True)
                _delete(place.name)
        elif event["type"] == "ADDED" and claim["spec"].get("storageClassName") == _CLASS:
            _provide(claim, place)


def _provide(claim, place):
    place.mkdir(parents=True)
    place.chmod(0o777)
    spec = {
        "storageClassName": _CLASS,
        "accessModes": claim["spec"]["accessModes"],
        "capacity": claim["spec"]["resources"]["requests"],
        "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
        "hostPath": {"path": str(place)},
    }
    request("POST", _VOLUMES, {"metadata": {"name": place.name}, "spec": spec}).close()


def _delete(volume):
    # A test may have deleted it first.
    with contextlib.suppress(HTTPError):
        request("DELETE", f"{_VOLUMES}/{volume}").close()
