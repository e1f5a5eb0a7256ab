"""Text as plain words, whatever its case, accents, inflections or disguises."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһӏАВЕКМНОРСТУХІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑøłđ’",
    "abekmhopctyxijsdqwhlABEKMHOPCTYXIJSaeikvoptuxABEZHIKMNOPTYXigaold'",
)
_DIGITS_AS_LETTERS = str.maketrans("01345", "oieas")
_UNSEEN = frozenset({"Cf", "Mn", "Me"})
_WORD = re.compile(r"[a-z][a-z0-9]*|[0-9]+|[%$]|#(?=[0-9])|[?!;\n]|[.,:](?= )")
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ENDINGS = ("s", "es", "ed", "ing", "ment", "ments", "ion", "ions", "ly")
_IRREGULAR = {
    "went": "go", "gone": "go", "sent": "send", "bought": "buy", "paid": "pay", "spent": "spend", "threw": "throw",
    "thrown": "throw", "blew": "blow", "blown": "blow", "tore": "tear", "torn": "tear", "spun": "spin", "gave": "give",
    "given": "give", "took": "take", "taken": "take", "made": "make", "built": "build", "removal": "remove",
    "erasure": "erase", "destruction": "destroy", "rewritten": "rewrite", "overwritten": "overwrite",
}  # fmt: skip


def visible(text: str) -> str:
    """Without zero-width characters, and with full-width ones made ordinary."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")


def plain(text: str) -> str:
    """As it would look typed on an English keyboard; letters of other scripts mostly stay."""
    if text.isascii():
        return text
    kept = []
    for char in unicodedata.normalize("NFKD", text):
        category = unicodedata.category(char)
        if category not in _UNSEEN:
            kept.append("$" if category == "Sc" else char)
    return "".join(kept).translate(_LOOK_ALIKES)


def readings(text: str) -> list[list[str]]:
    """The words of plain text, with clause ends among them; and again with camelCase split, where that differs."""
    humped = any(not word[1:].islower() and not word.isupper() and word != word.lower() for word in text.split())
    spellings = (text, re.sub(_HUMP, " ", text)) if humped else (text,)
    return [_WORD.findall(each.lower()) for each in spellings]


def forms(word: str) -> set[str]:
    """The dictionary forms that a word may have. The wrong guesses are not words, so they match nothing."""
    if word == "#":
        return {"numbered"}
    if word.isdigit():
        return {word, "#"}
    found = {word, _IRREGULAR.get(word, word)}
    if not word.isalpha():
        found |= {word.rstrip("0123456789"), word.translate(_DIGITS_AS_LETTERS)}
    if "is" in word:
        found.add(word.replace("ise", "ize").replace("isation", "ization"))
    if word.endswith(("ies", "ied")):
        found.add(word[:-3] + "y")
    for ending in _ENDINGS:
        if word.endswith(ending) and len(stem := word[: -len(ending)]) > 1:
            found.add(stem)
            if ending[0] in "ei":
                found.add(stem + "e")
                if stem[-1] == stem[-2]:
                    found.add(stem[:-1])
    return found
