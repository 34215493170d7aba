"""Makes `python -m selu_bridge` run the command."""

from selu_bridge.cli.main import main

main()
