"""Adds to a fault what the process printed before it failed."""

from referee.launch.stack import stack_in
from referee.messages import Message, sentences
from referee.play.advice import advice_on
from referee.results import Trouble


def with_last_output(trouble: Trouble, output: str) -> Trouble:
    cause = trouble.cause
    if cause.code == "clock_ran_out":
        if frames := stack_in(output):
            cause = cause.having(
                stack=Message("stack_at_timeout", "It was here:\n{frames}", frames=frames)
            )
        if "[bridge] No answer yet" in output:
            cause = cause.having(
                hint=Message(
                    "advice_flush",
                    "It seems to have been waiting for input. End each move with a newline, and "
                    "flush stdout.",
                )
            )
        return Trouble("timeout", cause)
    hint = advice_on(output)
    if cause.arguments.get("ending") == Message(
        "exit_by_signal", "was killed by {signal}", signal="SIGSEGV"
    ):
        cause = sentences(
            cause,
            None
            if hint
            else Message(
                "advice_segfault",
                "That is a bad pointer or index, or the overflow of a stack with a fixed size, "
                "such as a thread's.",
            ),
        )
    if output:
        cause = Message(
            "with_last_output",
            "{cause} Its last output:\n{output}\n{hint}",
            cause=cause,
            output=output,
            hint=hint,
        )
    return Trouble(trouble.kind, cause)
