"""What the sidecar reports as wrong with itself shows in the health checks and in Site Health."""

import json

from support.inputs.packages import serving

FULL = {"code": "storage_full", "message": "The state folder's disk is full."}
LATER = {"code": "of_a_later_release", "message": "Something <b>else</b> is wrong."}


def test_each_problem_is_named(site, sidecar):
    status = sidecar.http.get("/v1/status").json() | {"problems": [FULL, LATER]}
    with serving({"/v1/status": (200, {}, json.dumps(status).encode())}) as (host, _):
        site.point_at(f"http://{host}")
        finding, site_health = site.admin("GET", "/health")[0], site.admin("GET", "/health/sidecar")

    assert finding["status"] == site_health["status"] == "critical"
    assert finding["advice"] == f"{FULL['message']} {LATER['message']}"
    assert "disk is full. Something &lt;b&gt;else" in site_health["description"]
