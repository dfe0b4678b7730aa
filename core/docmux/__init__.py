"""The public API: all that a plugin may import. docs/plugins/writing.md describes it."""

from docmux.config.settings import AuthSettings, HttpSettings
from docmux.errors import DocmuxError, nearest, unknown
from docmux.gateway.alone import open_source, stand_in
from docmux.inputs.models import ConfigPath, Model, OneOrMany, TextList, validate
from docmux.inputs.yaml import load_yaml
from docmux.library.excerpt import Excerpt
from docmux.library.library import Library
from docmux.library.mount import Mount
from docmux.markdown.blocks import Block, parse_blocks
from docmux.markdown.frontmatter import read_front_matter
from docmux.markdown.links import rewrite_links
from docmux.markdown.outline import Outline
from docmux.paging import clip, page, page_items, to_json
from docmux.plugins.hooks import hookimpl
from docmux.search.engine import Hit, Results
from docmux.server.offers import (
    Offset,
    OneSource,
    Prompt,
    PromptArgument,
    Resource,
    Service,
    SourceNames,
    Tool,
    needless,
)
from docmux.server.running import serve
from docmux.sources.document import Document
from docmux.sources.globs import ALL_MARKDOWN, DEPENDENCY_FOLDERS, Globs, is_markdown
from docmux.sources.root import MAX_FILE_BYTES, Listing, OutsideRootError, Root
from docmux.sources.source import Entry, Source, SourceSettings, SourceType, Weights
from docmux.sources.uris import Uri

__all__ = [
    "ALL_MARKDOWN",
    "DEPENDENCY_FOLDERS",
    "MAX_FILE_BYTES",
    "AuthSettings",
    "Block",
    "ConfigPath",
    "DocmuxError",
    "Document",
    "Entry",
    "Excerpt",
    "Globs",
    "Hit",
    "HttpSettings",
    "Library",
    "Listing",
    "Model",
    "Mount",
    "Offset",
    "OneOrMany",
    "OneSource",
    "Outline",
    "OutsideRootError",
    "Prompt",
    "PromptArgument",
    "Resource",
    "Results",
    "Root",
    "Service",
    "Source",
    "SourceNames",
    "SourceSettings",
    "SourceType",
    "TextList",
    "Tool",
    "Uri",
    "Weights",
    "clip",
    "hookimpl",
    "is_markdown",
    "load_yaml",
    "nearest",
    "needless",
    "open_source",
    "page",
    "page_items",
    "parse_blocks",
    "read_front_matter",
    "rewrite_links",
    "serve",
    "stand_in",
    "to_json",
    "unknown",
    "validate",
]
