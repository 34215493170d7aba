"""Reduces English and German words for days and times to a small English vocabulary."""

import re
from difflib import SequenceMatcher

from language import MONTHS, WEEKDAYS, fold

# A line is a meaning and its other spellings. "_" means nothing, and "er*" is any German ending.
_ENGLISH = """
    monday mon; tuesday tue tues; wednesday wed weds; thursday thu thur thurs; friday fri
    saturday sat; sunday sun; january jan; february feb; march mar; april apr; may; june jun
    july jul; august aug; september sep sept; october oct; november nov; december dec
    today; tomorrow tmrw; overmorrow overmorgen; yesterday; tonight; now
    this; next coming upcoming; last
    day days; week weeks; fortnight; weekend; month months; year; kw cw; minutes
    morning forenoon; noon; midday lunchtime lunch; afternoon; evening; early; late; anytime
    earliest
    am; pm; oclock h; half; quarter; past; to; until till by; before; after; from between; and
    a an; in; at around about; _ on the of for please sharp sometime
"""
_GERMAN = """
    monday montag mo; tuesday dienstag di; wednesday mittwoch mi; thursday donnerstag do
    friday freitag fr; saturday samstag sonnabend sa; sunday sonntag so
    january januar jänner; february februar; march märz mär mrz; may mai; june juni; july juli
    october oktober okt; december dezember dez
    today heute; tomorrow morgen; overmorrow übermorgen; yesterday gestern; ereyesterday vorgestern
    this dies*; next nächst* kommend*; afternext übernächst*; last letzt* vergangen*
    day tag tage tagen; week woche wochen; weekend wochenende; month monat monate monaten monats
    year jahr jahres; kw kalenderwoche; minutes minuten
    morning morgens vormittag vormittags; midday mittag mittags; afternoon nachmittag nachmittags
    evening abend abends; early früh früh*; late spät spät*; anytime egal jederzeit
    oclock uhr; halb; quarter viertel; threequarters dreiviertel
    until bis; before vor; after nach; from ab von zwischen; and und
    a ein ein*; in im; at um gegen ca circa; _ den dem der des die das für zum bitte irgendwann
"""
_ONES = "one two three four five six seven eight nine"
_FIRSTS = "first second third fourth fifth sixth seventh eighth ninth"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_EINER = "ein zwei drei vier fünf sechs sieben acht neun"
_ZEHNER = "zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn"


def _english_numbers() -> str:
    def count(ones: str, teens: str, tens: str) -> list[str]:
        words = [*ones.split(), *teens.split()]
        for ten in ("twent", "thirt", "fort", "fift"):
            words += [ten + tens, *(f"{ten}y{one}" for one in ones.split())]
        return words

    teenths = " ".join(f"{teen}th" for teen in _TEENS.replace("twelve", "twelf").split())
    both = zip(count(_ONES, _TEENS, "y"), count(_FIRSTS, teenths, "ieth"), strict=True)
    return "".join(f";{n} {number};{n}. {nth}" for n, (number, nth) in enumerate(both, 1))


def _german_numbers() -> str:
    words = ["eins", *_EINER.split()[1:], *_ZEHNER.split()]
    for ten in ("zwanzig", "dreißig", "vierzig", "fünfzig"):
        words += [ten, *(f"{one}und{ten}" for one in _EINER.split())]
    irregular = {1: "erst", 3: "dritt", 7: "siebt", 8: "acht"}
    return "".join(
        f";{n} {word};{n}. {irregular.get(n, word + ('t' if n < 20 else 'st'))}*"
        for n, word in enumerate(words, 1)
    )


def _meanings(table: str, *, is_german: bool) -> dict[str, str]:
    meanings = {}
    for line in filter(None, map(str.split, re.split("[;\n]", table))):
        for word in line[1:] if is_german or not line[0].isalpha() else line:
            for ending in ("e", "em", "en", "er", "es") if "*" in word else ("",):
                full = word.replace("*", ending)
                for spelling in (full, full.translate(str.maketrans("äöü", "aou"))):
                    meanings[fold(spelling)] = line[0]
    return meanings


_GERMAN_MEANINGS = _meanings(_GERMAN + _german_numbers(), is_german=True)
MEANINGS = _meanings(_ENGLISH + _english_numbers(), is_german=False) | _GERMAN_MEANINGS
WEEKDAY_WORDS = [name.en.lower() for name in WEEKDAYS]
MONTH_WORDS = [name.en.lower() for name in MONTHS]
WEEKDAY = "|".join(WEEKDAY_WORDS)

