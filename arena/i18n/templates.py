"""Jinja, with `_` and `ngettext` in one language."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from arena.i18n.catalogues import translations


def template_environment(package: str, language: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    return environment
