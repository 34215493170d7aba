"""Puts images into the cluster's containerd, which can reach no registry."""

import hashlib
import io
import json
import tarfile
import tempfile
from urllib.parse import quote

from support.cluster.client import ctr, run
from support.cluster.layout import RUN, folder
from support.cluster.programs import static_busybox

PAUSE_IMAGE = "selu-bridge/pause:1"


def load_image(docker_name):
    """Copies an image from Docker, and returns its name in the cluster, which is the same."""
    image_id = run("docker", "image", "inspect", "--format={{.Id}}", docker_name)
    loaded = folder() / "loaded" / quote(docker_name, safe="")
    if not loaded.exists() or loaded.read_text() != image_id:
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            run("docker", "save", f"--output={scratch}/image.tar", docker_name)
            ctr("images", "import", f"{scratch}/image.tar")
        loaded.parent.mkdir(exist_ok=True)
        loaded.write_text(image_id)
    return docker_name


def load_pause_image():
    """Busybox rather than Python, whose memory would count against every pod's limit."""
    layer = _tar({"sleep": static_busybox().read_bytes()})
    config = {
        "os": "linux",
        "architecture": run("dpkg", "--print-architecture").strip(),
        "config": {"Entrypoint": ["/sleep", "1000d"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [PAUSE_IMAGE], "Layers": ["layer.tar"]}]
    files = {
        "layer.tar": layer,
        "config.json": json.dumps(config).encode(),
        "manifest.json": json.dumps(manifest).encode(),
    }
    (RUN / "pause.tar").write_bytes(_tar(files))
    ctr("images", "import", RUN / "pause.tar")


def _tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
