"""Turns Python functions into a Selu capability. Needs only grpcio and protobuf."""

from selu_kit.answers import Erasure, Event, Export, Mail, Prepared, SettingError, SettingsCheck
from selu_kit.call import Call, Caller, ToolError
from selu_kit.describe import hook, reads, writes
from selu_kit.files import File
from selu_kit.server import serve

__all__ = [
    "Call",
    "Caller",
    "Erasure",
    "Event",
    "Export",
    "File",
    "Mail",
    "Prepared",
    "SettingError",
    "SettingsCheck",
    "ToolError",
    "hook",
    "reads",
    "serve",
    "writes",
]
