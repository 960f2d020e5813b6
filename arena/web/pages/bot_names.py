"""Renaming a bot, from its page."""

from fastapi import Response

from arena.service import bots
from arena.service.former_names import present_name
from arena.web.fields import text
from arena.web.outcome import go_to
from arena.web.rendering import bot_url
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting
from referee.messages import Message

router = page_router()


@router.post("/bots/{name}/rename")
def rename(visit: Visiting, form: Posted, name: str) -> Response:
    bot = bots.rename(visit.signed_in(), present_name(name), text(form, "new_name"))
    return go_to(bot_url(bot.name), Message("bot_renamed", name=bot.name))
