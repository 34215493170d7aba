"""What the example capabilities read."""

import datetime as dt
import importlib
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from growth_rows.measuring import Work, in_python, scratch
from selu_bridge.core.environment import EXAMPLES
from selu_kit import Call, File

SERIALIZED = 'a:1:{i:0;s:20:"https://old.example/";}'


def module(example: str, name: str) -> ModuleType:
    sys.path.insert(0, str(EXAMPLES / example))
    return importlib.import_module(name)


def export_of(items: str) -> Work:
    inspector, folder = module("export-inspector", "main"), scratch()
    os.environ["SELU_WORKSPACE_ROOT"] = str(folder)
    text = f"<rss><channel><wp:wxr_version>1.2</wp:wxr_version>{items}</channel></rss>"
    (folder / "sample").write_text(text)

    def rewrite() -> object:
        attached = shutil.copy(folder / "sample", folder / "attached")
        inspector.open_export(Call({}), [File(Path(attached))])
        return inspector.rewrite_domain(Call({}), "old.example", "a-new.example")

    return rewrite


def meta(value: str) -> str:
    return f"<wp:postmeta><wp:meta_value><![CDATA[{value}]]></wp:meta_value></wp:postmeta>"


def posts(count: int) -> Work:
    content = f"<content:encoded>{'Some words. ' * 200}https://old.example/</content:encoded>"
    return export_of(f"<item><title>A post</title>{content}{meta(SERIALIZED)}</item>" * count)


def one_value(count: int) -> Work:
    members = "".join(f"i:{index};{SERIALIZED}" for index in range(count))
    return export_of(f"<item>{meta(f'a:{count}:{{{members}}}')}</item>")


def misspelt_day(characters: int) -> Work:
    """Each word is compared with the whole vocabulary, which is the most that a text can cost."""
    days, text = module("bike-workshop", "days"), ("Freitga.  " * characters)[:characters]

    def read() -> None:
        with suppress(days.RefusalError):
            days.read_when(text, dt.datetime.now(dt.UTC))

    return read


def holidays(count: int) -> Work:
    values = module("bike-workshop", "typed_values")
    return lambda: [values.read_calendar_day(day) for day in values.split_days("24.12. " * count)]


ROWS = [
    in_python("An export, in posts", posts, 500),
    in_python("A serialized value, in members", one_value, 3000),
    in_python("A day in misspelt words, in characters", misspelt_day, 10),
    in_python("A list of holidays, in days", holidays, 140),
]
