"""The manual as a searchable site: `make docs`. Any warning, such as a broken link, fails the build."""

import inspect
import pkgutil

from sphinx.util.docutils import SphinxDirective

import pacwise

project, release = "pacwise", pacwise.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title, html_show_copyright = "furo", "pacwise", False
html_static_path, html_css_files = ["_static"], ["manual.css"]

myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 4
smartquotes_action = "qe"  # no dashes, or --pool would lose a hyphen
default_role = "code"  # docstrings put names in single backticks
napoleon_custom_sections = [("Attributes", "params_style")]
autodoc_default_options = {
    "members": True,
    "exclude-members": "set_fit_request, set_score_request, set_predict_request",
}
autodoc_typehints = "none"
autodoc_inherit_docstrings = False  # or every concept class repeats the methods of ConceptClass
strip_signature_backslash = True


class Proof(SphinxDirective):
    """A proof stands beside its code, in a docstring. This shows all of that but its summary, read as Markdown."""

    required_arguments = 1

    def run(self):
        owner = pkgutil.resolve_name(self.arguments[0])
        owner = getattr(owner, "fget", None) or getattr(owner, "func", owner)  # of a property
        _, _, proof = (inspect.getdoc(owner) or "").partition("\n\n")
        if not proof:
            raise self.error(f"The docstring of {self.arguments[0]} holds no proof.")
        self.env.note_dependency(inspect.getfile(owner))
        return self.parse_text_to_nodes(proof)


def replace_colon(app, what, name, obj, options, lines):
    """Napoleon takes whatever stands before a colon in a property's first line for its type."""
    if what == "property" and lines:
        lines[0] = lines[0].replace(": ", " — ")


def setup(app):
    app.add_directive("proof", Proof)
    app.connect("autodoc-process-docstring", replace_colon, priority=400)
