"""The bodies of the API's requests."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, StringConstraints

from selu_bridge.catalog.hosts import HostRule
from selu_bridge.catalog.manifest import Manifest

# These end up in labels and in containers' environments.
Name = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f\x7f]{1,200}$")]
Host = Annotated[HostRule, PlainValidator(lambda text: HostRule.parse(str(text)), str)]


class Body(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Caller(Body):
    id: int | Name = 0
    roles: list[str] = Field(default_factory=list)
    staff: bool = False


class Grants(Body):
    storage: bool = False
    caller: bool = False
    site_access: bool = False
    any_host: bool = False
    hosts: tuple[Host, ...] = ()
    # An administrator's own, whatever the manifest requests.
    added_hosts: tuple[Host, ...] = ()
    denied_hosts: tuple[Host, ...] = ()

    @classmethod
    def all_for(cls, manifest: Manifest) -> Self:
        return cls.model_validate(manifest.requests)


class Terms(Body):
    """What a site has decided for one installation."""

    config: dict[str, str] = Field(default_factory=dict, repr=False)
    # Without any, the token's holder accepts what the manifest requests.
    grants: Grants | None = None

    def grants_for(self, manifest: Manifest) -> Grants:
        return self.grants or Grants.all_for(manifest)


class CallRequest(Terms):
    arguments: Any = Field(default_factory=dict)
    site: Name = "default"
    site_url: str | None = None
    installation: str | None = None
    user: Name | None = None
    session: Name = "default"
    thread: Name | None = None
    caller: Caller = Field(default_factory=Caller)
    # For attachments that the caller knows under other ids: our id for each.
    files: dict[str, str] = Field(default_factory=dict)
    pin: str | None = None
    call_id: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._:-]{1,128}$")] | None = None
    # Only the checks, and no container.
    dry_run: bool = False
    wait_seconds: float | None = Field(None, ge=0)

    @property
    def person(self) -> str:
        return self.user or self.session


class SyncRequest(Body):
    site: Name = "default"
    site_url: str | None = None
    locale: Name = "en"
    # For listing dynamic tools. None accepts every manifest's requests; an omitted one gets none.
    installations: dict[str, Terms] | None = None

    def terms_for(self, installation: str) -> Terms:
        if self.installations is None:
            return Terms()
        return self.installations.get(installation) or Terms(grants=Grants())


class SiteQuery(Body):
    site: Name = "default"


class FileQuery(SiteQuery):
    user: Name = "default"
    filename: str = ""
    mime_type: str = ""


class LintRequest(Body):
    name: Name
    description: str
