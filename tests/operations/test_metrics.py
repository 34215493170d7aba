"""The Prometheus metrics."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support import eventually
from support.capabilities import SHARED, write_probe


@pytest.fixture
def folder(tmp_path):
    return write_probe(tmp_path / "served", "notes", bridge={"storage": True}, sharing=SHARED)


def test_metrics_count_calls_and_need_a_token_of_their_own(start_sidecar, folder):
    api = start_sidecar("process", folder)
    scraper = {
        "Authorization": f"Bearer {(api.state.folder / 'metrics-token').read_text().strip()}"
    }
    api.result("notes/echo")
    api.error("notes/misbehave", {"how": "refuse"})

    def samples():
        families = text_string_to_metric_families(api.http.get("/metrics", headers=scraper).text)
        return {
            (s.name, s.labels.get("outcome")): s.value
            for family in families
            for s in family.samples
        }

    eventually(lambda: samples().get(("selu_bridge_call_seconds_count", None)) == 2)
    expected = {
        ("selu_bridge_calls_total", "ok"): 1,
        ("selu_bridge_calls_total", "tool_error"): 1,
        ("selu_bridge_containers", None): 1,
    }
    assert expected.items() <= samples().items()
    assert api.http.get("/metrics").status_code == 401
    assert api.http.get("/v1/catalog", headers=scraper).status_code == 401
