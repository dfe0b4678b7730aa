"""The public API: all that a plugin may import. docs/plugins/writing.md describes it."""

from docmux.cancelling import check_cancelled
from docmux.cli.options import config_option, open_library
from docmux.cli.terminal import say
from docmux.config.settings import AuthSettings, HttpSettings
from docmux.config.urls import url_refusal
from docmux.errors import DocmuxError
from docmux.fetching.addresses import public_addresses
from docmux.fetching.archives import is_archive, unpack, unpack_files
from docmux.fetching.downloads import Downloads, NotFetchedError, empty_folder, run_program
from docmux.fetching.draft import Draft
from docmux.fetching.fetchers import Fetcher, Fetchers
from docmux.fetching.http import Http, Reply
from docmux.fetching.limits import MAX_DOWNLOAD_BYTES, MAX_UNPACKED_BYTES, MAX_UNPACKED_FILES, STALL_SECONDS
from docmux.formats.expansion import Expansion
from docmux.formats.format import Conversion, Format
from docmux.formats.formats import Formats
from docmux.formats.lookup import folders_above
from docmux.formats.selections import included_part
from docmux.hooks.specs import hookimpl
from docmux.index.records import Passage
from docmux.inputs import fields
from docmux.inputs.models import ConfigPath, LenientModel, Model, OneOrMany, TextList, validate
from docmux.inputs.toml import load_toml
from docmux.inputs.yaml import load_yaml
from docmux.installing import missing_extra
from docmux.jobs.worker import restart_clock
from docmux.markdown.block import Block
from docmux.markdown.blocks import parse_blocks
from docmux.markdown.fences import code_block, code_span
from docmux.markdown.frontmatter import FrontMatter, read_front_matter
from docmux.markdown.links import rewrite_links
from docmux.markdown.outline import Outline
from docmux.markdown.section import Part, Section
from docmux.mounts.api import Inventory, Library, Mount
from docmux.mounts.excerpt import Excerpt
from docmux.names import counted, free_name, nearest_names, unknown_name
from docmux.offers.arguments import Offset, OneSource, SourceNames, unused_arguments
from docmux.offers.service import Prompt, PromptArgument, Resource, Service, Tool
from docmux.packages.ecosystem import Declared, Ecosystem, Installed, Need, OtherVersion, Place, Project
from docmux.packages.environments import Environment, Projects
from docmux.packages.history import History
from docmux.packages.origin import Origin, repository_in, site_in
from docmux.packages.package import Package, digest
from docmux.packages.tables import Tables
from docmux.packages.usage import source_files
from docmux.paging import clip, page, page_items, to_json
from docmux.protocol.running import serve
from docmux.ranking.matcher import Matcher, Snippet
from docmux.ranking.results import Hit, Results
from docmux.sources.document import Document, File, Summary
from docmux.sources.environments import site_packages
from docmux.sources.globs import ALL_MARKDOWN, DEPENDENCY_FOLDERS, Globs, is_markdown
from docmux.sources.remote import Copy, FetchTask, Remote
from docmux.sources.root import MAX_FILE_BYTES, OutsideRootError, Root
from docmux.sources.source import Entry, Member, Source, SourceSettings, SourceType, Weights
from docmux.sources.stamps import Listing
from docmux.sources.uris import Addresses, Uri
from docmux.standalone.lookup import open_source
from docmux.standalone.standin import stand_in
from docmux.symbols import prose, syntax
from docmux.symbols.language import Api, Code, Language
from docmux.symbols.model import Symbol, Use
from docmux.symbols.parsing import Parser
from docmux.symbols.table import Table

__all__ = [
    "ALL_MARKDOWN",
    "DEPENDENCY_FOLDERS",
    "MAX_DOWNLOAD_BYTES",
    "MAX_FILE_BYTES",
    "MAX_UNPACKED_BYTES",
    "MAX_UNPACKED_FILES",
    "STALL_SECONDS",
    "Addresses",
    "Api",
    "AuthSettings",
    "Block",
    "Code",
    "ConfigPath",
    "Conversion",
    "Copy",
    "Declared",
    "DocmuxError",
    "Document",
    "Downloads",
    "Draft",
    "Ecosystem",
    "Entry",
    "Environment",
    "Excerpt",
    "Expansion",
    "FetchTask",
    "Fetcher",
    "Fetchers",
    "File",
    "Format",
    "Formats",
    "FrontMatter",
    "Globs",
    "History",
    "Hit",
    "Http",
    "HttpSettings",
    "Installed",
    "Inventory",
    "Language",
    "LenientModel",
    "Library",
    "Listing",
    "Matcher",
    "Member",
    "Model",
    "Mount",
    "Need",
    "NotFetchedError",
    "Offset",
    "OneOrMany",
    "OneSource",
    "Origin",
    "OtherVersion",
    "Outline",
    "OutsideRootError",
    "Package",
    "Parser",
    "Part",
    "Passage",
    "Place",
    "Project",
    "Projects",
    "Prompt",
    "PromptArgument",
    "Remote",
    "Reply",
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
    "Symbol",
    "Table",
    "Tables",
    "TextList",
    "Tool",
    "Uri",
    "Use",
    "Weights",
    "check_cancelled",
    "clip",
    "code_block",
    "code_span",
    "config_option",
    "counted",
    "digest",
    "empty_folder",
    "fields",
    "folders_above",
    "free_name",
    "hookimpl",
    "included_part",
    "is_archive",
    "is_markdown",
    "load_toml",
    "load_yaml",
    "missing_extra",
    "nearest_names",
    "open_library",
    "open_source",
    "page",
    "page_items",
    "parse_blocks",
    "prose",
    "public_addresses",
    "read_front_matter",
    "repository_in",
    "restart_clock",
    "rewrite_links",
    "run_program",
    "say",
    "serve",
    "site_in",
    "site_packages",
    "source_files",
    "stand_in",
    "syntax",
    "to_json",
    "unknown_name",
    "unpack",
    "unpack_files",
    "unused_arguments",
    "url_refusal",
    "validate",
]
