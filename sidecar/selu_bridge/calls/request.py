"""What a site sends with a call or a sync."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, StringConstraints

from selu_bridge.egress.hosts import HostRule
from selu_bridge.manifests.models import Manifest

# These end up in labels and in containers' environments.
Name = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]{1,200}$")]
Host = Annotated[HostRule, PlainValidator(lambda text: HostRule.parse(str(text)), str)]


class Body(BaseModel):
    """The base of every request's body."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class SiteBody(Body):
    """A request that concerns one site."""

    site: Name = "default"


class Caller(Body):
    """The WordPress user who makes a call."""

    id: int | Name = 0
    roles: list[str] = Field(default_factory=list)
    staff: bool = False


class Grants(Body):
    """What an administrator has allowed a capability to do."""

    storage: bool = False
    caller: bool = False
    site_access: bool = False
    notify: bool = False
    any_host: bool = False
    hosts: tuple[Host, ...] = ()
    # An administrator's own rules, which need no request in the manifest.
    added_hosts: tuple[Host, ...] = ()
    denied_hosts: tuple[Host, ...] = ()

    @classmethod
    def all_for(cls, manifest: Manifest) -> Self:
        return cls.model_validate(manifest.requests)


class InstallationConfig(Body):
    """A site's settings, credentials and grants for one capability."""

    config: dict[str, str] = Field(default_factory=dict, repr=False)
    # None grants everything that the manifest requests.
    grants: Grants | None = None

    def grants_for(self, manifest: Manifest) -> Grants:
        return self.grants or Grants.all_for(manifest)


class CallRequest(InstallationConfig, SiteBody):
    """One call of a tool."""

    arguments: Any = Field(default_factory=dict)
    site_url: str | None = None
    # The reader's language and the site's time zone, for a capability with `bridge.locale`.
    locale: Name | None = None
    time_zone: Name | None = None
    installation: str | None = None
    user: Name | None = None
    session: Name = "default"
    thread: Name | None = None
    caller: Caller = Field(default_factory=Caller)
    # Maps the ids that the caller uses for attachments to those of stored files.
    files: dict[str, str] = Field(default_factory=dict)
    pin: str | None = None
    call_id: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._:-]{1,128}$")] | None = None
    # The site's own note, which GET /v1/queue gives back. It never reaches a capability.
    label: str | None = Field(None, max_length=1000)
    # Only the checks, and no container.
    dry_run: bool = False
    wait_seconds: float | None = Field(None, ge=0)

    @property
    def person(self) -> str:
        return self.user or self.session


class SyncRequest(SiteBody):
    """A site's request for the catalog."""

    site_url: str | None = None
    locale: Name = "en"
    # For descriptions that quote settings, and for listing dynamic tools. None grants all requests;
    # an installation that is not named gets no grant.
    installations: dict[str, InstallationConfig] | None = None
    # By installation, a pin of each capability whose version the site keeps. It gets the newest of
    # the others. With None it always runs the newest.
    accepted: dict[str, str] | None = None

    def config_for(self, installation: str) -> InstallationConfig:
        if self.installations is None:
            return InstallationConfig()
        return self.installations.get(installation) or InstallationConfig(grants=Grants())
