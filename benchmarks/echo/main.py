"""A capability that does as little as the native ability that it is measured against."""

from selu_kit import serve


def read(**arguments: object) -> dict[str, object]:
    return arguments


def write(**arguments: object) -> dict[str, object]:
    return arguments


if __name__ == "__main__":
    serve(read, write)
