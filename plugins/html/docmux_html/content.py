"""Which part of a page is its own content. Each selector is noted with the generator that needs it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

# The first that a page has exactly one of.
_CONTENT = (
    ".theme-doc-markdown",  # Docusaurus
    "main .vp-doc",  # VitePress
    "article.md-content__inner",  # Material for MkDocs
    ".rustdoc #main-content",
    "[itemprop=articleBody], #yui-main, #docs-body, .bodywrapper > .body",  # Sphinx's themes
    "main article",
    "[role=main]",
    "main",
    "article",
    "#main-content",
    "#content",
)
_CHROME = (
    "script, style, template, noscript, iframe, svg, canvas, select, textarea, input, dialog",
    "button:not([role=tab]), [hidden]:not([role=tabpanel], [hidden=until-found])",
    "[aria-hidden=true]:not([role=tabpanel])",
    "nav, footer:not(blockquote footer), [role=navigation], [role=search], [role=banner], [role=contentinfo]",
    ".breadcrumb, .breadcrumbs, .sr-only, .visually-hidden, .skip-link",
    ".headerlink, .hash-link, .header-anchor, .anchorjs-link, .footnote-backref, [data-footnote-backref]",
    ".viewcode-link, .linenos, .lineno, div.contents.topic, .sphinxsidebar, div.related",  # Sphinx
    ".md-content__button, .md-source-file, .mkdocstrings-source, .doc-contents > details.quote",  # MkDocs
    "[class*=language-] > span.lang",  # VitePress
    "pre .boring",  # mdBook's hidden lines
    ".navheader, .navfooter, div.toc, a.indexterm, a.id_link",  # DocBook
    ".rustdoc :is(.src, .anchor, .doc-anchor, .hideme, .rustdoc-breadcrumbs, .sub-heading, .tooltip, .emoji)",
    ".rustdoc :is(.rightside, #blanket-implementations, #blanket-implementations-list)",
)
# Inside a page's marked content, these names are as likely to be part of the text.
_AROUND_CONTENT = (
    "body > header, aside, #sidebar, .sidebar, #header, #footer, .footer, "
    "#nav, .nav, .navbar, #menu, .menu, #navigation, .navigation"
)
# A set of tabs, its labels and its panels.
_TABS = (
    (".tabbed-alternate", ".tabbed-labels > label", ".tabbed-content > .tabbed-block"),
    (".vp-code-group", ".tabs > label", ".blocks > div"),
    (":has(> [role=tablist])", "[role=tab]", "[role=tabpanel]"),
)
_GENERATED_NAME = re.compile(r"(?:^|/)(?:404|genindex(?:-[^/]+)?|(?:\w+-)?modindex)(?:/index)?\.html$")
# DocBook's index, rustdoc's source listings and mdBook's sidebar.
_GENERATED_PAGE = "body > div.index > .titlepage, body.rustdoc.src, body.sidebar-iframe-inner"


def is_generated(path: str, tree: LexborHTMLParser) -> bool:
    """Whether it is an index, a search form, a redirect or a copy for printing."""
    name = path.removesuffix(".html").removesuffix("/index").rpartition("/")[2]
    refresh = tree.css_first("meta[http-equiv=refresh i][content*=url i]:not(noscript *)")
    return bool(
        _GENERATED_NAME.search(path)
        or (refresh and tree.body and len(tree.body.text(strip=True)) < 1_000)
        or (
            name == "search"
            and tree.css_first("#search-results, #mkdocs-search-results, script[src*=searchtools]")
        )
        or (name == "print" and tree.css_first("meta[name=robots][content*=noindex]"))
        or (name in ("all", "help", "settings") and tree.css_first("body.rustdoc"))
        or tree.css_first(_GENERATED_PAGE)
    )


def content_of(tree: LexborHTMLParser) -> LexborNode:
    """The node that holds the page's own text, with all else taken out of it."""
    marked = (tree.css(selector) for selector in _CONTENT)
    content = next((found[0] for found in marked if len(found) == 1), None)
    if content is None:
        content = tree.body or tree.root
        assert content
        around = content.css(_AROUND_CONTENT)
        has_one_title = len(tree.css("h1")) == 1
        _remove([each for each in around if not (has_one_title and each.css_first("h1"))], content)
    _remove(content.css(", ".join(_CHROME)), content)
    for tabs, labels, panels in _TABS:
        for each in reversed(content.css(tabs)):
            _label_panels(each.css(f"{labels}:not(.tab-title)"), each.css(f"{panels}:not([data-labelled])"))
    return content


def _remove(nodes: list[LexborNode], content: LexborNode) -> None:
    for node in nodes:
        if node.mem_id != content.mem_id:
            node.decompose(recursive=False)


def _label_panels(labels: list[LexborNode], panels: list[LexborNode]) -> None:
    """Move each tab's label to just above its panel."""
    for label, panel in zip(labels, panels, strict=False):
        label.attrs["class"] = "tab-title"
        # An outer set of tabs must not take these for its own.
        panel.attrs["data-labelled"] = "yes"
        panel.insert_before(label)
        label.decompose(recursive=False)
