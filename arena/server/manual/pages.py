"""The pages for a newcomer: the manual, the starters and the command."""

from fastapi import HTTPException, Response

from arena.service.config import read_config
from arena.web import downloads, manual
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Visiting

router = page_router("/learn")


@router.get("")
def learn_page(visit: Visiting) -> Response:
    wheel = f"{visit.request.base_url}learn/sdk/{downloads.WHEEL_NAME}"
    return page(visit, "learn.html", starters=downloads.STARTERS, wheel=wheel)


@router.get("/{name}")
def chapter_page(visit: Visiting, name: str) -> Response:
    if name not in manual.FILES:
        raise HTTPException(404)
    chapter = manual.chapter(name, visit.language)
    return page(visit, "chapter.html", name=name, chapter=chapter, config=read_config())


@router.get("/starters/{language}.zip")
def download_starter(language: str) -> Response:
    if language not in downloads.STARTERS:
        raise HTTPException(404)
    return Response(downloads.zipped(downloads.starter(language)), media_type="application/zip")


@router.get("/sdk/{name}.whl")
def download_wheel(name: str) -> Response:
    """pip sends no token, so anyone may fetch it. It holds nothing of this arena's people."""
    if f"{name}.whl" != downloads.WHEEL_NAME:
        raise HTTPException(404)
    return Response(downloads.wheel(), media_type="application/zip")
