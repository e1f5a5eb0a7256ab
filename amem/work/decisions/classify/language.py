"""Telling English from other languages, which the word lists do not cover."""

import re

from amem.work.decisions.classify.matching import Terms, forms, plain
from amem.work.decisions.classify.wordlists import KNOWN

_QUOTED = r""""[^"\n]{1,60}"|(?<!\w)'[^'\n]{1,60}'(?!\w)|[“„«「][^”“»」\n]{1,60}[”“»」]"""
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
