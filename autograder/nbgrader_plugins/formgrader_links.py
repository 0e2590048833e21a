"""Formgrader as a page of its own, where it has no JupyterLab around it to lead elsewhere."""

from typing import Any

from jinja2 import Environment, FunctionLoader

LINKS = """
<li role="presentation"><a href="{{ base_url }}/mark/">Mark Written Answers</a></li>
<li role="presentation"><a href="{{ base_url }}/lab/tree/descent">JupyterLab</a></li>
<li role="presentation"><a href="{{ base_url }}/logout">Log Out</a></li>
"""

FILE_LINKS = """<script>
// Formgrader's own links to files leave out /user/NAME.
linkTo = (type, path) => (_, link) =>
  $(link).attr({ href: `${base_url}/lab/tree/${path}`, target: "_blank" })[0];
</script>"""


def add_ways_out() -> None:
    """Formgrader loads later than this, so the links go in as it makes its templates."""
    from nbgrader.server_extensions.formgrader.formgrader import FormgradeExtension

    set_up = FormgradeExtension.init_tornado_settings

    def with_links(extension: Any, web_app: Any) -> None:
        set_up(extension, web_app)
        _add_links(web_app.settings["nbgrader_jinja2_env"])

    FormgradeExtension.init_tornado_settings = with_links


def _add_links(templates: Environment) -> None:
    """Every page of formgrader extends base.tpl, which has no block for these."""
    stock = templates.loader
    assert stock

    def load(name: str) -> str:
        source = stock.get_source(templates, name)[0]
        if name != "base.tpl":
            return source
        return source.replace("</ul>", f"{LINKS}</ul>").replace("</head>", f"{FILE_LINKS}</head>")

    templates.loader = FunctionLoader(load)
