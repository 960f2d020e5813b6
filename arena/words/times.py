"""A time as a person types it: `2030-06-01 18:00`, then perhaps an offset or a zone's name."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from arena.words.errors import UsageError, nearest

NEVER = ("never", "none", "null", "off", "")
_TIME = re.compile(
    r"(?P<day>\d{4}-?\d\d-?\d\d|\d{4}(?:[-/.]\d\d?){2}|(?:\d\d?[-/.]){2}\d{4})"
    r"(?:(?:T|,?\s+)(?P<clock>\d\d?(?:[:.,]?\d\d){0,2})(?P<fraction>[.,]\d+)?)?"
    r"\s*(?:(?:UTC|GMT)?(?P<offset>Z|[+-]\d[\d:]*)|(?P<zone>[A-Z][\w/+-]*))?",
    re.IGNORECASE | re.ASCII,
)


def zone_named(name: str) -> ZoneInfo:
    """The zone with this name in the tz database, in any case."""
    key = _zone_keys().get(name.strip().lower().replace(" ", "_"))
    if key is None and re.search(r"[+-]\s*\d", name):
        raise UsageError(
            "zone_is_an_offset",
            "{name} is an offset, which would be an hour out when the clocks change. Name the "
            "zone by a city in it, as in Europe/Madrid.",
            name=repr(name[:60]),
        )
    if key is None:
        cities = {each.rpartition("/")[2]: each for each in sorted(_zone_keys().values())}
        places = [each for each in _zone_keys().values() if "GMT" not in each]  # GMT+1 is UTC-1
        near = nearest(cities.get(name.strip().title(), name), places)
        raise UsageError(
            "no_such_zone",
            "No time zone is named {name}. {near} A zone is written as Europe/Madrid or UTC.",
            name=repr(name[:60]),
            near=near,
        )
    return ZoneInfo(key)


def zone_or_none(name: str) -> ZoneInfo | None:
    """As `zone_named`, but `none` and nothing at all give None."""
    return None if name.strip().lower() in NEVER else zone_named(name)


def parse_time(text: str, zone: tzinfo | None, or_local: bool = False) -> datetime:
    """The moment that `text` names. A date alone is the end of that day.

    One that names no zone is in `zone`. If that is None too, it is refused, or with `or_local` it
    is in this machine's zone. A time that a clock change skips or repeats is refused.
    """
    text = text.strip()
    if text.lower() == "now":
        return datetime.now(UTC)
    try:
        if not (parts := _TIME.fullmatch(text)):
            raise ValueError(text)
        clock = re.sub("[.,]", ":", parts["clock"] or "23:59:59")  # 18.30 is half past six
        clock = re.sub(r"^(\d)(?=:)", r"0\1", clock)
        if parts["fraction"] and len(clock.replace(":", "")) < 6:  # only seconds have one
            raise ValueError(text)
        clock += parts["fraction"] or ""
        offset = re.sub(r"^([+-])(\d)(?=:|$)", r"\g<1>0\2", (parts["offset"] or "").upper())
        moment = datetime.fromisoformat(f"{_only_date(parts['day'])}T{clock}{offset}")
        if not 1970 < moment.year < 9999:  # so that it can be shown in any zone
            raise ValueError(text)
    except ValueError:
        raise UsageError(
            "not_a_time",
            "{text} is not a time. "
            "<command>Write it as 2030-06-01 18:00, with an offset or a zone after it if you "
            "like. "
            "<page>Give a day that exists and an hour, as in 2030-06-01 18:00.",
            text=repr(text[:60]),
        ) from None
    if moment.tzinfo:
        return moment
    if name := parts["zone"]:
        # Times are shown with the zone's short name, such as CEST, and may be typed back so.
        for reading in _readings(moment, zone) if zone or or_local else ():
            if reading.tzname() == name.upper():
                return reading
        zone = zone_named(name)
    elif zone is None and not or_local:
        raise UsageError(
            "time_needs_zone",
            "{text} names no time zone, and the arena's timezone is not set. Add one, as in "
            "{text} Europe/Madrid.",
            text=text,
        )
    return _only_reading(moment, zone)


def parse_time_or_never(text: str, zone: tzinfo | None, or_local: bool = False) -> datetime | None:
    """As `parse_time`, but `never`, `none` and nothing at all give None."""
    return None if text.strip().lower() in NEVER else parse_time(text, zone, or_local)


def _only_date(text: str) -> date:
    """With its year last, the day may come first or second. Raises `ValueError` if it is none."""
    parts = re.split("[-/.]", text)
    if len(parts) != 3:
        return date.fromisoformat(text)
    first, second, third = map(int, parts)
    if len(parts[0]) == 4:
        return date(first, second, third)
    dates = []
    for month, day in ((second, first), (first, second)):
        with suppress(ValueError):
            dates.append(date(third, month, day))
    if not dates:
        raise ValueError(text)
    if dates[0] != dates[-1]:
        ways = {"day_first": str(dates[0]), "month_first": str(dates[1])}
        raise UsageError(
            "date_ambiguous",
            "{text} is ambiguous. Write {day_first} if its day comes first, or {month_first} if "
            "its month does.",
            text=text,
            **ways,
        )
    return dates[0]


def _only_reading(wall: datetime, zone: tzinfo | None) -> datetime:
    readings, text = _readings(wall, zone), f"{wall:%Y-%m-%d %H:%M}"
    name = str(zone or wall.astimezone().tzname())
    if not readings:
        raise UsageError(
            "time_skipped",
            "{text} does not exist in {zone}: the clocks go forward and skip it. Choose an "
            "earlier or a later time.",
            text=text,
            zone=name,
        )
    if len(readings) > 1:
        first, second = (each.isoformat(" ", "minutes") for each in readings)
        raise UsageError(
            "time_repeated",
            "{text} is ambiguous in {zone}: the clocks go back, so it happens twice. "
            "<command>Write {first} for the first, or {second} for the second. "
            "<page>Choose an earlier or a later time.",
            text=text,
            zone=name,
            first=first,
            second=second,
        )
    return readings[0]


def _readings(wall: datetime, zone: tzinfo | None) -> list[datetime]:
    """The moments at which the zone's clocks show this: none, one or two. See PEP 495."""
    moments = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    readings = (moment.astimezone(zone) for moment in sorted(moments))
    return [each for each in readings if each.replace(tzinfo=None) == wall]


@cache
def _zone_keys() -> dict[str, str]:
    return {key.lower(): key for key in available_timezones() - {"localtime", "Factory"}}
