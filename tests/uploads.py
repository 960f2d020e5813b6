"""Bots' files, as tests write them."""

import io
import tarfile
import zipfile

FIRST_MOVE = "from arena.sdk import run\nrun(lambda turn: turn.legal_moves[0])\n"
LAST_MOVE = FIRST_MOVE.replace("[0]", "[-1]")
ANY_MOVE = FIRST_MOVE.replace("turn.legal_moves[0]", "turn.rng.choice(turn.legal_moves)")


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def folder_of(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zip_of(files):
    """Keys are names, or `ZipInfo`s."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tar_of(files):
    """A value is a file's content, or a dict of a `TarInfo`'s attributes."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                for attribute, value in content.items():
                    setattr(info, attribute, value)
                archive.addfile(info)
            else:
                info.size = len(as_bytes(content))
                archive.addfile(info, io.BytesIO(as_bytes(content)))
    return data.getvalue()


def wheel_of(folder, name):
    """A package's wheel in a folder, which `UV_FIND_LINKS` can name."""
    info = f"{name}-1.0.dist-info"
    files = {
        f"{name}.py": "INDEX = 0\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    return folder_of(folder, {f"{name}-1.0-py3-none-any.whl": zip_of(files)})


def thinking(seconds):
    """A bot that sleeps on each move. Its trial, which is played to 21, is quick."""
    return (
        "import time\nfrom arena.sdk import run\n"
        f"run(lambda t: time.sleep({seconds} * (t.rules.target != 21)) or t.legal_moves[0])\n"
    )
