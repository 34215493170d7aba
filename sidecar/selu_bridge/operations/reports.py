"""The answers of the status routes. Times are seconds since 1970."""

from typing import Literal

from pydantic import BaseModel, Field

from selu_bridge.pool.history import LogReport, RefusedHost
from selu_bridge.storage.site_data import DataReport


class RuntimeReport(BaseModel):
    """The runtime, and whether it isolates and answers."""

    name: str
    isolated: bool
    warning: str | None
    reachable: bool = Field(description="Whether the container engine answers now.")
    fault: str | None = Field(description="Why it does not, with the remedy.")


class ContainerReport(BaseModel):
    """One container and its state."""

    capability: str
    site: str
    user: str | None = Field(description="Null if the site's users share it, or for a spare.")
    state: Literal["starting", "idle", "busy", "stopping", "spare", "unknown"]
    calls: int = Field(description="Those that it runs, and those that wait for it.")
    started_at: int


class Problem(BaseModel):
    """Something that the sidecar's operator must mend."""

    code: str = Field(examples=["storage_full"])
    message: str


class BackupReport(BaseModel):
    """How the nightly backups of one tenant's data stand."""

    last_at: int | None = Field(default=None, description="When all of it was last backed up.")
    failed_at: int | None = Field(default=None, description="Null again after a success.")
    failure: str | None = Field(default=None, description="The cause, with the remedy.")


class TenantBackups(BackupReport):
    """The same, with what each of its sites is to be told."""

    # By site, if only single sites have failed. The others were then backed up at `others_at`.
    failed_sites: dict[str, str] = Field(default_factory=dict)
    others_at: int | None = None

    def for_site(self, site: str | None) -> BackupReport:
        if site is None or not self.failed_sites:
            return BackupReport(**self.model_dump())
        if failure := self.failed_sites.get(site):
            return BackupReport(last_at=self.last_at, failed_at=self.failed_at, failure=failure)
        return BackupReport(last_at=self.others_at)


class Status(BaseModel):
    """The sidecar, as one tenant sees it."""

    version: str
    tenant: str
    may_install: bool
    runtime: RuntimeReport
    capabilities: list[str]
    containers: list[ContainerReport]
    problems: list[Problem] = Field(description="Empty if all is well.")
    backups: BackupReport | None = Field(description="Null if nightly backups are off.")


class LimitsReport(BaseModel):
    """The limits under which a capability runs."""

    memory_mb: int
    cpus: float
    processes: int
    call_seconds: float
    calls_at_once: int
    idle_seconds: float
    volume_mb: int


class CapabilityReport(BaseModel):
    """One capability on one site."""

    runtime: RuntimeReport
    limits: LimitsReport
    containers: list[ContainerReport]
    logs: list[LogReport] = Field(description="The newest first.")
    data_bytes: int | None = Field(None, description="Null if it keeps none, or it is unknown.")
    refused_hosts: list[RefusedHost] = Field(description="The latest first.")


class Containers(BaseModel):
    """The answer to a stop or a restart."""

    containers: list[ContainerReport] = Field(description="Those that run afterwards.")


class StoredData(DataReport):
    """A site's data, and the installation that it belongs to."""

    installation: str


class DataList(BaseModel):
    """The data of all of a tenant's sites."""

    data: list[StoredData]
