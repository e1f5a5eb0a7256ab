"""Other forms of a word, beyond the English endings that SQLite's stemmer takes off."""

import re

_IRREGULAR = """
begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,child children,
choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen,feel felt,
find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given,go went gone,
grow grew grown,hang hung,hide hid hidden,hold held,index indices,keep kept,know knew known,lead led,leave left,
lose lost,make made,man men,mean meant,meet met,override overrode overridden,pay paid,person people,
rewrite rewrote rewritten,run ran,say said,see saw seen,sell sold,send sent,sing sang sung,sleep slept,
speak spoke spoken,spend spent,stick stuck,swim swam,take took taken,teach taught,tell told,think thought,
throw threw thrown,understand understood,wear wore worn,win won,woman women,write wrote written
"""
_FORMS = {word: group.split() for group in _IRREGULAR.split(",") for word in group.split()}
_STEM_LETTERS = 5
_LONGEST_ENDING = 3


def irregular_forms(word: str) -> list[str]:
    return [form for form in _FORMS.get(word, ()) if form != word]


def stem_prefix(word: str, *, is_english: bool) -> str | None:
    """A start that the word's inflections and compounds share, in any language that inflects by endings."""
    if len(word) < _STEM_LETTERS - 1 or any(map(str.isdigit, word)):
        return None
    if not is_english:
        return word[: _STEM_LETTERS if len(word) > _STEM_LETTERS else _STEM_LETTERS - 1]
    # English endings are short, and five letters would take "interface" to "internal".
    return word[: max(_STEM_LETTERS, len(word) - _LONGEST_ENDING)] if len(word) >= _STEM_LETTERS else None


def rough_stem(word: str) -> str:
    """For comparing words outside the index, where a near miss costs little."""
    if not word.isascii():
        return word[:_STEM_LETTERS]
    stem = re.sub(r"(?<=...)(?:ies|ied|ing|ed|es|s|e|y)$", "", word)
    return (stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem)[:7]
