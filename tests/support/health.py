"""Runs the site's health check, and reads and ages what it has stored."""

import html
import re

from support.screens import screen

STORED = "return (object) SeluBridge\\Support\\Options::get( 'selu_bridge_health' );"
AGE = """
SeluBridge\\Support\\Options::change( 'selu_bridge_health', function ( $health ) use ( $values ) {
    foreach ( preg_grep( '/_at$/', array_keys( $health ) ) as $key ) { $health[ $key ] -= $values['seconds']; }
    return $health;
} );
"""
# As wp-cron.php does it, whose own answer comes before its events have run.
CRON = "wp_get_schedule( 'selu_bridge_check' ) && do_action( 'selu_bridge_check' );"
FINDING = re.compile(r'<li class="is-(critical|recommended|good)"><strong>(.*?)</li>', re.DOTALL)


def run_cron(site):
    site.php(CRON)


def stored(site):
    return site.php(STORED)


def age_failures(site, seconds):
    """Moves the times of the first failures into the past."""
    site.php(AGE, seconds=seconds)


def written(site, seconds):
    """A time as the site writes it."""
    return site.php("return SeluBridge\\Support\\Readable::time( $values['time'] );", time=seconds)


def mailed(site):
    """The new mails, once earlier requests have sent theirs."""
    site.php("")
    return site.take_mail()


def subjects(site):
    """The new mails' subjects, without the site's name or a time."""
    return [
        re.sub(r"^.*?Selu Bridge: | \(since .*| on \w+ \d.*", "", m["subject"])
        for m in mailed(site)
    ]


def overview(site, status):
    """The text of the Overview's findings of one grade."""
    page = site.logged_in("admin").get(screen()).raise_for_status().text
    found = "\n".join(text for grade, text in FINDING.findall(page) if grade == status)
    return html.unescape(re.sub("<.*?>", " ", found))
