"""Installs packages for sites: it summarizes an archive or a server, then installs it as a job."""

import asyncio
import contextlib
import hashlib
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from selu_bridge.catalog.registry import Registry
from selu_bridge.core import names
from selu_bridge.core.errors import BridgeError, CallError
from selu_bridge.core.files import write_chunks
from selu_bridge.core.jsontext import JsonObject
from selu_bridge.core.limits import MIB, Limits, variable
from selu_bridge.core.threads import in_thread, offload_long
from selu_bridge.egress.gateway import Gateway
from selu_bridge.egress.hosts import HostRule
from selu_bridge.images.builder import Say
from selu_bridge.images.pulling import check_registry
from selu_bridge.manifests.capability import Capability
from selu_bridge.packages import messages, servers, tree
from selu_bridge.packages.contents import read_contents
from selu_bridge.packages.installer import Installer
from selu_bridge.packages.servers import SiteWrapping
from selu_bridge.packages.site_egress import naming_refused_host, site_policy
from selu_bridge.packages.sources import PackageSource
from selu_bridge.runtimes.base import Runtime
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Origin, Package
from selu_bridge.storage.site_data import SiteData
from selu_bridge.wrapping.server import Server
from selu_bridge.wrapping.sources import read_pasted

log = logging.getLogger(__name__)

# Puts an archive at the path, and returns what to call it.
Fetch = Callable[[Path], Awaitable[str]]


@dataclass(frozen=True)
class _Staged:
    summary: messages.Summary
    # An archive in the folder, or an MCP server.
    content: Path | Server
    folder: contextlib.ExitStack


