"""The pages for a newcomer: the manual, the starters, the command, the API and the protocol."""

from fastapi import HTTPException, Request, Response
from fastapi.responses import FileResponse

from arena.bots.samples import SAMPLE_FOLDER
from arena.machine.environment import Environment
from arena.server.admin.settings import read_config
from arena.server.manual import chapters, downloads
from arena.server.web.rendering import page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router

router = page_router()


@router.get("/learn")
def learn_page(request: Requested) -> Response:
    wheel = f"{request.http.base_url}learn/sdk/{downloads.WHEEL_NAME}"
    file = Environment().authority
    authority = file.read_text() if file else None
    return page(
        request, "learn.html", starters=downloads.STARTERS, wheel=wheel, authority=authority
    )


@router.get("/learn/{name}")
def chapter_page(request: Requested, name: str) -> Response:
    if name not in chapters.FILES:
        raise HTTPException(404)
    chapter = chapters.chapter(name, request.language)
    return page(request, "chapter.html", name=name, chapter=chapter, config=read_config())


@router.get("/learn/starters/{language}.zip")
def download_starter(language: str) -> Response:
    if language not in downloads.STARTERS:
        raise HTTPException(404)
    return Response(downloads.zipped(downloads.starter(language)), media_type="application/zip")


@router.get("/learn/sdk/{name}.whl")
def download_wheel(name: str) -> Response:
    """pip sends no token, so anyone may fetch it. It holds nothing of this arena's people."""
    if f"{name}.whl" != downloads.WHEEL_NAME:
        raise HTTPException(404)
    return Response(downloads.wheel(), media_type="application/zip")


@router.get("/developers")
def developers_page(request: Requested, http: Request) -> Response:
    return page(request, "developers.html", paths=http.app.openapi()["paths"])


@router.get("/referee.proto")
def protocol_file() -> Response:
    return FileResponse(SAMPLE_FOLDER / "node" / "referee.proto", media_type="text/plain")
