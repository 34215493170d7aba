"""Reads the keys of a package's agent.yaml that matter to its capabilities."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from selu_bridge.core.limits import Limits
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.manifests.parsing.sections import Section, read_section
from selu_bridge.manifests.parsing.text_files import errors_as_warnings, require_inside
from selu_bridge.manifests.parsing.yaml_loader import YamlFile

_MINUTES_IN_A_YEAR = 525_600


class Session(Section):
    """The `session` key: how long containers idle, and whether threads share one."""

    idle_timeout_minutes: float = Field(30, ge=0, le=_MINUTES_IN_A_YEAR)
    isolation: Literal["shared", "per_thread"] = "shared"


class Languages(Section):
    """The `i18n` key."""

    default_locale: str = "en"


class AgentFile(Section):
    """The content of agent.yaml."""

    id: str = ""
    name: str = ""
    description: str = ""
    session: Session = Session()
    i18n: Languages = Languages()


def package_root(folder: Path) -> Path:
    """Returns the agent package that holds the capability in `folder`, or else that folder."""
    above = folder.parent.parent
    is_package = _agent_file(above) is not None or (above / "i18n").is_dir()
    return above if folder.parent.name == "capabilities" and is_package else folder


def _agent_file(root: Path) -> Path | None:
    return next((f for f in (root / "agent.yaml", root / "agent.yml") if f.exists()), None)


def read_agent(root: Path, limits: Limits, problems: list[Problem]) -> AgentFile:
    """Reads the package's agent.yaml, if any. A broken file only adds warnings to `problems`."""
    file = _agent_file(root)
    if file is None:
        return AgentFile()
    with errors_as_warnings(problems):
        require_inside(file, root)
        source = YamlFile(file, limits, any_encoding=True)
        return read_section(AgentFile, source.data or {}, source, ())
    # What the broken file asks for is unknown, so the stricter isolation holds.
    return AgentFile(session=Session(isolation="per_thread"))
