"""Settings that the operator gives in environment variables."""

import os
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from selu_bridge.errors import BridgeError

M = TypeVar("M", bound=BaseModel)


def read_variables(model: type[M], variable: Callable[[str], str], advice: str = "") -> M:
    """`variable` names the one for a field. An empty one counts as not set."""
    given = {name: os.environ.get(variable(name), "").strip() for name in model.model_fields}
    try:
        return model.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        fault = f"is {given[name]!r}. {cause}" if given[name] else "is not set"
        raise BridgeError(f"{variable(name)} {fault}. {advice}".rstrip()) from error
