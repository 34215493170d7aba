"""A site that serves the capabilities `hooked` and `notes`, and shortcuts for its configuration."""

import json
import shutil

import pytest

from support import FIXTURES
from support.capabilities import write_probe

TOOL = {"description": "Does it.", "input_schema": {}, "recommended_policy": "allow"}
NO_STAFF = "SeluBridge\\Auth\\Staff::uninstall();"


class Config:
    def __init__(self, site, folder):
        self.site, self.folder = site, folder

    def write_notes(self, description="Echoes.", **manifest):
        tools = [TOOL | {"name": "echo", "description": description}, TOOL | {"name": "count"}]
        credentials = [{"name": "SITE_KEY", "scope": "system"}, {"name": "OWN", "scope": "user"}]
        write_probe(self.folder, "notes", tools=tools, credentials=credentials, **manifest)

    def text(self):
        return self.site.ours("admin", "GET", "/config").raise_for_status().text

    def get(self):
        return json.loads(self.text())

    def post(self, document, route="/config"):
        content = document if isinstance(document, str | bytes) else json.dumps(document)
        headers = {"Content-Type": "application/json"}
        return self.site.ours("admin", "POST", route, content=content, headers=headers)

    def apply(self, document, route="/config"):
        response = self.post(document, route)
        assert response.is_success, response.text
        return response.json()

    def refusal(self, document, status=400):
        """The message, after checking that nothing has changed."""
        before = self.text()
        response = self.post(document)
        assert (response.status_code, self.text()) == (status, before), response.text
        return response.json()["message"]

    def forget_everything(self):
        """Leaves a site with another id, which is connected and has never synced."""
        self.site.php(
            "foreach ( $values['names'] as $name ) { delete_option( 'selu_bridge_' . $name ); }",
            names=["catalog", "choices", "credentials", "definitions", "preferences", "site"],
        )
        self.site.php(NO_STAFF)


@pytest.fixture
def config(site, serve, tmp_path):
    config = Config(site, tmp_path)
    shutil.copytree(FIXTURES / "hooked", tmp_path / "hooked")
    config.write_notes()
    serve()
    yield config
    site.php(NO_STAFF)
    site.take_mail()
