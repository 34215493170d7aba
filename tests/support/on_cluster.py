"""Sidecars on the test cluster: one as a process on its node, or replicas from deploy/kubernetes."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import httpx

from selu_bridge.core.limits import Limits
from selu_bridge.core.ports import free_port
from selu_bridge.manifests.loader import load_catalog
from selu_bridge.runtimes.docker.images import BASE_IMAGE
from support import ROOT, eventually
from support.capabilities import PROBE, build
from support.cluster import NODE_ADDRESS, kubectl, load_image
from support.cluster.layout import FOLDER_VARIABLE

IS_IN_CLUSTER = FOLDER_VARIABLE in os.environ
BASE = ROOT / "deploy/kubernetes"
SIDECAR_NAMESPACE = ("--namespace", "selu-bridge")
CAPABILITY_NAMESPACE = ("--namespace", "selu-bridge-capabilities")
TOKEN = "the-token-of-the-replicas"


def pods(*where):
    return json.loads(kubectl("get", "pods", "--output=json", *(where or CAPABILITY_NAMESPACE)))[
        "items"
    ]


@cache
def _prepare():
    for name in ("namespaces", "network-policy"):
        kubectl("apply", "--filename", str(BASE / f"{name}.yaml"))
    eventually(lambda: "default" in kubectl("get", "serviceaccounts", *CAPABILITY_NAMESPACE))
    load_image(build(PROBE))
    load_image(BASE_IMAGE)


def settings(folders):
    """The test cluster enforces no NetworkPolicy."""
    _prepare()
    found = load_catalog(folders, Limits()).capabilities.values()
    images = [f"{one.id}={load_image(build(one.folder))}" for one in found if one.build_context]
    return {
        "SELU_BRIDGE_KUBERNETES_HELPER_IMAGE": BASE_IMAGE,
        "SELU_BRIDGE_KUBERNETES_IMAGES": " ".join(images),
        "SELU_BRIDGE_KUBERNETES_ACCEPT_OPEN_NETWORK": "true",
    }


def on_the_node(folders):
    return settings(folders) | {
        "SELU_BRIDGE_HOST": "0.0.0.0",
        "SELU_BRIDGE_KUBERNETES_ADDRESS": NODE_ADDRESS,
        "SELU_BRIDGE_KUBERNETES_PROXY_ADDRESS": NODE_ADDRESS,
        "SELU_BRIDGE_KUBERNETES_PROXY_PORT": free_port(),
    }


@cache
def sidecar_image():
    """From deploy/Dockerfile, on our own base image and with no Docker client."""
    build(PROBE)
    client, image = "selu-bridge-test:no-client", "selu-bridge-test:sidecar"
    plugins = "/usr/local/libexec/docker/cli-plugins"
    recipe = f"""FROM {BASE_IMAGE}
        RUN python -c "import os; os.makedirs('{plugins}')"
        RUN : > /usr/local/bin/docker && : > {plugins}/docker-buildx
    """
    subprocess.run(
        ["docker", "build", "-q", "-t", client, "-"], input=recipe, text=True, check=True
    )
    arguments = {"PYTHON_IMAGE": BASE_IMAGE, "DOCKER_CLI_IMAGE": client, "EXTRA": "kubernetes"}
    options = [f"--build-arg={name}={value}" for name, value in arguments.items()]
    command = ["docker", "build", "-q", "--force-rm", "-f", "deploy/Dockerfile", "-t", image]
    subprocess.run([*command, *options, "."], cwd=ROOT, check=True)
    return image


class Deployment:
    token = TOKEN

    def __init__(self):
        address = kubectl(
            "get", "service/sidecar", "--output=jsonpath={.spec.clusterIP}", *SIDECAR_NAMESPACE
        )
        self.url = f"http://{address}:8790"

    def allow_on(self, site):
        host = httpx.URL(self.url).host
        return site.plugin(f"define( 'WP_ACCESSIBLE_HOSTS', '{host}' );")

    def settled(self):
        """Its replicas by name, once there are two and both are ready."""
        kubectl("rollout", "status", "deployment/sidecar", "--timeout=180s", *SIDECAR_NAMESPACE)
        is_ready = lambda pod: all(c["ready"] for c in pod["status"]["containerStatuses"])
        both = lambda: (
            len(found := pods(*SIDECAR_NAMESPACE)) == 2 and all(map(is_ready, found)) and found
        )
        return {
            pod["metadata"]["name"]: f"http://{pod['status']['podIP']}:8790"
            for pod in eventually(both, seconds=180)
        }

    def client(self, url=None):
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        login = {"Authorization": f"Bearer {TOKEN}"}
        options = {"headers": login, "timeout": 120, "trust_env": False, "limits": limits}
        return httpx.Client(base_url=url or self.url, **options)

    def replica_of(self, site):
        """Only it answers a request that claims to have been forwarded."""
        for name, url in self.settled().items():
            forwarded = {"Selu-Bridge-Forwarded": "1"}
            if (
                self.client(url)
                .get("/v1/status", params={"site": site}, headers=forwarded)
                .is_success
            ):
                return name
        raise AssertionError(f"No replica has {site}")


@contextmanager
def deployed(folders, **variables):
    """As the manual's overlay does it, with each capability's manifest in a ConfigMap."""
    names = [f"capability-{number}" for number in range(len(folders))]
    variables = settings(folders) | variables | {"SELU_BRIDGE_TOKEN": TOKEN}
    variables["SELU_BRIDGE_CAPABILITIES"] = ":".join(f"/capabilities/{name}" for name in names)
    maps = [
        {
            "name": "settings",
            "behavior": "merge",
            "literals": [f"{k}={v}" for k, v in variables.items()],
        }
    ]
    patch, pod = [], "/spec/template/spec"
    for name, folder in zip(names, folders, strict=True):
        maps.append({"name": name, "files": [str(folder / "manifest.yaml")]})
        mount = {"name": name, "mountPath": f"/capabilities/{name}"}
        volume = {"name": name, "configMap": {"name": name}}
        patch.append({"op": "add", "path": f"{pod}/containers/0/volumeMounts/-", "value": mount})
        patch.append({"op": "add", "path": f"{pod}/volumes/-", "value": volume})
    with tempfile.TemporaryDirectory() as folder:
        name, _, tag = load_image(sidecar_image()).partition(":")
        overlay = {
            "resources": [os.path.relpath(BASE, folder)],
            "images": [{"name": "selu-bridge", "newName": name, "newTag": tag}],
            "configMapGenerator": [one | {"namespace": "selu-bridge"} for one in maps],
            "patches": [{"target": {"kind": "Deployment"}, "patch": json.dumps(patch)}],
        }
        Path(folder, "kustomization.yaml").write_text(json.dumps(overlay))
        objects = kubectl("kustomize", "--load-restrictor=LoadRestrictionsNone", folder)
    kubectl("apply", "--filename=-", given=objects)
    try:
        deployment = Deployment()
        deployment.settled()
        yield deployment
    finally:
        print(
            kubectl(
                "logs",
                "--selector=app.kubernetes.io/name",
                "--tail=40",
                "--ignore-errors",
                *SIDECAR_NAMESPACE,
            )
        )
        kubectl(
            "delete", "deployment/sidecar", "pvc/state", "--cascade=foreground", *SIDECAR_NAMESPACE
        )
