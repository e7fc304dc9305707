"""A self-contained page from a template that extends ``templates/page.html``."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from .plots import draw
from .scales import number
from .typesetting import Typesetter, plain


def render_page(template: str, **context: Any) -> str:
    """Fill a template, escaping everything.

    Templates have the filters ``maths`` (a line with ``$LaTeX$``), ``prose`` (paragraphs of the
    same), ``plain`` (text without maths), ``number``, and ``plot`` (a `Plot`).
    """
    typesetter = Typesetter()
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        maths=typesetter.line,
        prose=typesetter.paragraphs,
        plain=plain,
        number=number,
        plot=lambda plot: draw(plot, typesetter),
    )
    return environment.get_template(template).render(glyphs=typesetter.glyphs, **context)
