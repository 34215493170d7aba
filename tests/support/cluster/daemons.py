"""Starts Kubernetes. Nothing stops it: it ends with its namespaces."""

import os

from selu_bridge.local.daemon import Daemon, accepts
from support.cluster import api, images, node, storage
from support.cluster.client import run
from support.cluster.layout import (
    CERTIFICATE,
    CONTAINERD,
    KEY,
    KUBECONFIG,
    NODE_ADDRESS,
    NODE_NAME,
    RUN,
    SERVICE_RANGE,
    TOKENS,
    folder,
)

_CLIENT = f"--kubeconfig={KUBECONFIG}"
_SINGLE_INSTANCE = (_CLIENT, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500")
_DEFAULTS = "/api/v1/namespaces/default"


def start():
    """Returns the daemons, once a pod can run."""
    api.make_credentials()
    (folder() / "logs").mkdir()
    base = [_etcd(), _api_server(), _containerd()]
    for daemon in base:
        daemon.wait_until_ready()
    images.load_pause_image()
    storage.start()
    rest = [_kubelet(), _controllers(), _scheduler(), _proxy()]
    for daemon in rest:
        daemon.wait_until_ready()
    return base + rest


def _daemon(*command, ready):
    # Collecting garbage less often trades memory for processor time.
    environment = {"PATH": os.environ["PATH"], "GOGC": "200"}
    return Daemon(command, environment, folder() / f"logs/{command[0]}.log", ready)


def _etcd():
    return _daemon("etcd", f"--data-dir={RUN}/etcd", ready=lambda: accepts(2379))


def _api_server():
    return _daemon(
        "kube-apiserver",
        "--etcd-servers=http://127.0.0.1:2379",
        f"--advertise-address={NODE_ADDRESS}",
        f"--bind-address={NODE_ADDRESS}",
        f"--service-cluster-ip-range={SERVICE_RANGE}",
        f"--tls-cert-file={CERTIFICATE}",
        f"--tls-private-key-file={KEY}",
        f"--token-auth-file={TOKENS}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={CERTIFICATE}",
        f"--service-account-signing-key-file={KEY}",
        f"--kubelet-client-certificate={CERTIFICATE}",
        f"--kubelet-client-key={KEY}",
        "--kubelet-preferred-address-types=InternalIP",
        "--enable-priority-and-fairness=false",
        # With it, a watch that names no version fails on an etcd as old as conda-forge's.
        "--feature-gates=WatchList=false",
        ready=lambda: api.read("/readyz"),
    )


def _containerd():
    return _daemon(
        "containerd", f"--config={node.containerd_config()}", ready=lambda: accepts(CONTAINERD)
    )


def _kubelet():
    def ready():
        found = api.read(f"/api/v1/nodes/{NODE_NAME}")
        return "KubeletReady" in found and '"taints"' not in found

    return _daemon(
        "kubelet",
        _CLIENT,
        f"--config={node.kubelet_config()}",
        f"--root-dir={folder()}/kubelet",
        f"--hostname-override={NODE_NAME}",
        f"--node-ip={NODE_ADDRESS}",
        ready=ready,
    )


def _controllers():
    made = ("serviceaccounts/default", "configmaps/kube-root-ca.crt")
    return _daemon(
        "kube-controller-manager",
        *_SINGLE_INSTANCE,
        f"--root-ca-file={CERTIFICATE}",
        f"--service-account-private-key-file={KEY}",
        f"--flex-volume-plugin-dir={RUN}/volume-plugins",
        ready=lambda: all(api.read(f"{_DEFAULTS}/{each}") for each in made),
    )


def _scheduler():
    return _daemon("kube-scheduler", *_SINGLE_INSTANCE, ready=lambda: True)


def _proxy():
    return _daemon(
        "kube-proxy",
        _CLIENT,
        f"--hostname-override={NODE_NAME}",
        "--iptables-min-sync-period=0",
        "--oom-score-adj=0",
        # The size of the connection table is the whole machine's.
        "--conntrack-max-per-core=0",
        ready=lambda: "default/kubernetes" in run("iptables-save", "-t", "nat"),
    )
