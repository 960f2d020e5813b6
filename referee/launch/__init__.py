"""Starts a bot's program, in a sandbox or not, watches what it uses, and ends all of it."""

from referee.launch.launcher import Launcher, LaunchError
from referee.launch.process import BotProcess, describe_exit
from referee.launch.program import Limits, Program

__all__ = ["BotProcess", "LaunchError", "Launcher", "Limits", "Program", "describe_exit"]
