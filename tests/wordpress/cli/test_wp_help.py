"""The manual and the help of `wp selu-bridge`."""

import json
import re
import subprocess

from support import ROOT

COMMANDS = """
$found = [];
$walk  = function ( $command, $path ) use ( &$walk, &$found ) {
    foreach ( $command->get_subcommands() as $name => $sub ) {
        $sub->can_have_subcommands() ? $walk( $sub, "$path$name " ) : $found[ "$path$name" ] = [ $sub->get_synopsis(), $sub->get_longdesc() ];
    }
};
$walk( WP_CLI::get_root_command()->get_subcommands()['selu-bridge'], '' );
echo json_encode( $found );
"""


def declared():
    source = "".join(file.read_text() for file in (ROOT / "wp-plugin/src/Cli").glob("*.php"))
    return sorted(re.findall(r"#\[Command\(\s*'([^']+)'", source))


def test_the_manual_lists_every_command_and_no_other():
    manual = (ROOT / "docs/wp-cli.md").read_text().partition("## Commands")[2]
    cells = re.findall(r"^\| (`.*?) \| ", manual, re.MULTILINE)
    listed = re.findall(r"`([a-z][a-z -]*?)(?: [A-Z\[]| --|`)", " ".join(cells))
    assert "tool release" in listed
    assert sorted(listed) == declared()


def test_every_command_is_registered_with_examples_that_fit_it(wp):
    done = subprocess.run([*wp.command[:2], "eval", COMMANDS], capture_output=True, check=True)
    commands = json.loads(done.stdout)
    assert sorted(commands) == declared()
    for name, (synopsis, text) in commands.items():
        examples = re.findall(rf"wp selu-bridge {name}\b([^$\n]*)", text.partition("EXAMPLES")[2])
        used = set(re.findall(r"--[\w-]+", " ".join(examples)))
        assert examples, name
        assert used <= {"--user", *re.findall(r"--[\w-]+", synopsis)}, name
