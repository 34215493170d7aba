"""What the sidecar tells of itself and of its containers. Times are seconds since 1970."""

from typing import Literal

from pydantic import BaseModel, Field


class RuntimeReport(BaseModel):
    name: str
    isolated: bool
    warning: str | None
    reachable: bool = Field(description="Whether the container engine answers now.")
    fault: str | None = Field(description="Why it does not, with the remedy.")


class ContainerReport(BaseModel):
    capability: str
    site: str
    user: str | None = Field(description="Null if the site's users share it, or for a spare.")
    state: Literal["starting", "idle", "busy", "stopping", "spare", "unknown"]
    calls: int = Field(description="Those that it runs, and those that wait for it.")
    started_at: int


class Status(BaseModel):
    version: str
    tenant: str
    may_install: bool
    runtime: RuntimeReport
    capabilities: list[str]
    containers: list[ContainerReport]


class LogReport(BaseModel):
    user: str | None
    started_at: int
    ended_at: int | None = None
    failure: str | None = Field(None, description='Such as "exited with status 1".')
    text: str | None = Field(description="Credentials are masked. Null if it cannot be shown.")


class RefusedHost(BaseModel):
    host: str = Field(description="host:port, or a host that was only looked up.")
    private: bool = Field(description="It is allowed by name, but leads to a private address.")
    calls: int
    last_at: int


class LimitsReport(BaseModel):
    memory_mb: int
    cpus: float
    processes: int
    call_seconds: float
    calls_at_once: int
    idle_seconds: float
    volume_mb: int


class CapabilityReport(BaseModel):
    runtime: RuntimeReport
    limits: LimitsReport
    containers: list[ContainerReport]
    logs: list[LogReport] = Field(description="The newest first.")
    data_bytes: int | None = Field(None, description="Null if it keeps none, or it is unknown.")
    refused_hosts: list[RefusedHost] = Field(description="The latest first.")


class Containers(BaseModel):
    containers: list[ContainerReport] = Field(description="Those that run afterwards.")


class DataReport(BaseModel):
    capability: str
    site: str
    bytes: int = Field(description="The space that it takes on disk.")


class DataList(BaseModel):
    data: list[DataReport]
