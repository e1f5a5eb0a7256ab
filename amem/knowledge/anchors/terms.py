"""What a note speaks of: the names, values and words in its text, in a form that can be looked for in a file."""

import re
from functools import lru_cache

WORD = re.compile(r"\w+")
# Not the digits that end a name, as in `sha256`. A unit may follow, and `v` may lead.
# It looks behind only after a digit, which lets `re` skip all other text.
NUMBER = re.compile(r"[0-9](?:(?<![\w.].)|(?<=\bv.))[0-9]*+(?:[._][0-9]++)*+")
_PART = re.compile(r"[A-Z]++(?![a-z])|[A-Z]+?(?=[A-Z][a-z])|[A-Z]?[^\W\d_A-Z]++")
_QUOTED = re.compile(r"""`([^`\n]{1,200})`|"([^"\n]{1,200})"|(?<!\w)'([^'\n]{1,200})'(?!\w)""")
# A word that its neighbours show to be code: `run()`, `retries=`, `app.config`, `--force`, `@cached`.
_USED_AS_CODE = re.compile(r"\b\w++(?=\((?!s\))|=|\.\w\w)|(?:(?<=\w\w\.)|(?<=@))\w+")
_FLAG = re.compile(r"(?<![\w-])--\w[\w-]{0,80}")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")
_SPELLED = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_FUNCTION_WORDS = frozenset(
    WORD.findall(
        "a all an and any are as at be but by can do does each else for from has have if in into is it its no not of "
        "on one only or so than that the then there they this to was we when which while will with"
    )
)
_LONGEST_WORD = 80
_MOST_WORDS = 200
_MOST_NUMBERS = 20


def number(text: str) -> str:
    """One spelling for 30, 30.0 and 3_0."""
    whole, _, fraction = text.replace("_", "").partition(".")
    return f"{whole}.{fraction}" if fraction.strip("0") else whole


def numbers(text: str) -> set[str]:
    return set(map(number, NUMBER.findall(text)))


def tokens(text: str) -> set[str]:
    """The numbers in a text, and its other words as they are spelled."""
    return numbers(text) | {word for word in set(WORD.findall(text)) if not word[0].isdigit()}


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word.rstrip("eiys") if len(word) > 3 else word


@lru_cache(maxsize=4096)
def _stems_of(word: str) -> frozenset[str]:
    parts = (part.lower() for part in _PART.findall(word[:_LONGEST_WORD]))
    return frozenset(_stem(part) for part in parts if len(part) > 1 and part not in _FUNCTION_WORDS)


def stems(text: str) -> set[str]:
    """The words of prose or code without case or ending, so that "retry" meets `MAX_RETRIES` and `maxRetries`."""
    return set().union(*map(_stems_of, set(WORD.findall(text))))


def looks_like_a_name(word: str) -> bool:
    """Whether no sentence would spell a word so. An acronym such as HTTP or URLs is prose."""
    has_hump = word[1:] != word[1:].lower() and not word.removesuffix("s").isupper()
    return "_" in word or has_hump or (word.islower() and word[-1].isdigit())


class Terms:
    def __init__(self, text: str) -> None:
        self.text = text
        found = (word for word in WORD.findall(text) if 1 < len(word) <= _LONGEST_WORD and not word[0].isdigit())
        self.words = [*dict.fromkeys(word for word in found if word.lower() not in _FUNCTION_WORDS)][:_MOST_WORDS]
        self.stems = stems(" ".join(self.words))
        quoted = ["".join(groups).strip() for groups in _QUOTED.findall(text)][:_MOST_WORDS]
        marked = {*WORD.findall(" ".join(quoted)), *_USED_AS_CODE.findall(text)}
        self.names = [word for word in self.words if word in marked or looks_like_a_name(word)]
        # Commands, paths, flags and messages. An expression may be spelled in many ways, so only its parts count.
        phrases = (each for each in [*quoted, *_FLAG.findall(text)] if WORD.search(each) and not set(each) & set("=("))
        self.phrases = [*dict.fromkeys(each for each in phrases if set(each) & set(" -/"))][:_MOST_WORDS]
        spelled = (str(_SPELLED.index(word.lower()) + 2) for word in self.words if word.lower() in _SPELLED)
        figures = map(number, NUMBER.findall(_THOUSANDS.sub("", text)))
        self.numbers = [*dict.fromkeys([*figures, *spelled])][:_MOST_NUMBERS]

    def among(self, found: set[str]) -> list[str]:
        """The note's words that are made of these stems, one word for each stem."""
        chosen = {stem: word for word in reversed(self.words) if (stem := _stems_of(word)) and stem <= found}
        return sorted(chosen.values(), key=self.words.index)
