"""Extracts the translatable strings from the plugin's source."""

import re

from support import ROOT

_TEXT = r"'((?:[^'\\]|\\.)*)'"
_CALL = re.compile(rf"\b(?:esc_html_|esc_attr_|_)[_e]\(\s*{_TEXT}|\b_n\(\s*{_TEXT},\s*{_TEXT}")


def translatable():
    """Each singular with its plural, which is mostly empty."""
    files = sorted((ROOT / "wp-plugin").rglob("*.php"))
    calls = (call for file in files for call in _CALL.findall(file.read_text()))
    description = re.search(r"Description: +(.+)", (ROOT / "wp-plugin/selu-bridge.php").read_text())
    return {description[1]: ""} | {
        (only or one).replace("\\'", "'"): many for only, one, many in calls
    }
