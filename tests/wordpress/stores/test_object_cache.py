"""No decision depends on what a persistent object cache holds."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from support.capabilities import config_in, write_probe

pytestmark = pytest.mark.slow

# What a reader does when it has asked the database just before a change, and goes on just after it.
READ = """
$names = array_map( fn ( $name ) => "selu_bridge_$name", [ 'catalog', 'choices', 'credentials', 'preferences', 'site' ] );
wp_prime_option_caches( $names );
$users = get_users( [ 'fields' => 'ID' ] );
update_meta_cache( 'user', $users );
return serialize( [
    'options'   => array_filter( wp_cache_get_multiple( [ ...$names, 'notoptions' ], 'options' ) ),
    'user_meta' => wp_cache_get_multiple( $users, 'user_meta' ),
] );
"""
PUT_BACK = """
foreach ( unserialize( $values['read'] ) as $group => $entries ) { wp_cache_set_multiple( $entries, $group ); }
return wp_using_ext_object_cache();
"""
TOOLS = "/wp-json/selu-bridge/v1/tools"


@contextmanager
def slow_reader(site):
    read = site.php(READ)
    yield
    assert site.php(PUT_BACK, read=read) is True


@contextmanager
def load(request):
    """Repeats the request in four threads for the length of the block."""
    ended = Event()

    def repeat():
        while not ended.is_set():
            request()

    with ThreadPoolExecutor(4) as threads:
        running = [threads.submit(repeat) for _ in range(4)]
        try:
            yield
        finally:
            ended.set()
    for thread in running:
        thread.result()


def switch_off(site):
    site.admin("POST", "/abilities/probe/echo", {"exposure": "off"})


def new_agent(site):
    login = site.add_agent_user(f"agent-{secrets.token_hex(4)}", "customer")
    return login, site.users[login].app_password


def revoke_all(site, login):
    user = site.php("return username_exists( $values['login'] );", login=login)
    site.rest("admin", "DELETE", f"/wp/v2/users/{user}/application-passwords").raise_for_status()


def test_a_switch_off_holds_and_a_later_change_does_not_undo_it(redis_site):
    redis_site.release("probe/echo")
    with slow_reader(redis_site):
        switch_off(redis_site)

    assert redis_site.call("customer", "probe__echo").is_client_error
    redis_site.release("probe/about")
    assert redis_site.ability("probe/echo")["exposure"] == "off"


def test_an_option_that_the_cache_calls_missing_is_found(redis_site):
    with slow_reader(redis_site):
        redis_site.admin("POST", "/settings", {"retention_days": 3650})

    assert redis_site.admin("GET", "/settings")["retention_days"] == 3650


def test_a_revoked_password_stays_revoked_and_a_new_one_works(redis_site):
    login, revoked = new_agent(redis_site)
    with slow_reader(redis_site):
        revoke_all(redis_site, login)
        made = redis_site.admin("POST", "/agent-passwords", {"login": login})["password"]

    status = lambda password: redis_site.get(TOOLS, auth=(login, password)).status_code
    assert (status(revoked), status(made)) == (401, 200)


def test_a_removed_credential_is_not_sent(redis_site, start_sidecar, tmp_path):
    declared = [{"name": "OWN", "scope": "user", "required": False}]
    redis_site.reset(start_sidecar("process", write_probe(tmp_path, "mail", credentials=declared)))
    redis_site.release("mail/about")
    save = lambda value: redis_site.ours("customer", "POST", "/credentials/mail", {"OWN": value})
    sent = lambda: config_in(redis_site.result("customer", "mail__about"))
    save("a secret")
    assert sent() == {"OWN": "a secret"}
    with slow_reader(redis_site):
        save(None)

    assert sent() == {}


def test_under_load_every_switch_off_holds(redis_site):
    still_on = []
    with load(lambda: redis_site.listed("customer")):
        for _ in range(80):
            redis_site.release("probe/echo")
            switch_off(redis_site)
            still_on += redis_site.listed("customer")

    assert still_on == []


def test_under_load_every_revocation_holds(redis_site):
    login, password = new_agent(redis_site)
    status = lambda: redis_site.get(TOOLS, auth=(login, password)).status_code
    seen = []
    with load(status):
        for _ in range(20):
            password = redis_site.admin("POST", "/agent-passwords", {"login": login})["password"]
            before = status()
            revoke_all(redis_site, login)
            seen.append((before, status()))

    assert seen == [(200, 401)] * 20
