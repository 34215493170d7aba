"""Deletes the files, images and data that no installed package needs any more."""

from contextlib import suppress

from selu_bridge.packages.tree import remove_tree
from selu_bridge.runtimes.base import RuntimeFault
from selu_bridge.runtimes.docker import images, volumes
from selu_bridge.state.folder import State
from selu_bridge.state.packages import Package


def remove_unused(state: State, *, with_images: bool) -> None:
    """Deletes old revisions and what a failed run left. Call it under the packages lock."""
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
    """Deletes a package's volumes, of every site, and its discovered tool lists."""
    for installation in package.installations:
        for volume in state.folder.glob(f"volumes/*-{installation}-*"):
            remove_tree(volume)
        for tool_list in state.folder.glob(f"discovered/{installation}-*"):
            tool_list.unlink(missing_ok=True)

    if package.has_images:
        volumes.remove_installations(package.installations)
    elif with_images:
        # It was installed without an engine, so it has volumes only if it was built afterwards.
        with suppress(RuntimeFault):
            volumes.remove_installations(package.installations)
