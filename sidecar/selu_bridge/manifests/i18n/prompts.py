"""Reads prompt.md, the author's instructions to an agent, and its translations."""

from pathlib import Path

from selu_bridge.manifests.i18n.locales import by_locale, with_bases
from selu_bridge.manifests.parsing.problems import Problem
from selu_bridge.manifests.parsing.text_files import (
    errors_as_warnings,
    file_error,
    read_text,
    require_inside,
)

MAX_PROMPT_BYTES = 64 * 1024
DEFAULT = "default"


def read_prompts(folder: Path, root: Path, problems: list[Problem]) -> dict[str, str]:
    files = [(DEFAULT, file) for file in folder.glob("prompt.md")]
    prompts = {}
    for locale, file in [*files, *by_locale(folder.glob("prompt.*.md"), problems)]:
        with errors_as_warnings(problems):
            require_inside(file, root)
            if text := _read(file):
                prompts[locale] = text
    return prompts


def _read(file: Path) -> str:
    text = read_text(file, MAX_PROMPT_BYTES, any_encoding=True)
    if text is None:
        raise file_error(file, f"A prompt over {MAX_PROMPT_BYTES:,} bytes is left out. Shorten it.")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise file_error(file, "This is not text. Save the file as UTF-8.", line)
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def choose_prompt(prompts: dict[str, str], locale: str) -> str:
    return next((prompts[k] for k in (*with_bases(locale), "en", DEFAULT) if k in prompts), "")
