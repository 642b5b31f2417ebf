"""Sphinx's settings: sphinx-build -W docs build/site"""

from importlib import metadata

project, release = "ratecheck", metadata.version("ratecheck")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

myst_heading_anchors = 3
default_role = "literal"  # backticks in a docstring mean code, as in Markdown
highlight_language = "none"
smartquotes_action = "D"  # dashes only: quotes stay straight, so that a target can be copied

autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = napoleon_use_rtype = False

html_theme, html_show_copyright = "furo", False
html_title = f"ratecheck {release}"
html_static_path, html_css_files = ["site.css"], ["site.css"]
