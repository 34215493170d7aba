from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class UploadChunkB(_message.Message):
    __slots__ = ("data", "filename", "mime_type")
    DATA_FIELD_NUMBER: _ClassVar[int]
    FILENAME_FIELD_NUMBER: _ClassVar[int]
    MIME_TYPE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    filename: str
    mime_type: str
    def __init__(self, data: _Optional[bytes] = ..., filename: _Optional[str] = ..., mime_type: _Optional[str] = ...) -> None: ...

class UploadResponseB(_message.Message):
    __slots__ = ("capability_artifact_id", "error")
    CAPABILITY_ARTIFACT_ID_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    capability_artifact_id: str
    error: str
    def __init__(self, capability_artifact_id: _Optional[str] = ..., error: _Optional[str] = ...) -> None: ...

class InvokeRequestC(_message.Message):
    __slots__ = ("tool_name", "parameters", "context")
    class ContextEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    TOOL_NAME_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    tool_name: str
    parameters: str
    context: _containers.ScalarMap[str, str]
    def __init__(self, tool_name: _Optional[str] = ..., parameters: _Optional[str] = ..., context: _Optional[_Mapping[str, str]] = ...) -> None: ...

class InvokeResponseC(_message.Message):
    __slots__ = ("result", "success", "error")
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    result: str
    success: bool
    error: str
    def __init__(self, result: _Optional[str] = ..., success: _Optional[bool] = ..., error: _Optional[str] = ...) -> None: ...
