"""Sphinx's settings: sphinx-build -W docs build/site"""

from importlib import metadata

project, release = "ratecheck", metadata.version("ratecheck")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 3
default_role = "literal"  # backticks in a docstring mean code, as in Markdown
highlight_language = "none"
smartquotes = False  # it would turn the two hyphens of an option into a dash

autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_use_ivar = True
napoleon_use_param = napoleon_use_rtype = False

html_theme = "furo"
html_title = f"ratecheck {release}"
html_static_path, html_css_files = ["site.css"], ["site.css"]
