"""Writes a bot that already plays."""

import json
import shutil
from pathlib import Path

from arena.bots.errors import MachineError
from arena.bots.samples import SAMPLE_FOLDER, node_sample
from arena.i18n import _
from arena.kit.prose import translated
from arena.words.errors import ArenaError
from arena.words.names import check_name
from arena.words.terminal import note

_TEMPLATES = Path(__file__).with_name("templates")
PYTHON_STARTER = _TEMPLATES / "python" / "bot.py.in"
MAIN_FILES = {
    "python": "bot.py",
    "node": "bot.js",
    "cpp": "bot.cpp",
    "java": "Bot.java",
    "rust": "bot.rs",
    "go": "bot.go",
}


def create_bot(folder: Path, language: str, fetch_packages: bool = True) -> None:
    name = check_name(folder.resolve().name)
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ArenaError(
            "new_folder_exists",
            "{folder} already exists. Name a new folder, so that nothing is lost.",
            folder=str(folder),
        )
    if language == "node":
        sample = _node_with_packages(folder) if fetch_packages else SAMPLE_FOLDER / "node"
        shutil.copytree(sample, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        manifest = f'name = {json.dumps(name, ensure_ascii=False)}\ncommand = ["node", "bot.js"]\n'
        (folder / "bot.toml").write_text(manifest, encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    for file, english in templates(language).items():
        text = translated(file, english).replace("{{name}}", name)
        (folder / file).write_text(text, encoding="utf-8")


def templates(language: str) -> dict[str, str]:
    """The text of each file that an author reads or edits, by its name."""
    paths = [*(_TEMPLATES / language).iterdir()]
    if language == "node":
        paths.append(SAMPLE_FOLDER / "node" / "bot.js")
    return {path.name.removesuffix(".in"): path.read_text(encoding="utf-8") for path in paths}


def _node_with_packages(folder: Path) -> Path:
    try:
        return node_sample(note)
    except MachineError as error:
        note(_("{cause}\nThen run `npm ci` in {folder}.", cause=error.message, folder=str(folder)))
        return SAMPLE_FOLDER / "node"
