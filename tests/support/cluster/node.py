"""The settings of containerd, the pods' network and the kubelet."""

import json
import shutil
from pathlib import Path

from support.cluster.images import PAUSE_IMAGE
from support.cluster.layout import (
    BRIDGE,
    CERTIFICATE,
    CONTAINERD,
    KEY,
    NODE_ADDRESS,
    POD_RANGE,
    RUN,
    folder,
)


def containerd_config():
    addresses = {"type": "host-local", "ranges": [[{"subnet": POD_RANGE, "gateway": NODE_ADDRESS}]]}
    bridge = {"type": "bridge", "bridge": BRIDGE, "isDefaultGateway": True, "hairpinMode": True}
    network = {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge | {"ipam": addresses}]}
    _write("cni/pods.conflist", json.dumps(network))
    return _write(
        "containerd.toml",
        f"""
        version = 2
        root = "{folder()}/containerd"
        state = "{RUN}/containerd"
        # It would write to /opt.
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [grpc]
        address = "{CONTAINERD}"
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{PAUSE_IMAGE}"
        # Root may lack the capability to lower the score.
        restrict_oom_score_adj = true
        # A profile would stay loaded in the machine's kernel.
        disable_apparmor = true
        [plugins."io.containerd.grpc.v1.cri".cni]
        bin_dir = "{Path(shutil.which("host-local")).parent}"
        conf_dir = "{RUN}/cni"
        """,
    )


def kubelet_config():
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{CONTAINERD}",
        "tlsCertFile": str(CERTIFICATE),
        "tlsPrivateKeyFile": str(KEY),
        "authentication": {"x509": {"clientCAFile": str(CERTIFICATE)}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupDriver": "cgroupfs",
        "cgroupRoot": f"/{folder().name}",
        "volumePluginDir": str(RUN / "volume-plugins"),
        "podLogsDir": str(folder() / "pod-logs"),
        "resolvConf": "",
        "maxPods": 250,
        # Lets the kubelet run as a root that lacks some capabilities.
        "featureGates": {"KubeletInUserNamespace": True},
        "oomScoreAdj": 0,
        "failSwapOn": False,
        # How full the machine's disk is must neither evict pods nor delete images.
        "evictionHard": {"memory.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,
    }
    return _write("kubelet.json", json.dumps(config))


def _write(name, text):
    path = RUN / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path
