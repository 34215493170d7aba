"""Reduces English and German text to keywords that can be compared."""

import re

from selu_bridge.core import names

# Scripts without spaces count in pairs of characters.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]+")
_ENDING = re.compile(r"(?<=...)(ing|ed|es|en|e|s|t)$")

_FUNCTION_WORDS = """a an the this that these it its is are be of for to in on at by from with and
or as you your can will use used uses using given specified der die das den dem des ein eine einen
einem einer eines dies diese dieses dieser ist sind wird werden kann von vom für zu zum zur im am
auf aus mit und oder als es ab zurück"""
_FILLER = """do does perform performs handle handles manage manages process processes run runs work
works help helps helper utility tool function operation operations action actions task tasks stuff
thing things something anything everything some various several misc miscellaneous general generic
useful other related needed etc data info information todo tbd description macht tut erledigt
verarbeitet verwaltet führt hilft werkzeug funktion aktion aktionen aufgaben dinge sachen etwas
alles verschiedene diverse allgemeine daten informationen usw beschreibung"""
_SYNONYMS = """get fetch retrieve return show read load holt liefert gibt zeigt liest ruft
search find lookup sucht findet
create add erstellt erzeugt
delete remove löscht entfernt
update edit modify change ändert aktualisiert bearbeitet"""


def split(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def of_name(name: str) -> list[str]:
    """Splits an identifier such as freeSlots or free_slots into words."""
    return split(names.label(name) if name.isascii() else name)


def _stem(word: str) -> str:
    return _ENDING.sub("", _ENDING.sub("", word))


_STOP_WORDS = frozenset(split(f"{_FUNCTION_WORDS} {_FILLER}"))
_CANONICAL = {_stem(w): line.split()[0] for line in _SYNONYMS.splitlines() for w in line.split()}


def keywords(words: list[str]) -> frozenset[str]:
    """Drops stop words and endings, and maps synonyms such as `get` and `fetch` to one word."""
    stems = map(_stem, set(words) - _STOP_WORDS)
    return frozenset(_CANONICAL.get(stem, stem) for stem in stems)
