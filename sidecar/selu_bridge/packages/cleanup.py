"""Deletes the files, images and data that no installed package needs any more."""

from contextlib import suppress

from selu_bridge.packages.tree import remove_tree
from selu_bridge.pool import volume_owners
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import images, volumes
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Package
from selu_bridge.state.site_versions import SiteVersions, uses_of


def remove_unused_if_idle(state: State) -> None:
    """For a running sidecar. It does nothing while a package is being changed."""
    with suppress(BlockingIOError), state.locked("packages", wait=False):
        if packages := state.packages():
            remove_unused(state, with_images=any(package.has_images for package in packages))


def _drop_unused_versions(state: State) -> None:
    """Keeps the two newest, and for each site the one that it runs and the one that it left."""
    with SiteVersions(state).editing() as uses:
        before = state.packages()
        after = []
        for package in before:
            needed = {n for use in uses_of(package, uses) for n in (use.version, use.left)}
            needed |= {version.number for version in package.earlier[-1:]}
            earlier = [version for version in package.earlier if version.number in needed]
            after.append(package.model_copy(update={"earlier": earlier}))
        if after != before:
            state.save_packages(after)
        installed = {one for package in after if package.revision for one in package.installations}
        for key in [key for key, use in uses.items() if use.installation not in installed]:
            del uses[key]


def remove_unused(state: State, *, with_images: bool) -> None:
    """Deletes unused versions and what a failed run left. Call it under the packages lock."""
    _drop_unused_versions(state)
    live = set(state.package_folders())
    for scratch in state.packages_folder.glob(".*"):
        remove_tree(scratch)
    for revision in set(state.packages_folder.glob("*/*")) - live:
        has_images = with_images and not images.remove_revision(revision)
        remove_tree(revision)
        if has_images:
            # The empty folder makes the next run try again to remove the images.
            revision.mkdir()
    for package in state.packages_folder.glob("*"):
        with suppress(OSError):
            package.rmdir()


def delete_data(state: State, package: Package, *, with_images: bool) -> None:
    """Deletes a package's volumes, of every site, with their copies and tool lists."""
    for installation in package.installations:
        for volume in state.folder.glob(f"volumes/*-{installation}-*"):
            remove_tree(volume)
        for copies in state.folder.glob(f"before-update/{installation}-*"):
            remove_tree(copies)
        for tool_list in state.folder.glob(f"discovered/{installation}-*"):
            tool_list.unlink(missing_ok=True)

    for owner in volume_owners.read_all(state.folder):
        if owner.installation in package.installations:
            volume_owners.forget(state.folder, owner)
    if package.has_images:
        volumes.remove_installations(package.installations)
    elif with_images:
        # It was installed without an engine, so it has volumes only if it was built afterwards.
        with suppress(RuntimeFault):
            volumes.remove_installations(package.installations)