class InstallJobs:
    """Keeps each tenant's one inspected archive, and runs its one installation at a time."""

    def __init__(
        self,
        state: State,
        registry: Registry,
        site_data: SiteData,
        runtime: Runtime,
        private_hosts: tuple[HostRule, ...],
        limits: Limits,
    ) -> None:
        self._state = state
        self._registry = registry
        self._scratch = site_data.scratch
        self._private_hosts = private_hosts
        self._limits = limits
        self._wrapping = SiteWrapping(runtime, private_hosts, limits)
        self._staged: dict[str, _Staged] = {}
        self._jobs: dict[str, tuple[messages.Job, asyncio.Task[None]]] = {}

    def packages(self, tenant: str) -> list[Package]:
        every = self._state.packages()
        return [p for p in every if p.tenant == tenant or (p.tenant is None and p.revision)]

    async def receive(self, content: AsyncIterator[bytes], archive: Path) -> None:
        most_bytes = self._limits.max_package_mb * MIB
        await write_chunks(archive, content, most_bytes, tree.too_large(self._limits))

    async def download(self, tenant: str, request: messages.Download, archive: Path) -> str:
        """Downloads through an egress proxy, which checks the address of every redirect too."""
        gateway = Gateway(site_policy(self._private_hosts))
        await gateway.open("127.0.0.1", 0, "127.0.0.1")
        try:
            if "://" not in request.url.lstrip()[:8]:
                raise BridgeError("A URL must start with https:// or http://.")
            source = PackageSource(
                request.url, request.sha256, proxy=gateway.environment["HTTP_PROXY"]
            )
            with naming_refused_host(gateway, "{host} is not at a public address."):
                await offload_long(tenant, partial(source.save, archive, self._limits))
            return str(source)
        finally:
            await gateway.close()

    async def inspect(
        self, tenant: str, query: messages.InspectQuery, fetch: Fetch
    ) -> messages.Summary:
        async with in_thread(contextlib.ExitStack()) as stack:
            archive = stack.enter_context(self._scratch()) / "staged"
            source = await fetch(archive)
            summarize = partial(self._summary, tenant, query, archive, source)
            summary = await offload_long(tenant, summarize)
            await self._stage(tenant, _Staged(summary, archive, stack.pop_all()))
        return summary

    async def inspect_server(
        self, tenant: str, query: messages.InspectQuery, pasted: messages.PastedServer
    ) -> messages.Summary:
        """Only reads the text. Nothing of the server runs before it is installed."""
        server, summary = await offload_long(tenant, partial(self._read, tenant, query, pasted))
        await self._stage(tenant, _Staged(summary, server, contextlib.ExitStack()))
        return summary

    async def _stage(self, tenant: str, staged: _Staged) -> None:
        earlier, self._staged[tenant] = self._staged.get(tenant), staged
        if earlier:
            await asyncio.to_thread(earlier.folder.close)

    def _read(
        self, tenant: str, query: messages.InspectQuery, pasted: messages.PastedServer
    ) -> tuple[Server, messages.Summary]:
        updated = (p.capabilities[0] for p in self.packages(tenant) if p.handle == query.update)
        server = read_pasted(pasted.source, pasted.id or next(updated, None))
        server.add_system_packages([pasted.system_packages])
        if server.kind == "docker":
            check_registry(server.package, self._private_hosts)
        replaced = self._replaced(tenant, server.id, [server.id], query.update)
        return server, messages.Summary(
            staged=secrets.token_hex(16),
            name=replaced.name if replaced else server.id,
            source=str(server),
            sha256="",
            replaces=replaced and messages.PackageReport.of(replaced),
            capabilities=[servers.described(server, self._limits)],
            warnings=[],
            notes=list(dict.fromkeys(server.notes)),
        )

    def _summary(
        self, tenant: str, query: messages.InspectQuery, archive: Path, source: str
    ) -> messages.Summary:
        limits = self._limits
        with self._scratch() as scratch, archive.open("rb") as file:
            files = PackageSource(str(archive)).fetch(scratch, limits, self._state.folder)
            tree.require_links_inside(files)
            contents = read_contents(files, source, limits)
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        ids = [capability.id for capability in contents.capabilities]
        replaced = self._replaced(tenant, contents.name, ids, query.update)
        for capability in contents.capabilities:
            check_registry(capability.manifest.image, self._private_hosts)
        return messages.Summary(
            staged=secrets.token_hex(16),
            name=replaced.name if replaced else contents.name,
            source=source,
            sha256=checksum,
            replaces=replaced and messages.PackageReport.of(replaced),
            capabilities=[_described(one, query.locale) for one in contents.capabilities],
            warnings=contents.warnings,
        )

    def _replaced(
        self, tenant: str, name: str, ids: list[str], handle: str | None
    ) -> Package | None:
        operators = set(map(names.slug, self._registry.installed))
        for capability_id in ids:
            if names.slug(capability_id) in operators:
                raise BridgeError(f"The sidecar's operator already serves {capability_id}.")
        own = [package for package in self.packages(tenant) if package.tenant]
        wanted = handle or f"{tenant}/{name}"
        found = next((package for package in own if package.handle == wanted), None)
        if handle and not found:
            raise BridgeError(f"There is no package {handle} to update.")
        if not found and len(own) >= (most := self._limits.max_tenant_packages):
            raise BridgeError(f"{most} packages are the most ({variable('max_tenant_packages')}).")
        return found

    def install(self, origin: Origin, staged_id: str) -> messages.Job:
        earlier, staged = self._jobs.get(origin.tenant), self._staged.get(origin.tenant)
        # A repeated request, as from a double click, gets the same job.
        if earlier and earlier[0].id == staged_id:
            return earlier[0]
        if earlier and not earlier[1].done():
            raise CallError("overloaded", f"{earlier[0].name} is still being installed.")
        if staged is None or staged.summary.staged != staged_id:
            raise CallError("not_found", "That summary is out of date. Choose the package again.")
        del self._staged[origin.tenant]
        ids = [capability["id"] for capability in staged.summary.capabilities]
        job = messages.Job(id=staged_id, name=staged.summary.name, capabilities=ids)
        self._jobs[origin.tenant] = (job, asyncio.create_task(self._run_job(origin, staged, job)))
        return job

    def job(self, tenant: str, job_id: str) -> messages.Job:
        if tenant not in self._jobs or self._jobs[tenant][0].id != job_id:
            raise CallError("not_found", "The sidecar knows no such installation any more.")
        return self._jobs[tenant][0]

    async def remove(self, tenant: str, request: messages.RemoveRequest) -> Package:
        installer = self._installer(Origin(tenant=tenant, site="", site_url=""), log.info)
        remove = partial(installer.remove, request.handle, delete_data=request.delete_data)
        return await offload_long(tenant, remove)

    async def _run_job(self, origin: Origin, staged: _Staged, job: messages.Job) -> None:
        installer = self._installer(origin, lambda step: setattr(job, "message", step))
        summary, tenant = staged.summary, origin.tenant

        def install(source: PackageSource) -> None:
            if summary.replaces:
                installer.update(summary.replaces.handle, source)
            else:
                installer.install(source)

        def install_archive() -> None:
            with staged.folder:
                install(PackageSource(str(staged.content), shown_as=summary.source))

        try:
            if isinstance(staged.content, Server):
                await self._wrapping.run(tenant, staged.content, installer.say, install)
            else:
                await offload_long(tenant, install_archive)
            log.info("Tenant %s installed %s from %s", tenant, job.name, summary.source)
            job.state = "done"
        except (BridgeError, OSError) as error:
            job.message, job.state = str(error), "failed"
        except Exception:
            log.exception("Installing %s broke", job.name)
            job.message, job.state = "The sidecar broke. See its log.", "failed"

    def _installer(self, origin: Origin, say: Say) -> Installer:
        return Installer(self._state, self._limits, say, True, origin, self._private_hosts)


def _described(capability: Capability, locale: str) -> JsonObject:
    manifest, whole = capability.manifest, capability.to_json(locale)
    shown = ("id", "label", "description", "requests", "credentials", "dynamic")
    return {key: whole[key] for key in shown} | {
        "image": manifest.image,
        "memory_mb": manifest.resources.max_memory_mb,
        "tools": [{key: tool[key] for key in ("label", "annotations")} for tool in whole["tools"]],
    }
