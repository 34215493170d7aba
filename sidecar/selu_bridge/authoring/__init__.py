"""Tools for a capability's author: `new`, `build`, `call`, `check --run` and `--reload`."""
