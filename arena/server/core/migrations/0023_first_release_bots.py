"""Where a version of the first release would now be read in another way, its files say the old one.

That release read no pyproject.toml, and ran a lone script at the top whatever its name.
"""

import hashlib
import io
import json
import re
import tomllib
import zipfile

from arena.server.core.database import Connection
from referee.records.encoding import decode_text


def migrate(connection: Connection) -> None:
    query = "SELECT DISTINCT digest FROM versions WHERE from_schema_1 AND digest IS NOT NULL"
    for old in [row["digest"] for row in connection.execute(query)]:
        query = "SELECT content FROM archives WHERE digest = %s"
        (row,) = connection.execute(query, [old], binary=True)
        if content := _spelled_out(zipfile.ZipFile(io.BytesIO(row["content"]))):
            new = hashlib.sha256(f"{old} spelled out".encode()).hexdigest()
            query = "INSERT INTO archives (digest, content) VALUES (%s, %b)"
            connection.execute(query, [new, content])
            query = "UPDATE versions SET digest = %s WHERE digest = %s AND from_schema_1"
            connection.execute(query, [new, old])


def _spelled_out(archive: zipfile.ZipFile) -> bytes | None:
    """None if it is read as it was."""
    top = {name.lower(): name for name in archive.namelist() if "/" not in name}
    scripts, added = [name for key, name in top.items() if key.endswith(".py")], {}
    if "pyproject.toml" in top and "requirements.txt" not in top:
        added["requirements.txt"] = ""
    if len(scripts) == 1 and re.fullmatch(r"(setup|conftest|test_.*)\.py", scripts[0]):
        stated = decode_text(archive.read(top["bot.toml"])) if "bot.toml" in top else ""
        if "command" not in tomllib.loads(f"{stated}\n"):
            command = json.dumps(["python", scripts[0]], ensure_ascii=False)
            added[top.get("bot.toml", "bot.toml")] = f"command = {command}\n{stated}"
    if not added:
        return None
    with zipfile.ZipFile(content := io.BytesIO(), "w") as out:
        for entry in archive.infolist():
            if entry.filename not in added:
                out.writestr(entry, archive.read(entry))
        for name, text in added.items():
            out.writestr(zipfile.ZipInfo(name), text)
    return content.getvalue()
