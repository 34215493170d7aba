"""Large exports in the real container. Run with -rP to see the peaks."""

import re

import pytest

from selu_bridge.core.limits import MIB
from support.api import running_sidecar
from support.examples import INSPECTOR, export, item, meta, php_string

pytestmark = [pytest.mark.docker, pytest.mark.slow]
SIZE = 30 * MIB
TEXT = "Grüße from a workshop, where bicycles are mended. " * 40


def many_posts(domain):
    fields = [meta(f"value {number}") for number in range(8)]
    fields.append(meta(b"a:1:{i:0;%b}" % php_string(f"https://{domain}/ü")))
    post = lambda number: item(*fields, content=f"{TEXT}https://{domain}/", number=number)
    return export(*map(post, range(1, SIZE // 3400)))


def one_value(domain):
    """The worst case: serialized twice, with line ends and CDATA that make us copy it."""
    text = f"{TEXT}]]>\r\nhttps://{domain}/" * (SIZE // 2100)
    return export(item(meta(b"a:1:{i:0;%b}" % php_string(php_string(text)))))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with running_sidecar(tmp_path_factory.mktemp("state"), [INSPECTOR], "docker") as sidecar:
        yield sidecar


@pytest.mark.parametrize("sample", [many_posts, one_value])
def test_30_mib_fit_in_128_mb(api, docker, sample):
    data, who = sample("old.example"), sample.__name__
    assert len(data) >= SIZE
    ask = lambda tool, **arguments: api.result(f"export-inspector/{tool}", arguments, session=who)
    upload = api.http.post("/v1/files", params={"user": who, "filename": "a.xml"}, content=data)
    ask("open_export", attachments=[{"artifact_id": upload.json()["artifact_id"]}])
    result = ask("rewrite_domain", old_domain="old.example", new_domain="a-new.example")
    written = api.http.get(f"/v1/files/{result['artifact']['artifact_id']}", params={"user": who})

    is_right = written.content == sample("a-new.example").replace(b"\r", b"]]>&#13;<![CDATA[")
    assert is_right
    assert result["replaced"] == data.count(b"old.example")

    container = max(api.containers("export-inspector"), key=lambda found: found["Created"])
    assert docker.inspect_container(container)["HostConfig"]["MemorySwap"] == 128 * MIB
    statuses = docker.exec_start(docker.exec_create(container, ["python", "-c", STATUSES]))
    peak = max(map(int, re.findall(rb"VmHWM:\s*(\d+)", statuses))) // 1024
    print(f"{who}: {len(data) / MIB:.1f} MiB, at most {peak} MiB resident")


STATUSES = "import glob; [print(open(path).read()) for path in glob.glob('/proc/[0-9]*/status')]"
