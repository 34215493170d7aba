"""The request and response bodies of the `/v1/packages` routes."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from selu_bridge.calls.request import Body, Name, SiteBody
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.state.packages import Package


class InspectQuery(Body):
    """The options for inspecting a package."""

    filename: Name = "an upload"
    locale: Name = "en"
    update: Name | None = Field(None, description="The handle of the package to replace.")


class Download(Body):
    """The URL of an archive to inspect, instead of an upload."""

    url: str = Field(max_length=4096)
    sha256: str | None = None


class PastedServer(Body):
    """An MCP server to inspect."""

    source: str = Field(description="What `selu-bridge wrap` takes, but no path.")
    id: Name | None = None
    system_packages: str = Field("", max_length=1000, description="Debian's, with spaces between.")


class InstallRequest(SiteBody):
    """Asks to install what was inspected last."""

    staged: Name
    site_url: str = Field("", max_length=2048)


class RemoveRequest(Body):
    """Asks to remove one of the tenant's packages."""

    handle: Name
    delete_data: bool = False


class PackageReport(BaseModel):
    """A package that is installed, or removed with its data kept."""

    handle: str
    name: str
    capabilities: list[str]
    source: str | None = Field(description="Null for the operator's, which a site cannot change.")
    removed: bool

    @classmethod
    def of(cls, package: Package) -> Self:
        return cls(
            handle=package.handle,
            name=package.name,
            capabilities=package.capabilities,
            source=package.source if package.tenant else None,
            removed=package.revision is None,
        )


class PackageList(BaseModel):
    """The packages that a tenant can see."""

    refusal: str | None = Field(description="Why this tenant may not install, if it may not.")
    packages: list[PackageReport]


class Summary(BaseModel):
    """What an inspected archive or MCP server holds and asks for."""

    staged: str = Field(description="Names exactly these bytes, until the tenant inspects another.")
    name: str
    source: str
    sha256: str = Field(description="Empty for an MCP server.")
    replaces: PackageReport | None
    capabilities: list[JsonObject]
    warnings: list[str]
    notes: list[str] = Field([], description="What was changed or left out of a server's source.")


class Job(BaseModel):
    """The progress of an installation."""

    id: str
    state: Literal["running", "done", "failed"] = "running"
    message: str = Field("", description="Its latest step, or why it failed.")
    name: str
    capabilities: list[str]
