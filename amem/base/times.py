"""Times in rows, the local days that they fall on, and how people are shown them. `when` reads what people type."""

import time
from datetime import UTC, date, datetime, timedelta

DAY = 86_400
MONTH = 30 * DAY
YEAR = 365 * DAY
# A time further ahead than this was written by a wrong clock.
CLOCK_TOLERANCE = 600
_FOUR_CENTURIES = 146_097 * DAY
_EPOCH = datetime(1970, 1, 1)
# Windows converts local times only between these. Outside them, the offset at the nearer one holds.
_FIRST, _LAST = datetime(1970, 1, 3), datetime(3000, 1, 1)


def stamp(seconds: float) -> str:
    # Windows' gmtime refuses times before 1970 and after 3000, and the calendar repeats every 400 years.
    cycles, within = divmod(seconds, _FOUR_CENTURIES)
    year, *rest = time.gmtime(within)
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(year + 400 * int(cycles), *rest)


def is_ahead(then: float, now: float) -> bool:
    """Whether something that has happened is dated in the future. If it was to last for a while, it counts as over."""
    return then > now + CLOCK_TOLERANCE


def seconds_at(moment: datetime) -> float:
    """Unix seconds, taking it as local time where it has no zone."""
    if moment.tzinfo:
        return moment.timestamp()
    near = min(max(moment, _FIRST), _LAST)
    return near.timestamp() + (moment - near).total_seconds()


def midnight(day: date) -> float:
    """When this local day begins. The next may be 23 or 25 hours on."""
    return seconds_at(datetime(day.year, day.month, day.day))


def _local(seconds: float) -> datetime:
    near = min(max(seconds, (_FIRST - _EPOCH).total_seconds()), (_LAST - _EPOCH).total_seconds())
    try:
        return datetime.fromtimestamp(near) + timedelta(seconds=seconds - near)
    except OverflowError:  # a row from the edge of the calendar
        return datetime.max if seconds > 0 else datetime.min


def day_at(seconds: float) -> date:
    """The local day."""
    return _local(seconds).date()


def next_midnight(now: float) -> float:
    return midnight(day_at(now) + timedelta(1))


def local_clock(at: str) -> str:
    """For people: the time of day here, after the date unless that is today."""
    then = _local(seconds_of(at))
    return f"{then:%H:%M}" if then.date() == date.today() else then.isoformat(" ", "minutes")


def local_date(at: str) -> str:
    return day_at(seconds_of(at)).isoformat()


def seconds_of(at: str) -> int:
    """An ISO 8601 time, taken as UTC where it names no zone. Raises ValueError."""
    moment = datetime.fromisoformat(at)
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def age(then: float, now: float) -> str:
    """In local days, so last night is 1d ago."""
    seconds = (day_at(now) - day_at(then)).days * DAY
    for name, unit, least in (("y", YEAR, 2), ("mo", MONTH, 2), ("d", DAY, 1)):
        if seconds >= least * unit:
            return f"{seconds // unit}{name} ago"
    return "today"
