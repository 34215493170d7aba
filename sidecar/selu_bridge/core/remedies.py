"""Chooses an error's advice by the command that will print it."""

import os

# A variable, so that a sidecar which a command starts for itself gives that command's advice.
_COMMAND = "SELU_BRIDGE_COMMAND"


def advise_for(command: str) -> None:
    """`serve` advises sites and operators, unless another command has started it."""
    if command != "serve":
        os.environ[_COMMAND] = command


def remedy(usual: str, **by_command: str) -> str:
    """The running command's own advice if it has any, as in `call="Give --config."`."""
    return by_command.get(os.environ.get(_COMMAND, ""), usual)


def sidecar_broke() -> str:
    kept = "Its log is sidecar.log, under the folder that you name with"
    return "The sidecar broke. " + remedy(
        "See its log.", call=f"{kept} --keep.", demo=f"{kept} --state."
    )
