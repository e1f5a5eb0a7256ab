"""What decision records call their parts, their statuses and their dates, in the languages that amem knows."""

import re
from datetime import date
from typing import Literal

from amem.base.when import dates
from amem.errors import InputError

Part = Literal["status", "date", "context", "decision"]

_NAMES: dict[Part, str] = {
    "status": "status,estado,estatus,situação,statut,état,stato,stav,tila,durum,статус,состояние,стан,"
    "ステータス,状態,状态,狀態,상태,trạng thái",
    "date": "date,data,fecha,datum,dato,päivämäärä,tarih,tanggal,дата,日付,決定日,作成日,日期,날짜,일자,ngày",
    "context": "context,contexto,contexte,contesto,kontext,kontekst,konteks,bağlam,контекст,コンテキスト,背景,上下文,"
    "맥락,배경,컨텍스트,bối cảnh",
    "decision": "decision,decision outcome,decisão,decisión,décision,decisione,entscheidung,besluit,"
    "beslissing,beslut,beslutning,päätös,decyzja,rozhodnutí,karar,keputusan,решение,рішення,決定,決定事項,"
    "決定内容,判断,决策,决定,決策,결정,결정 사항,quyết định",
}
_PARTS = {name: part for part, names in _NAMES.items() for name in names.split(",")}

# The starts of words, since their endings follow gender and case.
_ACCEPTED = (
    "accepted|approved|adopted|active|decided|done|implemented|amend|aceit|aprovad|adotad|aceptad|aprobad|adoptad|"
    "implementad|vigente|ativ[oa]|activ[oa]|accept[ée]|approuv|adopt[ée]|validé|accettat|approvat|adottat|akzeptiert|"
    "angenommen|beschlossen|entschieden|genehmigt|umgesetzt|aktiv|geaccepteerd|aanvaard|goedgekeurd|godkänd|antagen|"
    "godkjent|godkendt|vedtatt|hyväksytty|zaakceptowan|przyjęt|přijat|schválen|kabul|diterima|принят|утвержд|одобрен|"
    "прийнят|ухвален|承認(?!待)|採用|採択|受理|決定|確定|已?(?:接受|采纳|採納|批准|通过|通過|实施)|승인(?! ?대기)|채택|"
    "수락|확정|(?:đã )?chấp nhận"
)
_NOT_ACCEPTED = "proposed|draft|rejected|deprecated|obsolete|withdrawn"
_SUPERSEDED = (
    "super[sc]eded|substitu[ií]d[oa]|sustituid[oa]|reemplazad[oa]|superad[oa]|remplacée?|sostituit[oa]|superat[oa]|"
    "(?:ersetzt|abgelöst|überholt)(?= durch| von|\\W*$)|vervangen|ersatt|erstattet|zastąpion[yae]|nahrazen[oa]?|"
    "замен[её]н[оа]?|замінен[оа]?"
)
_BY = "by|por|pel[oa]|par|dall?a?|durch|von|door|av|af|przez|на"
_SUPERSEDES = (
    r"super[sc]edes|(?:substitui|sustituye|reemplaza|remplace|sostituisce|ersetzt(?! durch| von)|vervangt|ersätter|"
    r"zastępuje|заменяет|замінює)\b"
)
# These languages name the successor before the verb.
_SUPERSEDED_AFTER = r"(?:により|によって|に|で) ?(?:置き?換|廃止)|로 ?대체|에 의해 ?대체"

IN_FORCE = re.compile(rf"(?i)\W*(?:$|{_ACCEPTED}|{_SUPERSEDES})")
IS_STATUS = re.compile(rf"(?i)\W*(?:{_ACCEPTED}|{_NOT_ACCEPTED}|{_SUPERSEDED})\w{{0,3}}\W*$")
SUPERSEDED = re.compile(rf"(?im){_SUPERSEDED}|{_SUPERSEDED_AFTER}|被.{{0,80}}(?:取代|替代)|已(?:取代|替代)\W*$|대체됨")
# In each of these, one group holds the words that name other records.
SUCCESSORS = re.compile(
    rf"(?i)(?:{_SUPERSEDED})\W+(?:{_BY})\b(.*)|被(.{{1,80}})(?:取代|替代)|(adr[-_ ]?\d{{1,9}}).{{0,80}}?"
    rf"(?:{_SUPERSEDED_AFTER})"
)
PREDECESSORS = re.compile(rf"(?i)(?:{_SUPERSEDES})(.*)")

_MONTHS = (
    "jan|ene|gen|sty|янв", "feb|fev|fév|lut|фев", "mar|mär|maa|мар", "apr|abr|avr|kwi|апр", "ma[iyjg]|mei|ма[йя]",
    "jun|juin|giu|cze|июн", "jul|juil|lug|lip|июл", "aug|ago|ao[uû]|sie|авг", "sep|set|wrz|сен", "o[ckut]t|paź|окт",
    "nov|lis|ноя", "de[czs]|déc|dic|gru|дек",
)  # fmt: skip
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_DAY_FIRST = re.compile(
    r"(?<!\d)(\d\d?)(?:[-/.] ?(\d\d?)[-/.] ?|(?:\.|er|º)? (?:de )?([^\W\d]{3,12})\.? (?:de )?)(\d{4})"
)


def plain(label: str) -> str:
    """A heading or label without its number, emphasis, emoji or colon."""
    words = re.findall(r"[^\W\d_]+", label[:200].casefold())
    return " ".join(words)


def part_named(label: str) -> Part | None:
    """The part that a heading or label names, perhaps in two languages, as in `決定 / Decision`."""
    return next(filter(None, (_PARTS.get(plain(each)) for each in re.split(r"[/(（]", label[:200]))), None)


def field_named(label: str, value: str) -> Part | None:
    """Whether this is the status or the date. `Data` is a date in Portuguese, and a topic in English."""
    part = part_named(label)
    is_date = part == "date" and (plain(label) == "date" or (len(value) <= 60 and re.search(r"\d{4}", value)))
    return part if part == "status" or is_date else None


def part_begun(heading: str) -> Part | None:
    """The part that a longer heading starts with, as in `Kontext und Problemstellung`."""
    return part_named(heading) or _PARTS.get(plain(heading).partition(" ")[0])


def day_in(text: str, *, is_english: bool) -> str:
    """The date in a field's value, as the importer reads it, or "". Only English may put the month first."""
    text = text.strip("*_` \n")[:200]
    if is_english or re.match(r"\d{4}-", text):
        try:
            dates.parse(text, None)
        except InputError:
            pass
        else:
            return text
    if found := _YEAR_FIRST.search(text):
        year, month, day = map(int, found.groups())
    elif found := _DAY_FIRST.search(text):
        named = (number for number, starts in enumerate(_MONTHS, 1) if re.match(starts, found[3].casefold()))
        year, month, day = int(found[4]), int(found[2] or next(named, 0)), int(found[1])
        if is_english and found[2] and "." not in found[0] and month != day <= 12:
            return ""
    else:
        return ""
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return ""
