"""Adds to a fault what the process printed before it failed."""

from referee.launch.stack import stack_in
from referee.messages import Message, sentences
from referee.play.advice import advice_on
from referee.results import Trouble


def with_last_output(trouble: Trouble, output: str) -> Trouble:
    cause = trouble.cause
    if cause.code == "clock_ran_out":
        arguments = dict(cause.arguments)
        if frames := stack_in(output):
            arguments["stack"] = Message("stack_at_timeout", frames=frames)
        if "[bridge] No answer yet" in output:
            arguments["hint"] = Message("advice_flush")
        return Trouble("timeout", Message("clock_ran_out", **arguments))
    hint = advice_on(output)
    if cause.arguments.get("ending") == Message("exit_by_signal", signal="SIGSEGV"):
        cause = sentences(cause, None if hint else Message("advice_segfault"))
    if output:
        cause = Message("with_last_output", cause=cause, output=output, hint=hint)
    return Trouble(trouble.kind, cause)
