"""The limits that an operator can set."""

from typing import Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveFloat, PositiveInt

from selu_bridge.core.environment import read_variables

MIB = 1024 * 1024


def variable(limit: str) -> str:
    return f"SELU_BRIDGE_{limit.upper()}"


class Limits(BaseModel):
    """Each field is set by SELU_BRIDGE_<NAME>. `Limits()` gives the defaults."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    max_manifest_bytes: PositiveInt = MIB
    max_tools: PositiveInt = 1000
    max_json_bytes: PositiveInt = 4 * MIB
    max_json_depth: PositiveInt = 64
    check_seconds: PositiveFloat = 2
    max_file_bytes: PositiveInt = 32 * MIB
    max_files_mb: PositiveInt = 256
    max_all_files_mb: PositiveInt = 4096
    file_seconds: PositiveFloat = 6 * 3600
    max_volume_mb: PositiveInt = 2048
    workspace_seconds: PositiveFloat = 24 * 3600
    max_package_mb: PositiveInt = 256
    max_image_mb: PositiveInt = 4096
    max_tenant_packages: PositiveInt = 50
    max_containers: PositiveInt = 32
    max_spares: NonNegativeInt = 8
    max_queue: PositiveInt = 256
    max_waiting: PositiveInt = 4
    call_seconds: PositiveFloat = 120
    start_seconds: PositiveFloat = 30
    stop_seconds: PositiveFloat = 120
    # Ceilings on what one manifest may ask for.
    max_call_seconds: PositiveFloat = 1800
    max_memory_mb: PositiveInt = 2048
    max_cpus: PositiveFloat = 2
    max_pids: PositiveInt = 512

    def describe(self, limit: str, unit: str) -> str:
        """Words a limit for a message, as in "256 MB (SELU_BRIDGE_MAX_FILES_MB)"."""
        return f"{getattr(self, limit):,} {unit} ({variable(limit)})"

    @classmethod
    def from_environment(cls) -> Self:
        return read_variables(cls, variable)
