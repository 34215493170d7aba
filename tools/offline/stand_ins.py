"""`make stand-ins`: builds substitutes for the official images in docker-compose.yml.

Each supports only what that file uses of the official image.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from selu_bridge.core.errors import BridgeError
from selu_bridge.demo import downloads
from selu_bridge.demo.cache import Say, cached
from selu_bridge.demo.programs import PHP_EXTENSIONS, php_packages
from selu_bridge.images.apt import Apt, private_apt
from selu_bridge.images.debian_image import import_debian_image
from selu_bridge.images.docker_build import run_docker

_BASE = "selu-bridge-stand-in:debian"
_FILES = Path(__file__).with_name("files")
_PACKAGES = ("apache2-bin", "mariadb-server-core", "mariadb-client-core", "python3-venv")
VARIABLES = {
    "WORDPRESS_IMAGE": "selu-bridge-stand-in:wordpress",
    "MARIADB_IMAGE": "selu-bridge-stand-in:mariadb",
    "PYTHON_IMAGE": _BASE,
    "DOCKER_CLI_IMAGE": _BASE,
    "SELU_BRIDGE_OFFLINE": "1",
}


def make_stand_ins(env_file: Path, say: Say) -> None:
    """Builds the images and names them in `env_file`, keeping that file's other lines."""
    wordpress, adapter = downloads.wordpress(say), downloads.mcp_adapter(say)

    def customize(apt: Apt, root: Path) -> None:
        _add_php(apt, root)
        _add_docker_client(root)
        shutil.copytree(_FILES, root / "stand-in")
        shutil.copy(_FILES / "healthcheck.sh", root / "usr/local/bin")
        (root / "usr/local/bin/healthcheck.sh").chmod(0o755)
        shutil.copytree(wordpress, root / "usr/src/wordpress")
        if adapter:
            shutil.copytree(adapter, root / "usr/src/wordpress/wp-content/plugins/mcp-adapter")
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n")

    say("Unpacking Apache, PHP, MariaDB, Python and Docker's client from Debian's packages")
    import_debian_image(_BASE, _PACKAGES, customize)
    for name in ("wordpress", "mariadb"):
        with tempfile.TemporaryDirectory() as context:
            recipe = f'FROM {_BASE}\nENTRYPOINT ["sh", "/stand-in/{name}.sh"]\n'
            Path(context, "Dockerfile").write_text(recipe)
            run_docker("build", "--force-rm", "--tag", f"selu-bridge-stand-in:{name}", context)
    lines = env_file.read_text().splitlines() if env_file.exists() else []
    lines = [line for line in lines if line.partition("=")[0] not in VARIABLES]
    env_file.write_text("\n".join([*lines, *(f"{k}={v}" for k, v in VARIABLES.items()), ""]))
    say(f"They are named in {env_file}. Now: docker compose up")


def _add_php(apt: Apt, root: Path) -> None:
    packages = [name for name in php_packages(apt) if not name.endswith("-fpm")]
    version = packages[0].removeprefix("php").partition("-")[0]
    apt.unpack([*packages, f"libapache2-mod-php{version}"], root, with_dependencies=True)
    (root / "usr/local/bin/php").symlink_to(f"/usr/bin/php{version}")
    (root / "usr/lib/apache2/modules/libphp.so").symlink_to(f"libphp{version}.so")
    present = {file.stem for file in root.glob("usr/lib/php/*/*.so")}
    settings = "".join(f"extension={name}\n" for name in PHP_EXTENSIONS if name in present)
    for kind in ("cli", "apache2"):
        (root / f"etc/php/{version}/{kind}/php.ini").write_text(f"{settings}display_errors=0\n")


def _add_docker_client(root: Path) -> None:
    """Adds the docker command and buildx, where the official image has them."""
    client = docker_client()
    shutil.copy(client / "usr/bin/docker", root / "usr/local/bin")
    shutil.copytree(client / "usr/libexec/docker", root / "usr/local/libexec/docker")


def docker_client() -> Path:
    """Unpacks both from Debian's testing suite, as Debian 12 has no buildx."""

    def unpack(root: Path) -> None:
        with private_apt(downloads.DEBIAN_SUITE) as apt:
            apt.unpack(["docker-cli", "docker-buildx"], root, with_dependencies=False)

    return cached("docker-client", unpack)


if __name__ == "__main__":
    try:
        make_stand_ins(Path(".env"), print)
    except BridgeError as error:
        sys.exit(f"Error: {error}")
