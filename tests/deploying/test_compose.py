"""The real Compose files, on stand-ins for the official images."""

import os
import re
import secrets
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from offline.stand_ins import make_stand_ins
from selu_bridge.core.ports import free_port
from selu_bridge.runtimes.docker import engine
from support import ROOT, eventually
from support.capabilities import future_date

pytestmark = [pytest.mark.docker, pytest.mark.slow]
PREFIX = f"selutest{secrets.token_hex(3)}"
BOOKING = {"date": future_date("Tue"), "time": "10:00", "name": "Kept", "service": "repair"}


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    has_plugin = (
        subprocess.run(["docker", "compose", "version"], capture_output=True).returncode == 0
    )
    if not has_plugin and not shutil.which("docker-compose"):
        pytest.skip("needs Docker Compose")
    env_file = tmp_path_factory.mktemp("compose") / ".env"
    make_stand_ins(env_file, print)
    yield [
        *(["docker", "compose"] if has_plugin else ["docker-compose"]),
        f"--env-file={env_file}",
    ]
    # Only now, so that the second test builds from the first one's layers.
    with engine.connect() as docker:
        for tag in {tag for image in docker.images(f"{PREFIX}*") for tag in image["RepoTags"]}:
            docker.remove_image(tag)


@pytest.fixture
def project(command):
    """Gives a function that runs Compose on one file, and removes all that came of it."""
    name, port, used, sidecars = f"{PREFIX}{secrets.token_hex(3)}", free_port(), [], []
    variables = os.environ | {"WORDPRESS_PORT": str(port), "SIDECAR_ADDRESS": f"127.0.0.1:{port}"}
    if (host := os.environ.get("DOCKER_HOST", "")).startswith("unix://"):
        variables["DOCKER_SOCKET"] = host.removeprefix("unix://")

    def compose(file, *arguments):
        used.append(file)
        line = [*command, f"--project-name={name}", f"--file={ROOT / file}", *arguments]
        done = subprocess.run(line, capture_output=True, text=True, env=variables)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    def its_label(file):
        sidecars.append(compose(file, "exec", "-T", "sidecar", "cat", "/state/sidecar-id").strip())
        return {"label": f"selu-bridge.sidecar={sidecars[-1]}"}

    compose.name, compose.port, compose.its_label = name, port, its_label
    yield compose
    print(compose(used[0], "logs", "--tail=30"))
    compose(used[0], "down", "--volumes")
    with engine.connect() as docker:
        for sidecar in sidecars:
            for volume in docker.volumes({"label": f"selu-bridge.sidecar={sidecar}"})["Volumes"]:
                docker.remove_volume(volume["Name"])


def test_a_booking_outlasts_down_and_up(project, docker):
    compose = lambda *arguments: project("docker-compose.yml", *arguments)
    site = httpx.Client(base_url=f"http://localhost:{project.port}", timeout=90, trust_env=False)

    def up():
        compose("up", "--detach")
        return eventually(lambda: re.search(r"password: (\w+)", compose("logs", "setup")), 120)[1]

    def post(route, **body):
        answer = site.post(f"/wp-json/selu-bridge/v1{route}", json=body)
        assert answer.is_success, answer.text
        return answer.json()

    password = up()
    its = project.its_label("docker-compose.yml")
    site.post("/wp-login.php", data={"log": "admin", "pwd": password})
    site.headers["X-WP-Nonce"] = site.get("/wp-admin/admin-ajax.php?action=rest-nonce").text
    for ability in (
        "bike-workshop/book-appointment",
        "bike-workshop/list-appointments",
        "site-posts/count-posts",
    ):
        post(f"/abilities/{ability}", exposure="released", confirm="none")
    agent = post("/agent-passwords")
    booked = httpx.post(
        f"{site.base_url}/wp-json/selu-bridge/v1/tools/bike-workshop__book_appointment",
        json=BOOKING,
        auth=(agent["login"], agent["password"]),
        timeout=90,
        trust_env=False,
    )
    assert booked.json()["result"]["booking_number"] == 1
    assert post("/tools/site-posts__count_posts", month="2001-01")["result"]["count"] == 0

    services = docker.containers(filters={"label": f"com.docker.compose.project={project.name}"})
    published = [
        (port["IP"], port["PublicPort"])
        for one in services
        for port in one["Ports"]
        if "PublicPort" in port
    ]
    assert published == [("127.0.0.1", project.port)]
    assert [one["Status"].endswith("(healthy)") for one in services] == [True] * 3
    assert "✗" not in compose("exec", "-T", "sidecar", "selu-bridge", "doctor")
    # The third is the spare of site-posts, and the fourth is kept ready.
    eventually(lambda: len(docker.networks(filters=its)) == 4)
    # With no address of the host on their networks, there is no host gap.
    bridges = {
        network["Options"]["com.docker.network.bridge.name"]
        for network in docker.networks(filters=its)
    }
    assert len(bridges) == 4
    assert not bridges & set(Path("/proc/net/route").read_text().split())

    compose("exec", "-T", "sidecar", "selu-bridge", "backup", "/backups/by-hand")
    compose("down")
    assert docker.containers(all=True, filters=its) + docker.networks(filters=its) == []
    assert up() == password
    [kept] = post("/tools/bike-workshop__list_appointments")["result"]["appointments"]
    assert kept["name"] == "Kept"
    assert "by-hand" in compose("exec", "-T", "sidecar", "ls", "/backups")


def test_the_sidecar_alone_installs_and_answers_on_its_port(project):
    compose = lambda *arguments: project("deploy/docker-compose.yml", *arguments)
    inside = lambda *arguments: compose("exec", "-T", "sidecar", *arguments)
    compose("up", "--detach")
    eventually(lambda: "Capabilities: none" in compose("logs"))
    project.its_label("deploy/docker-compose.yml")
    inside("selu-bridge", "install", "/source/capabilities/bike-workshop")
    url = f"http://127.0.0.1:{project.port}"
    inside("selu-bridge", "new", "/tmp/modern")
    inside("sh", "-c", "echo 'COPY --chmod=755 main.py /copy' >> /tmp/modern/Dockerfile")
    inside("docker", "rmi", re.search(r"selu-bridge/\S+\w", inside("selu-bridge", "build", "/tmp/modern"))[0])  # fmt: skip

    assert inside("selu-bridge", "pair", "--url", url).startswith("selu1_")
    answer = httpx.post(
        f"{url}/v1/invoke/bike-workshop/book_appointment",
        json={"arguments": BOOKING},
        headers={"Authorization": f"Bearer {inside('cat', '/state/token').strip()}"},
        timeout=90,
        trust_env=False,
    )
    assert answer.json()["result"]["name"] == "Kept"
