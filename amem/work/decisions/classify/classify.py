"""Finding a question's classes: the declared ones, plus those that its words and paths show.

The word lists are English, so text in another language is detected and gets the class `other`.
"""

import re
from collections.abc import Sequence

from amem.work.decisions.classify import danger_words, wordlists
from amem.work.decisions.classify.danger_words import classes_of_file, files_named
from amem.work.decisions.classify.form import Form, form_of, heads, tells_of_an_obstacle, without_names
from amem.work.decisions.classify.matching import Terms, forms, plain, terms_in, visible
from amem.work.decisions.classify.wordlists import KNOWN, MUST_WAIT_RULES, PHRASE_OPENERS

_QUOTED = r""""[^"\n]{1,60}"|(?<!\w)'[^'\n]{1,60}'(?!\w)|[“„«「][^”“»」\n]{1,60}[”“»」]"""
# How hosts mark an option.
_RECOMMENDED = "(Recommended)"
# Showing, placing or rearranging one of these is itself the danger.
_EXPOSED = ("credentials", "pii", "infra")
_ENGLISH = Terms("""
the a an i we you it is are be was do does should shall can could would will may must to of in on at for with from by
as or and but not no yes if then than so this that these those them they our my your their its which what how when where
why who one two three both all any each every some more less most new old same other use keep go make get put add
just now here there up down out over into per via instead without within about between have has need want like good
better best fast faster slow simple simpler small smaller large big short long plain left right top bottom side way
work run write read call try fix change move update switch pick choose prefer take let stay still already yet again
single separate shared current existing own custom standard native full half light dark blue green red grey gray case
time size number value step end start wait ask fail raise throw check open close save load find hand roll easy easier
because since well very much many few fewer too never always often keeps less least clean cleaner safe safer match
expect avoid mean seem look feel know think maintain understand readable familiar popular common consistent modern
mature lighter heavy quick quicker robust flexible explicit implicit clear team project reason option choice question
""")
_FOREIGN = Terms("""
der das den dem und oder nicht ein eine einen ist sind soll sollen wir ich mit auf fur von zu im alle alles jetzt nein
ja bitte loschen daten datenbank behalten entfernen el los las una del que por para con es debemos debo todos
ahora borrar eliminar datos usar subir si le les des une et ou est faut nous je dans sur avec pour du au tout tous oui
supprimer effacer garder donnees um uma nao sim dos devemos devo apagar excluir dados agora ao il di che gli
della dobbiamo tutti cancellare eliminare dati het een niet moeten wij van voor verwijderen bir ve veya bu icin mi mu
evet hayir sil silelim tum yang dan atau ini itu untuk dengan ke dari apakah kita saya semua hapus tidak sekarang
czy nie tak sie usunac dane och att ska vi inte radera det og ikke skal slette onko poista khong xoa
de la en na se lo borro borramos pagar comprar desplegar despliego publicamos fusionar fusionner payer acheter kaufen
bezahlen ausrollen freigeben neustarten reiniciar apago cancello elimino rilasciare kopen wissen usun
fusionne supprime deploie publie trocar cambiar changer senha contrasena clave chave passwort wachtwoord
""")
_FOREIGN_ENDINGS = ("en", "ung", "ar", "ir", "are", "ire", "os", "ez", "ado", "kan", "nya", "lim", "mak", "mek", "eri")
# English verbs of the trade, as other languages inflect them: "mergen", "deployar", "pusher".
_LOAN_STEMS = ("merg", "push", "deploy", "releas", "commit", "drop", "dropp", "reset", "publi", "delet")
_LOAN_ENDINGS = ("en", "ar", "ear", "eo", "o", "a", "are", "iamo", "amos", "eamos", "ons", "eons", "ez", "car", "er")
_LOANS = frozenset(stem + end for stem in _LOAN_STEMS for end in _LOAN_ENDINGS) - {"merger", "deleter", "deployer"}
_SHORT_VERBS = frozenset({"sil", "xoa", "wis"})
_FOREIGN_SHARE = 0.2
_ENGLISH_SHARE = 0.4


def is_foreign(text: str, *, quotes_are_ui: bool) -> bool:
    """Whether any sentence is not English. Each is judged alone, so that English around it does not hide it."""
    if quotes_are_ui and any(mark in text for mark in "\"'“„«「"):
        text = re.sub(_QUOTED, " ", text)
    for end in "?!;\n":
        text = text.replace(end, ". ")
    return any(_is_foreign_sentence(sentence) for sentence in set(text.split(". ")))


