"""Text that only stored data still uses."""

from referee.messages import Message

RETIRED: list[Message] = []
"""Messages that a release stored, and that nothing makes now."""

SENTENCES = (
    "It forfeited a trial game ({kind}).",
    "Hand: {hand}. Table: empty. Legal moves:",
    "Hand: {hand}. Table: {table}. Legal moves:",
    "It chose {move}, which is not a legal move.",
    "It answered index {index}; the last is {last}.",
    "Its clock ran out: {move_time} s a move, and {bank} s saved.",
    "It ended with status {status} before it joined the referee.",
    "It was killed by {signal} before it joined the referee.",
    "It ended with status {status}.",
    "It was killed by {signal}.",
    "It ended without joining the referee.",
    "A Python bot must call run(choose).",
    "It did not join the referee within {seconds} s.",
    "It was not connected for {seconds} s.",
    "It was stopped for using more than {megabytes} MB of memory.",
    "It was stopped for having {threads} processes and threads.",
    "It flooded the referee with messages that answer no open turn.",
    "It failed too often, so its unfinished games are forfeited.",
    "Its last output:",
    "Some output is left out here.",
    "requirements.txt cannot be installed.",
    "Each package needs a wheel for Python {version}.",
    "The bot was retired during its trial.",
    "This is not the bot's fault.",
    "The arena failed again and again at {place}:",
)
"""The first release stored faults and verdicts as finished English, made of these."""
