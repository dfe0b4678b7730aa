"""The public API: all that a plugin may import. docs/plugins/writing.md describes it."""

from docmux.config.settings import AuthSettings, HttpSettings
from docmux.errors import DocmuxError
from docmux.gateway.lookup import open_source
from docmux.gateway.standin import stand_in
from docmux.index.rows import Passage
from docmux.inputs.models import ConfigPath, Model, OneOrMany, TextList, validate
from docmux.inputs.toml import load_toml
from docmux.inputs.yaml import load_yaml
from docmux.library.excerpt import Excerpt
from docmux.library.library import Library
from docmux.library.mount import Inventory, Mount
from docmux.markdown.blocks import Block, parse_blocks
from docmux.markdown.frontmatter import FrontMatter, read_front_matter
from docmux.markdown.links import rewrite_links
from docmux.markdown.outline import Outline, Part, Section
from docmux.names import free_name, nearest_names, unknown_name
from docmux.paging import clip, page, page_items, to_json
from docmux.plugins.hooks import hookimpl
from docmux.search.engine import Hit, Results
from docmux.search.matcher import Matcher, Snippet
from docmux.server.arguments import Offset, OneSource, SourceNames, unused_arguments
from docmux.server.offers import Prompt, PromptArgument, Resource, Service, Tool
from docmux.server.running import serve
from docmux.sources.document import Document, Summary
from docmux.sources.globs import ALL_MARKDOWN, DEPENDENCY_FOLDERS, Globs, is_markdown
from docmux.sources.root import MAX_FILE_BYTES, Listing, OutsideRootError, Root
from docmux.sources.source import Entry, Source, SourceSettings, SourceType, Weights
from docmux.sources.uris import Addresses, Uri

__all__ = [
    "ALL_MARKDOWN",
    "DEPENDENCY_FOLDERS",
    "MAX_FILE_BYTES",
    "Addresses",
    "AuthSettings",
    "Block",
    "ConfigPath",
    "DocmuxError",
    "Document",
    "Entry",
    "Excerpt",
    "FrontMatter",
    "Globs",
    "Hit",
    "HttpSettings",
    "Inventory",
    "Library",
    "Listing",
    "Matcher",
    "Model",
    "Mount",
    "Offset",
    "OneOrMany",
    "OneSource",
    "Outline",
    "OutsideRootError",
    "Part",
    "Passage",
    "Prompt",
    "PromptArgument",
    "Resource",
    "Results",
    "Root",
    "Section",
    "Service",
    "Snippet",
    "Source",
    "SourceNames",
    "SourceSettings",
    "SourceType",
    "Summary",
    "TextList",
    "Tool",
    "Uri",
    "Weights",
    "clip",
    "free_name",
    "hookimpl",
    "is_markdown",
    "load_toml",
    "load_yaml",
    "nearest_names",
    "open_source",
    "page",
    "page_items",
    "parse_blocks",
    "read_front_matter",
    "rewrite_links",
    "serve",
    "stand_in",
    "to_json",
    "unknown_name",
    "unused_arguments",
    "validate",
]