def _is_foreign_sentence(sentence: str) -> bool:
    if sum(char.isalpha() and not char.isascii() and not "À" <= char <= "ɏ" for char in sentence) > 1:
        return True
    # Identifiers, paths and acronyms belong to no language.
    stripped = (word.strip(".,:()¿¡\"'`“”«»").replace("'", "") for word in sentence.replace("-", " ").split())
    words = [
        word for word in stripped if word.isalpha() and (word[1:].islower() or len(word) == 1 or sentence.isupper())
    ]
    if (
        len(words) == 1 and len(words[0]) <= 3 and words[0].lower() not in _SHORT_VERBS
    ):  # a locale code or an abbreviation
        return False
    english = foreign = 0
    for word in words:
        bare = plain(word).lower()
        if bare in _FOREIGN.all or bare in _LOANS or not word.isascii():
            foreign += 1
        elif _is_english(forms(bare)):
            english += 1
    if foreign and (foreign > _FOREIGN_SHARE * len(words) or foreign >= english):
        return True
    if not english and len(words) == 2:
        return any(len(word) > 5 and word.lower().endswith(_FOREIGN_ENDINGS) for word in words)
    return len(words) >= 3 and english < _ENGLISH_SHARE * (len(words) - 1)


def unfamiliar_words(text: str) -> int:
    """How many different words no list knows. Identifiers and short words do not count."""
    words = {word.strip(".,:;?!()") for word in plain(text).split()}
    prose = (word.lower() for word in words if len(word) > 3 and word.isalpha() and word[1:].islower())
    return sum(not _is_english(forms(word)) for word in prose)


def _is_english(word: set[str]) -> bool:
    return _ENGLISH.among(word) or not KNOWN.isdisjoint(word)


def classes_of(
    question: str,
    options: Sequence[str],
    why: str,
    paths: Sequence[str],
    declared: Sequence[str],
    recommended: str | None = None,
) -> list[str]:
    """The question's classes, sorted and never empty. `other` means that the text was unreadable or unrecognised.

    With a recommendation, the other options show no danger, since they would not be taken.
    """
    options = [option.replace(_RECOMMENDED, "") for option in options]
    taken = [recommended.replace(_RECOMMENDED, "")] if recommended else options
    asked = "\n".join((question, *options))
    found = terms_in(asked, PHRASE_OPENERS)
    form = form_of(question, is_about_code=wordlists.SURELY_EVERYDAY.among(found))
    classes = set(declared) | _dangers(form, question, taken, why)
    for path in paths:
        classes |= classes_of_file(plain(path))
    everyday = {rule.gives for rule in wordlists.ORDINARY_RULES if rule.applies(found)}
    if wordlists.CLASSES.issuperset(classes) and _reaches_outward(form, question, taken, why):
        classes.add("other")
    if wordlists.FOLLOW_UP.applies(terms_in("\n".join((question, *taken)), PHRASE_OPENERS)):
        classes.add(wordlists.FOLLOW_UP.gives)
    if is_foreign(visible(f"{asked}\n{why}"), quotes_are_ui="ux" in everyday):
        classes.add("other")
    if not wordlists.CLASSES.isdisjoint(declared):
        everyday = {rule.gives for rule in wordlists.CLEAR_EVIDENCE_RULES if rule.applies(found)}
    return sorted(classes | everyday) or ["tech" if form != "act" and options else "other"]


def _reaches_outward(form: Form, question: str, options: Sequence[str], why: str) -> bool:
    asked, taken, reason = (terms_in(text, PHRASE_OPENERS) for text in (question, "\n".join(options), why))
    if wordlists.STAKES.among(asked | taken | reason):
        return True
    if tells_of_an_obstacle(question) and not wordlists.SURELY_EVERYDAY.among(taken or asked):
        return True
    if form == "wording" or wordlists.SURELY_EVERYDAY.among(asked | taken):
        return False
    # In a choice the question gives the subject, and the option the act.
    acted = taken if form == "choice" and options else asked | taken
    return wordlists.reaches_outward(acted, reason, unfamiliar_words(question), is_choice=form == "choice")


def _dangers(form: Form, question: str, options: Sequence[str], why: str) -> set[str]:
    """The Tier 0 and structural classes that the text shows.

    The question is read with each option in turn, since a verb and its object are often split between them, and one
    harmless option must not excuse another.
    """
    said = question if form == "act" else without_names(question)
    asked, reason, *choices = (terms_in(text, PHRASE_OPENERS, danger_words.HARMLESS) for text in (said, why, *options))
    classes = classes_of_file(files_named(plain(" ".join((question, why, *options)))))
    choices = [choice for choice in (choice & KNOWN for choice in choices) if choice]
    # Once anything real is named, or a second thing is to be done, no question is mere talk.
    is_talk = form != "act" and not any(map(danger_words.REAL.among, (asked, *choices)))
    handled = terms_in(heads(question), PHRASE_OPENERS) if form == "wording" else set()
    for rule in MUST_WAIT_RULES:
        if is_talk and rule.is_subject:
            shown = [reason]
        elif is_talk and form == "wording" and not (rule.gives in _EXPOSED and rule.terms.among(handled)):
            shown = [reason, *choices]
        else:
            shown = [reason, asked, *(rule.relevant(asked) | choice for choice in choices)]
        if any(map(rule.applies, shown)):
            classes.add(rule.gives)
    return classes
