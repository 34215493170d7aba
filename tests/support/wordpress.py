"""The demo's WordPress site, with shortcuts for calling its routes and running PHP in it."""

import json
import secrets
import shutil
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import httpx

from selu_bridge.demo.log_reader import LogReader
from selu_bridge.demo.site import Site, User
from support import eventually

PHP = Path(__file__).with_name("php")
RESET = """
foreach ( [ 'catalog', 'choices', 'connection', 'credentials', 'definitions', 'health', 'model_key', 'preferences', 'silence' ] as $name ) { delete_option( "selu_bridge_$name" ); }
$GLOBALS['wpdb']->query( 'DELETE FROM wp_selu_bridge_calls' );
foreach ( array_filter( [ 'connections', 'records' ], SeluBridge\\Support\\Sql::exists( ... ) ) as $table ) { $GLOBALS['wpdb']->query( "DELETE FROM wp_selu_bridge_$table" ); }
SeluBridge\\Sidecar\\Connection::entered( $values['url'], $values['token'] )->save();
"""


class WordPress(Site):
    def __enter__(self):
        super().__enter__()
        self._runner = f"/run-{secrets.token_hex(16)}.php"
        shutil.copy(PHP / "run.php", self.root / self._runner[1:])
        self._anonymous = self._client()
        self._browsers = {}
        self._mail_reader = LogReader(self.mail_log)
        self._debug_reader = LogReader(self.debug_log)
        return self

    def _client(self):
        return httpx.Client(base_url=self.url, timeout=90, trust_env=False)

    def get(self, path, **options):
        return self._anonymous.get(path, **options)

    def rest(self, user, method, route, body=None, **options):
        """Sends a REST request with the user's application password, or anonymously."""
        login = (user, self.users[user].app_password) if user else None
        return self._anonymous.request(method, f"/wp-json{route}", json=body, auth=login, **options)

    def ours(self, user, method, route, body=None, **options):
        """Like `rest`, for a route in the plugin's own namespace."""
        return self.rest(user, method, f"/selu-bridge/v1{route}", body, **options)

    def admin(self, method, route, body=None):
        response = self.ours("admin", method, route, body)
        assert response.is_success, response.text
        return response.json()

    def ability(self, name):
        return next(a for a in self.admin("GET", "/abilities")["abilities"] if a["name"] == name)

    def release(self, *abilities, roles=("administrator", "customer"), **more):
        for ability in abilities:
            self.admin(
                "POST",
                f"/abilities/{ability}",
                {"exposure": "released", "roles": roles, "confirm": "none", **more},
            )

    def configure(self, capability, part, body=None):
        return self.admin("POST", f"/capabilities/{capability}/{part}", body)

    def error(self, user, mcp_name, arguments=None):
        response = self.call(user, mcp_name, arguments)
        assert response.status_code >= 400, response.text
        return response.json()

    def call(self, user, mcp_name, arguments=None):
        return self.ours(user, "POST", f"/tools/{mcp_name}", arguments or {})

    def result(self, user, mcp_name, arguments=None):
        response = self.call(user, mcp_name, arguments)
        assert response.status_code == 200, response.text
        return response.json()["result"]

    def logged_in(self, user):
        """A client with the user's login cookies and REST nonce, as their browser has."""
        if user not in self._browsers:
            client = self._browsers[user] = self._client()
            client.post("/wp-login.php", data={"log": user, "pwd": self.users[user].password})
            nonce = client.get("/wp-admin/admin-ajax.php?action=rest-nonce").raise_for_status()
            client.headers["X-WP-Nonce"] = nonce.text
        return self._browsers[user]

    def php(self, code, user=None, **values):
        """Runs PHP in a web request, logged in as `user` if given. `$values` holds the rest."""
        client = self.logged_in(user) if user else self._anonymous
        response = client.post(self._runner, json={"code": code, "values": values})
        assert response.is_success, self.take_debug_log()
        return response.json()

    def cli(self, code, **values):
        """Like `php`, but on PHP's command line."""
        job = json.dumps({"code": code, "values": values})
        return json.loads(self.run_php(PHP / "run.php", given=job))

    def point_at(self, url, token="a-token-for-a-mock"):
        code = (
            "SeluBridge\\Sidecar\\Connection::entered( $values['url'], $values['token'] )->save();"
        )
        self.php(code, url=url, token=token)

    def reset(self, sidecar):
        """Clears the plugin's options and ledger, connects it to the sidecar and syncs."""
        self.php(RESET, url=sidecar.url, token=sidecar.token)
        self.admin("POST", "/sync")

    def become_a_new_site(self):
        """Drops the site's id, so that the sidecar gives it empty storage and new containers."""
        self.php("delete_option( 'selu_bridge_site' );")

    @contextmanager
    def plugin(self, code):
        """Installs the code as a must-use plugin for the length of the block."""
        file = self.root / f"wp-content/mu-plugins/test-{secrets.token_hex(4)}.php"
        file.write_text(code if code.startswith("<?php") else f"<?php\n{code}")
        try:
            yield
        finally:
            file.unlink()

    def calls(self):
        """The ledger, oldest first."""
        return self.admin("GET", "/calls")["calls"][::-1]

    def age_calls(self, **span):
        """Moves every row of the ledger into the past."""
        times = ("created_at", "deadline", "sent_at", "repeat_until", "keep_until")
        span = int(timedelta(**span).total_seconds() * 1000)
        changes = ", ".join(
            f"{time} = IF( {time} > {span}, {time} - {span}, {time} )" for time in times
        )
        self.php(f"$GLOBALS['wpdb']->query( 'UPDATE wp_selu_bridge_calls SET {changes}' );")

    def add_agent_user(self, login, role):
        issued = self.admin("POST", "/agent-passwords", {"login": login, "role": role})
        self.users[login] = User(login, "", issued["password"])
        return login

    def wait_for_outcome(self, user, answer):
        """Returns the answer, or if it is pending, polls get-call until the call has ended."""
        if "pending" not in answer:
            return answer
        ask = lambda: self.call(
            user, "selu-bridge__get_call", {"id": answer["pending"]["id"]}
        ).json()
        return eventually(lambda: "pending" not in (latest := ask()) and latest)

    def listed(self, user):
        return [tool["name"] for tool in self.ours(user, "GET", "/tools").json()["tools"]]

    def take_mail(self):
        return [json.loads(line) for line in self._mail_reader.take()]

    def take_debug_log(self):
        return "".join(self._debug_reader.take())
