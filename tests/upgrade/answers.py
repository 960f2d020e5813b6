"""Compares JSON of today with that of a release, as a program written against it would."""

_BY_THE_CLOCK = {"seconds_left"}
_REMOVED = {"forfeited"}  # the manual never showed it; see CHANGELOG.md


def differences(then, now, path=""):
    """Where `now` does not say what `then` said. It may have more keys, and more digits."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [
            (then[key], now.get(key, "(missing)"), f"{path}.{key}")
            for key in then.keys() - _BY_THE_CLOCK - _REMOVED
        ]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = [(old, now[index], f"{path}[{index}]") for index, old in enumerate(then)]
    else:
        return [] if _says_the_same(then, now) else [(path, then, now)]
    return [difference for pair in pairs for difference in differences(*pair)]


def _says_the_same(then, now):
    if isinstance(then, float) and isinstance(now, float):
        last_digit = 10 ** -len(repr(then).partition(".")[2])
        return abs(then - now) <= 0.51 * last_digit
    if isinstance(then, str) and isinstance(now, str):
        return then.rstrip() == now.rstrip()  # a log is shown without its last line break
    return then == now
