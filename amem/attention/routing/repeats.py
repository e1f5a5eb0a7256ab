"""Text heuristics for routing: reports that say nothing (stage 1), and likeness to earlier events (stage 3).

Either finding can hide an event, so both err toward "no". In the word lists, an underscore joins the words of a phrase.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from amem.attention.routing import queries
from amem.attention.routing.model import Event
from amem.attention.routing.numerals import numbers_in
from amem.attention.routing.queries import shown_id
from amem.attention.routing.rows import EventPayload
from amem.attention.routing.tables import numbers_key
from amem.attention.routing.vocabulary import URGENCIES
from amem.knowledge.notes.vocabulary import Route
from amem.knowledge.search.query_terms import words_of
from amem.storage.index.terms import is_unspaced

# Every word that an "all is well" report may contain, keyed by a letter for its role.
ROLES = {
    # Adds nothing. Not `now`, `again` or `back`, which tell of a recovery.
    "-": """
        the a an is are was were has have had been be s there here it i we my our your this that
        so_far right_now for_now at_this_time at_the_moment at_present as_usual as_always today tonight
        overnight currently still remains remain looks look looking seems seem appears appear
        everywhere fully perfectly completely totally really just fyi of on in for from during across
        any at_all whatsoever since last latest morning evening night afternoon hour day week daily
        hourly nightly weekly monthly routine periodic scheduled regular automated overall monitored end side
        front
    """,
    "A": "all everything every things",
    # What reports, or is reported on, without naming anything.
    "S": """
        system systems service services status state health healthcheck healthchecks check checks
        checked check_in heartbeat heartbeats monitor monitors monitoring watchdog probe probes ping
        scan scans sweep poll patrol run cycle report status_update summary result results metrics indicators
        signals server servers hosts nodes endpoints components operations cron inbox queue situation
    """,
    # Means "all is well".
    "G": """
        ok okay clear good fine well healthy green normal normally nominal nominally operational stable
        quiet calm clean smooth smoothly steady alright all_right in_order as_expected as_normal
        as_planned unchanged up_and_running within_normal_range within_normal_limits
        within_normal_parameters within_limits within_thresholds passed passing pass
    """,
    # Means "all is well" only after a word such as "all".
    "U": "up go online",
    # Says only that the report was made.
    "D": """
        complete completed finished done ran running working operating functioning successful
        successfully succeeded reporting reports
    """,
    "N": "no zero 0 without",
    "Z": "nothing",
    # "No issues" is not news.
    "B": """
        issue issues problem problems error errors failure failures alert alerts alarm alarms warning
        warnings incident incidents anomaly anomalies outage outages concerns findings regressions
        vulnerabilities threats change changes updates news action actions action_items attention
        intervention
    """,
    # "No messages" may be news, but "no new messages" is not.
    "M": "messages mail email emails items events activity notifications tasks information developments",
    "J": """
        new unusual notable noteworthy significant important urgent further open active pending
        outstanding unread suspicious abnormal actionable wrong amiss special interesting of_note
        out_of_the_ordinary
    """,
    "V": """
        found detected reported observed seen needed required necessary to_report to_do to_see to_flag
        to_note to_share to_add to_act_on to_worry_about changed happened needs requires needing
        requiring that_needs that_requires
    """,
    "O": "or nor",
    "&": "and with",
    # A whole report, in any language.
    "P": """
        business_as_usual so_far_so_good all_s_well still_alive alles_in_ordnung alles_ok alles_gut
        alles_ruhig alles_im_grünen_bereich nichts_zu_berichten nichts_zu_melden nichts_neues
        keine_probleme keine_probleme_gefunden keine_fehler keine_fehler_gefunden keine_auffälligkeiten
        keine_neuen_meldungen rien_à_signaler tout_va_bien tout_est_ok tout_est_normal tout_est_en_ordre
        aucun_problème aucun_problème_détecté aucune_anomalie rien_de_nouveau todo_bien todo_está_bien
        todo_en_orden todo_correcto todo_ok sin_novedad sin_novedades sin_problemas sin_incidencias
        nada_que_reportar nada_que_informar tudo_bem tudo_certo tudo_ok tudo_em_ordem nada_a_relatar
        nada_a_reportar sem_problemas sem_novidades tutto_ok tutto_bene tutto_a_posto
        niente_da_segnalare nulla_da_segnalare nessun_problema alles_in_orde niets_te_melden
        geen_problemen wszystko_w_porządku brak_problemów allt_är_bra inget_att_rapportera
        her_şey_yolunda sorun_yok все_в_порядке всё_в_порядке все_хорошо всё_хорошо все_нормально
        всё_нормально проблем_нет ошибок_нет проблем_не_обнаружено без_изменений все_гаразд
        mọi_thứ_đều_ổn semua_baik كل_شيء_على_ما_يرام 一切正常 全部正常
        系统正常 状态正常 心跳正常 运行正常 无异常 無異常 没有异常 未发现异常
        未发现问题 没有问题 无需处理 无事可报 異常なし 異常ありません 異常はありません 問題なし 問題ありません
        すべて正常 すべて正常です 全て正常です 特になし 이상_없음 이상_없습니다
        이상없음 문제_없음 모두_정상 모두_정상입니다
    """,
}

# Two texts that differ in one of these groups tell of different things.
OUTCOMES = {
    "not": """
        no not never none nothing without cannot cant t unable neither nicht kein keine pas aucun sans
        sin não nao sem non niet geen nie не нет без
    """,
    "failed": """
        fail fails failed failing failure failures broken broke red unsuccessful fehlgeschlagen échoué
        échec falló fallido falhou fallito сбой 失败 失敗 실패
    """,
    "error": "error errors errored exception fehler erreur ошибка 错误",
    "passed": """
        pass passes passed passing succeeded succeeds success successful successfully green ok
        erfolgreich réussi exitoso успешно 成功 通过 성공
    """,
    "down": "down offline unreachable unavailable unhealthy outage dead crashed disconnected 宕机 故障 障害 장애",
    "up": "up online reachable available healthy connected 正常 정상",
    "firing": "firing triggered",
    "resolved": "resolved recovered restored fixed cleared behoben résolu resuelto 恢复 解决 復旧 복구",
    "started": "started starting began resumed 开始 開始",
    "finished": "finished completed complete done 完成 完了 완료",
    "stopped": "stopped cancelled canceled aborted paused skipped killed 取消 停止",
    "late": "delayed postponed overdue expired timeout timed stuck blocked",
    "approved": "approved accepted granted allowed confirmed",
    "rejected": "rejected denied declined refused revoked",
    "opened": "opened reopened created added",
    "closed": "closed deleted removed",
    "merged": "merged",
    "reverted": "reverted rollback rolled",
    "enabled": "enabled",
    "disabled": "disabled off",
    "rose": "rose rising increased above high higher",
    "fell": "fell falling decreased dropped below low lower",
    "warning": "warning degraded",
    "critical": "critical fatal urgent emergency",
    # So that dismissing a fault elsewhere never hides one here.
    "production": "prod production",
}
# The same for symbols and word parts, which are matched anywhere in the text.
OUTCOME_MARKS = {
    "not": "不 未 没 沒 无 無 ない なし ません 않 못 없 ไม่",
    "failed": "❌ ✗ ✘ 🔴",
    "passed": "✅ ✓ ✔ 🟢",
    "warning": "⚠",
}

# These words are ignored when two texts are compared.
FILLERS = """
a an the is are was were be been has have had it its s this that of on in at to for by with and again still just
now please reminder fyi currently
"""
# A text does not repeat one that lacks one of these.
SPECIFICS = """
one two three four five six seven eight nine ten eleven twelve twice hundred thousand million all some staging
dev main master primary replica east west north south today tomorrow yesterday except but
"""
# A job that recurs is expected to go well, whatever it is called. One that was run once, such as a biopsy, is news.
_FREQUENCY = "hourly|daily|nightly|weekly|monthly|periodic|cron"
# Surgery is scheduled too, so these tell of a recurring job only if it is called a check or the like.
_ROUTINE = r"(?:routine|scheduled|regular|automated) (?:checks?|sweep|run)"
_MONITOR = "health ?checks?|heartbeats?|watchdog|probes?"
# Words that qualify an outcome, and so cannot be part of a job's name.
_HEDGE = r"\w+(?:ly|ed)|almost|half|part|partial|less|maybe|somewhat|seldom|once|soon|yet|only|slow|late|lost|missing"


_LONGEST_EMPTY_REPORT = 300
_LONGEST_PHRASE = 5
# Also bounds the backtracking of _ALL_IS_WELL, which is exponential in the length of a clause.
_LONGEST_CLAUSE = 10
# Any other sign, such as a question mark or a red cross, may carry meaning.
_BREAKS = ".,;:!|\n()[]—–·。、✅✓✔🟢👍"
_SPACES = " \t\r-_'’*\ufe0f"
# Patterns for clauses, written in the letters of ROLES, with # for a number.
_NONE_OF = r"(?:J*B|J+M)(?:O?J*[BM])*"
_ALL_IS_WELL = rf"(?:[SD]*A+#?[SD]*[GU]|[SD]*S[SD]*G|GS)[GSD]*|P|[SD]*(?:N{_NONE_OF}V*|Z(?:J+V*|V+)B?)S*"
# "Done" with no subject is not neutral: it tells that some work has ended.
_NEUTRAL = r"(?:[SD]*A?#?S[SD]*)?|G+"

_COMPARED_CHARACTERS = 2000
_LONGEST_CACHED = 300
_REPEAT_SHARE = 0.8
_RESEMBLANCE_SHARE = 0.6
# In a text with fewer distinct words, one word for another is likely to be another host, branch or person.
_SHORT = 24
# Numbers that measure or count, unlike those that name a build or an invoice, and the factor by which they may differ.
_AMOUNT = r"(?<![\w#.,])(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?)"
_QUANTITIES = (
    (rf"{_AMOUNT} ?(%|°|(?:percent|ms|s|sec|min|h|x|[kmgt]i?b)\b)", 1.25),
    (rf"[$€£¥] ?{_AMOUNT}([km]\b)?", 2),
    (rf"{_AMOUNT} (?:[a-z]+ )?([a-z]{{3,}}s)\b", 5),
)


def _by_word(table: Mapping[str, str]) -> dict[str, str]:
    return {word: group for group, words in table.items() for word in words.split()}


@cache
def _roles() -> dict[str, str]:
    return _by_word(ROLES)


def _roles_of(words: list[str]) -> Iterator[str]:
    """The role of each word or phrase, the longest first, and `?` for a word that has none."""
    while words:
        for length in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            if role := _roles().get("_".join(words[:length])):
                break
        yield role or ("#" if words[0].isdecimal() and int(words[0]) else "?")
        words = words[length:]


def _is_name(words: list[str]) -> bool:
    telling = {*_by_word(OUTCOMES), *SPECIFICS.split()}
    return all(
        re.fullmatch(r"[a-z][a-z0-9]+", word)
        and _roles().get(word, "S") == "S"
        and word not in telling
        and not re.fullmatch(_HEDGE, word)
        for word in words
    )


def _without_job_name(clause: str) -> list[str]:
    """The words of a clause, with "check" for the name of a recurring job, as in "nightly backup complete"."""
    words = clause.split()
    for start, end in ((start, start + length) for start in range(3) for length in (3, 2, 1)):
        before, after = words[:start], words[end:]
        outcome = "".join(_roles_of(after))
        is_frequent = before and re.fullmatch(_FREQUENCY, before[-1]) and re.match("[SDG]", outcome)
        is_routine = re.fullmatch(_ROUTINE, " ".join([*before[-1:], *after[:1]]))
        is_monitor = re.match(rf"(?:{_MONITOR})\b", " ".join(after)) and re.search("[DG]", outcome)
        if (is_frequent or is_routine or is_monitor) and _is_name(words[start:end]):
            return [*before, "check", *after]
    return words


def says_nothing(text: str) -> bool:
    """Whether some clause says that all is well, and no clause says more.

    Any unknown word makes this false, except in the name of a recurring job.
    """
    if len(text) > _LONGEST_EMPTY_REPORT:
        return False
    text = unicodedata.normalize("NFKC", text).lower()
    if "/" in text or " of " in text:
        text = re.sub(r"\b(?:all )?(\d+)(?:/| of | out of )\1\b", r"all \1", text)
    text = text.replace(" - ", ",").translate(
        dict.fromkeys(map(ord, _BREAKS), ",") | dict.fromkeys(map(ord, _SPACES), " ")
    )
    clauses = []
    for part in text.split(","):
        roles = "".join(_roles_of(part.split())).replace("-", "")
        if "?" in roles:
            roles = "".join(_roles_of(_without_job_name(part))).replace("-", "")
        if "?" in roles:
            return False
        clauses += roles.split("&")
    if max(map(len, clauses)) > _LONGEST_CLAUSE:
        return False
    # bounded: by _LONGEST_CLAUSE
    rest = [clause for clause in clauses if not re.fullmatch(f"(?:{_ALL_IS_WELL})+", clause)]
    if rest == clauses:
        return bool(re.fullmatch("(?:S+|A)D*G", "".join(clauses)))  # a label and its value, as in "Status: green"
    return all(re.fullmatch(_NEUTRAL, clause) for clause in rest)  # bounded: by _LONGEST_CLAUSE


@cache
def _outcomes() -> dict[str, str]:
    return _by_word(OUTCOMES)


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _jaccard(a: frozenset[str], b: frozenset[str]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0


def differ_in_degree(text: str, other: str) -> bool:
    """Whether two similar texts give very different amounts (a disk at 60% and at 99%) or name other places."""
    texts = [unicodedata.normalize("NFKC", each[:_COMPARED_CHARACTERS]).lower() for each in (text, other)]
    if _listed(SPECIFICS) & (set(words_of(texts[0])) - set(words_of(texts[1]))):
        return True
    for pattern, factor in _QUANTITIES:
        ours, theirs = (re.findall(pattern, each) for each in texts)
        if len(ours) > len(theirs):
            return True
        for (amount, unit), (earlier, earlier_unit) in zip(ours, theirs, strict=False):
            low, high = sorted(float(number.replace(",", "")) for number in (amount, earlier))
            if unit != earlier_unit or high > low * factor:
                return True
    return False


class Fingerprint(NamedTuple):
    """The features of a text by which two events are compared."""

    # Every word in order, and those that say what it is about.
    order: tuple[str, ...]
    words: frozenset[str]
    numbers: tuple[str, ...]
    # Hosts, branches, paths and the like.
    names: frozenset[str]
    outcome: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Fingerprint":
        text = unicodedata.normalize("NFKC", text).lower()
        numbers = numbers_in(text)
        text = text[:_COMPARED_CHARACTERS]
        order = words_of(text)
        outcomes = _outcomes()
        outcome = {outcomes[word] for word in {*order, *text.split()} if word in outcomes}
        if not text.isascii():
            outcome.update(group for mark, group in _by_word(OUTCOME_MARKS).items() if mark in text)
        names = {name.strip("./-_@") for name in re.findall(r"[a-z0-9./_@-]+", text)}
        names = {name for name in names if name and not name.isalpha()} | _listed(SPECIFICS).intersection(order)
        words = frozenset(
            outcomes.get(word) or (word.removesuffix("s") if len(word) > 3 else word)
            for before, word in pairwise(["", *order])
            if word not in _listed(FILLERS)
            and not any(map(str.isdigit, word))
            and not (word == before[1:] and is_unspaced(word[0]))  # the last of a run is in the pair before it
        )
        return cls(tuple(order) or (text,), words, numbers, frozenset(names), frozenset(outcome))

    def repeats(self, other: "Fingerprint") -> bool:
        """Whether the texts have nearly the same words, with the same numbers, names and outcome."""
        if self.numbers != other.numbers or self.names != other.names or not self._agrees_with(other):
            return False
        if self.order == other.order:
            return True
        is_substituted = not (self.words <= other.words or other.words <= self.words)
        if is_substituted and min(len(self.words), len(other.words)) < _SHORT:
            return False
        return _jaccard(self.words, other.words) >= _REPEAT_SHARE

    def resembles(self, other: "Fingerprint") -> bool:
        """Whether the texts have similar words and the same outcome, whatever their numbers."""
        return _jaccard(self.words, other.words) >= _RESEMBLANCE_SHARE and self._agrees_with(other)

    def _agrees_with(self, other: "Fingerprint") -> bool:
        if self.outcome != other.outcome or self._swaps_two_words_of(other):
            return False
        differing = self.words ^ other.words
        return not any(prefix + word in differing for word in differing for prefix in ("un", "in", "dis", "de"))

    def _swaps_two_words_of(self, other: "Fingerprint") -> bool:
        """Whether two words changed places, as in "primary up, replica down" and "replica up, primary down"."""
        if len(self.order) != len(other.order):
            return False
        moved = [(a, b) for a, b in zip(self.order, other.order, strict=True) if a != b and not a.isdigit()]
        return len(moved) == 2 and moved[0] == moved[1][::-1]


_cached = lru_cache(maxsize=1024)(Fingerprint.of)


def cached_fingerprint(text: str) -> Fingerprint:
    """The fingerprint of an earlier event, which a server compares with each new one. Only short texts are cached."""
    return _cached(text) if len(text) <= _LONGEST_CACHED else Fingerprint.of(text)


_FOLD_SECONDS = 600
# What each signal says that the route should have been, where it says so.
_CORRECTIONS: dict[str, Route] = {
    "should_interrupt": "interrupt",
    "should_not_interrupt": "digest",
    "dismissed_fast": "drop",
}


class LikenessResult(NamedTuple):
    # None leaves it to the judge.
    route: Route | None
    reason: str
    repeats: str | None = None


def _text(event: EventPayload) -> str:
    return f"{event['summary']}\n{event.get('detail', '')}".strip()


def _route_taught(signal: str, earlier: EventPayload) -> Route:
    if signal in _CORRECTIONS:
        return _CORRECTIONS[signal]
    if earlier.get("shadow"):
        return "interrupt"
    return "digest" if earlier["route"] == "drop" else earlier["route"]


def _may_be_more_serious(text: str, urgency: str, earlier: EventPayload) -> bool:
    claimed, before = (URGENCIES.index(level or "medium") for level in (urgency, earlier.get("urgency")))
    return claimed > before or differ_in_degree(text, _text(earlier))


def find(db: sqlite3.Connection, event: Event, now: float) -> LikenessResult:
    text = f"{event.summary}\n{event.detail}".strip()
    fingerprint = Fingerprint.of(text)
    for row_id, earlier_text in queries.recent(db, event.topic, numbers_key(text), now, _FOLD_SECONDS):
        is_repeat = fingerprint.repeats(cached_fingerprint(earlier_text))
        if is_repeat and event.urgency in ("", queries.get(db, row_id)["payload"].get("urgency")):
            reason = f"it is folded into {shown_id(row_id)}, which said nearly the same within 10 minutes"
            return LikenessResult("drop", reason, row_id)
    dismissed = None
    for signal, row in queries.with_feedback(db, event.topic):
        earlier, name = row["payload"], shown_id(row["id"])
        if signal in ("timeout", "muted") or not fingerprint.resembles(cached_fingerprint(_text(earlier))):
            continue
        route = _route_taught(signal, earlier)
        if route != "interrupt" and _may_be_more_serious(text, event.urgency, earlier):
            return LikenessResult(None, f"it is like {name}, but may be more serious")
        if route == "drop":
            dismissed = dismissed or name
        elif dismissed and route == "interrupt":
            return LikenessResult(None, "you engaged with some like it, and have dismissed one since")
        else:
            return LikenessResult(route, f"it is much like {name}, marked {signal}")
    if dismissed:
        return LikenessResult("drop", f"it is like {dismissed}, and you dismissed all such events")
    return LikenessResult(None, "it is like no recent event, and none with feedback")
