"""The hot messages of the protocol, written and read as bytes.

Building a turn through the protobuf API costs several times what playing it does. Here the referee
joins fragments that it encoded earlier, and the SDK looks moves up by their bytes. Tests hold both
to the protobuf API, which still reads everything that comes from a bot.
"""

PROTOCOL_VERSION = 1
METHOD = "/referee.v1.RefereeService/Play"
HOSTED_PREFIX = "hosted_"
"""Of the token of a bot that the referee itself started, whose stream is never dialled again."""
