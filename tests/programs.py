"""Programs that only the tests need. One that is missing is fetched into the arena's cache.

A test asks with `@pytest.mark.needs("node")`, or takes the `chromium` fixture. Where the program
cannot be had, the test is skipped with the way to get it.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from arena.machine.fetch import FetchError, fetch
from arena.machine.folders import cache_folder


class Package(NamedTuple):
    commands: tuple[str, ...]
    conda: str
    major: str | None
    debian: str


PACKAGES = {
    "node": Package(("node", "npm"), "nodejs", "22", "nodejs npm"),
    "g++": Package(("g++",), "gxx", None, "g++"),
    "java": Package(("java", "javac"), "openjdk", "21", "default-jdk-headless"),
    "ip": Package(("ip",), "iproute2", None, "iproute2"),
    "docker-compose": Package(("docker-compose",), "docker-compose", None, "docker-compose"),
    "git": Package(("git",), "git", None, "git"),
}
# The shell first: it draws the same pages, and starts none of a browser's own.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
DEBIAN_BROWSER = ("chromium-headless-shell", "chromium-common", "fonts-dejavu-core")
FETCH_SECONDS = 200


class NotToBeHad(Exception):
    pass


@cache
def put_on_path(name):
    """Returns None, or else one line on how to get the program."""
    package = PACKAGES[name]
    if all(map(shutil.which, package.commands)):
        return None
    try:
        folder = fetch(package.conda, print, package.major)
    except FetchError:
        return f"{name} is missing and could not be fetched. Get it: apt install {package.debian}"
    # Last, so that the rest of the package hides none of this machine's programs.
    os.environ["PATH"] += os.pathsep + str(folder)
    return None


def find_chromium():
    """This machine's Chromium, else Debian's, else Playwright's. conda-forge has none."""
    for path in (os.environ.get("CHROMIUM"), *map(shutil.which, BROWSERS)):
        if path and Path(path).is_file():
            return path
    folder = cache_folder() / "programs" / "chromium"
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / "chromium"
    with FileLock(folder / "fetch.lock"):
        for source in (_from_debian, _from_playwright):
            if not _starts(script):
                try:
                    script.write_text(f'#!/bin/sh\n{source(folder)} "$@"\n')
                except (OSError, subprocess.SubprocessError) as error:
                    print(error)
                else:
                    script.chmod(0o755)
        if _starts(script):
            return str(script)
    raise NotToBeHad(
        "Chromium is missing and could not be fetched. Get it: apt install chromium, "
        "or set CHROMIUM to its path"
    )


def _starts(script):
    return os.access(script, os.X_OK) and not subprocess.run([script, "--version"]).returncode


def _run(*command, **options):
    subprocess.run(command, check=True, timeout=FETCH_SECONDS, **options)


def find_pebble():
    """The folder of this machine's Pebble, else of Debian's. conda-forge has none."""
    if found := shutil.which("pebble"):
        return Path(found).parent
    folder = cache_folder() / "programs" / "pebble"
    if not (folder / "root/usr/bin/pebble").exists():
        try:
            _unpack(folder, ["pebble"])
        except (OSError, subprocess.SubprocessError):
            raise NotToBeHad("Pebble could not be fetched. Get it: apt install pebble") from None
    return folder / "root/usr/bin"


def _unpack(folder, packages):
    """Debian's packages, and the libraries that this machine lacks, without root."""
    work, root = folder / "apt", folder / "root"
    for each in ("lists", "archives"):
        (work / each / "partial").mkdir(parents=True, exist_ok=True)
    apt = ["apt-get", "-qq", "-o", "Debug::NoLocking=1", "-o", f"Dir::Cache={work}"]
    apt += ["-o", f"Dir::Cache::archives={work}/archives", "-o", f"Dir::State::lists={work}/lists"]
    _run(*apt, "update")
    only_download = ("--download-only", "--reinstall", "--no-install-recommends")
    _run(*apt, "install", *only_download, *packages)
    for package in (work / "archives").glob("*.deb"):
        _run("dpkg", "--extract", package, root)
    shutil.rmtree(work)
    return root


def _from_debian(folder):
    """Returns the browser's command."""
    root = _unpack(folder, DEBIAN_BROWSER)
    fonts = folder / "fonts.conf"
    fonts.write_text(
        f"<fontconfig><dir>{root}/usr/share/fonts</dir><cachedir>{folder}/fonts</cachedir>"
        '<include ignore_missing="yes">/etc/fonts/fonts.conf</include></fontconfig>'
    )
    libraries = ":".join(sorted({str(each.parent) for each in root.rglob("lib*.so*")}))
    program = root / "usr/lib/chromium/chromium-headless-shell"
    return f'LD_LIBRARY_PATH="{libraries}" FONTCONFIG_FILE="{fonts}" exec "{program}"'


def _from_playwright(folder):
    variables = {**os.environ, "PLAYWRIGHT_BROWSERS_PATH": str(folder / "playwright")}
    _run(sys.executable, "-m", "playwright", "install", "--only-shell", "chromium", env=variables)
    program = max(folder.glob("playwright/*/*/*headless?shell"))
    return f'exec "{program}"'