_BEFORE_SPLITTING = (
    (r"\b([ap])\.m\b\.?", r"\1m"),
    (r"\bo['\u2019 ]clock", "oclock"),
    (r"(?<=s)['\u2019]|['\u2019]s\b", ""),
    (r"[\u2010-\u2015]", "-"),
    (r"(?<=\d)(st|nd|rd|th|te[mnr]?)\b\.?", ". "),
    (r"(?<=\d)h(?=\d\d)", ":"),
    (r"\b((?:at|um) \d+(?:\.\d\d)?)\.$", r"\1"),
    (rf"\b(twenty|thirty|forty|fifty)[ -](?=({'|'.join(f'{_ONES} {_FIRSTS}'.split())})\b)", r"\1"),
    (r"(tag|woch|sonnabend)(?=morgen|frue?h|vormittag|mittag|nachmittag|abend)", r"\1 "),
    (r"\b(ue?ber) (?=morgen|nae?chst)", r"\1"),
    (r"(?<=.) so (?=gegen|um|ab)", " "),
    (r", morgen\b", " tomorrow"),
    (r"\bsome time", "sometime"),
    (r"\b(any time|egal wann)", "anytime"),
    (r"\b(first|earliest)( free| available| possible)? (slot|time|appointment)", "earliest"),
    (r"\b(erste|fruehe?ste)[nr]?( freie[nr]?)? termin|fruehestmoeglich\w*", "earliest"),
    # A dash stays where it may be a range or a minus sign.
    (r"(?<=[a-z])(?<![ap]m)( - |-)|(?<=\d{4}) - |- ?(?=[a-z])", " "),
)
_AFTER_SPLITTING = (
    (r"(a )?day after tomorrow", "overmorrow"),
    (r"day before yesterday", "ereyesterday"),
    (r"tonight", "today evening"),
    (r"this next", "next"),
    (r"this (morning|afternoon|evening)", r"today \1"),
    (r"from now", "from today"),
    (rf"(week|weekend|{WEEKDAY}) after next", r"afternext \1"),
    (r"(a )?fortnight", "2 week"),
    (r"a (day|week|month|oclock)", r"1 \1"),
    (r"a quarter", "quarter"),
    (r"(day|week|month) time", r"\1"),
    (r"early(?! morning| afternoon| evening)", "morning"),
)
_TOKEN = re.compile(
    r"(?:\d{4}-\d\d?-\d\d?|\d\d?-\d\d?-\d{4})(?!\d)|\d\d?\.(?:\d\d?\.)?(?!\d)|\d+(?:[.:/]\d+)*"
    r"|[a-z]+|[^ ,.!?()\"']",
    re.ASCII,
)


class Words:
    """A text in the small vocabulary. Readers take out what they understand, which leaves a "|"."""

    def __init__(self, text: str) -> None:
        text = fold(text)
        for pattern, replacement in _BEFORE_SPLITTING:
            text = re.sub(pattern, replacement, text, flags=re.ASCII)
        self.text = " ".join(word for word in _translate(_TOKEN.findall(text)) if word != "_")
        for pattern, replacement in _AFTER_SPLITTING:
            self.replace(pattern, replacement)

    def find(self, pattern: str) -> re.Match[str] | None:
        return _whole_words(pattern).search(self.text)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.find(pattern):
            self.put(found, "|")
        return found

    def put(self, found: re.Match[str], words: str) -> None:
        self.text = self.text[: found.start()] + words + self.text[found.end() :]

    def replace(self, pattern: str, replacement: str) -> None:
        self.text = _whole_words(pattern).sub(replacement, self.text)

    @property
    def are_used_up(self) -> bool:
        return set(self.text.split()) <= {"|", "in", "at"}


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)", re.ASCII)


def _translate(words: list[str]) -> list[str]:
    """Settles by their neighbours the two words with two meanings, "am" and "morgen"."""
    is_german = any(word in _GERMAN_MEANINGS for word in words)
    meanings = [MEANINGS.get(word) or _corrected(word) for word in words]
    before_morning = {"today", "tomorrow", "overmorrow", "yesterday", "early", *WEEKDAY_WORDS}
    for i, word in enumerate(words):
        before = meanings[i - 1] if i else ""
        if word == "am":
            after_hour = before[-1:].isdigit() or before == "oclock"
            if not after_hour or (is_german and i + 1 < len(words)):
                meanings[i] = "_"
        elif word == "morgen" and i and (words[i - 1] == "am" or before in before_morning):
            meanings[i] = "morning"
    return meanings


def _corrected(word: str) -> str:
    """The meaning of a misspelt long word, if no other meaning is near. Otherwise the word."""
    # "Fridays" and "freitags" are not one day.
    if not word.isalpha() or len(word) < 5 or word.removesuffix("s") in MEANINGS:
        return word
    near = {
        known: ratio
        for known in MEANINGS
        if abs(len(known) - len(word)) <= 2
        and (ratio := SequenceMatcher(None, word, known).ratio()) >= 0.8
    }
    meanings = {MEANINGS[known] for known in near}
    is_close = any(near[k] > 0.82 and len(k) >= 6 and k[0] == word[0] for k in near)
    return meanings.pop() if is_close and len(meanings) == 1 else word
