"""The public API: all that a plugin may import. docs/plugins/writing.md groups it by kind of plugin.

`name as name` tells type checkers that a name is exported. The import sorter would give each its own statement.
"""

# ruff: noqa: I001

from docmux.cancelling import check_cancelled as check_cancelled
from docmux.cli.options import config_option as config_option, open_library as open_library
from docmux.cli.terminal import say as say
from docmux.config.settings import AuthSettings as AuthSettings, HttpSettings as HttpSettings
from docmux.config.urls import url_refusal as url_refusal
from docmux.errors import DocmuxError as DocmuxError
from docmux.fetching.addresses import public_addresses as public_addresses
from docmux.fetching.archives import is_archive as is_archive, unpack as unpack, unpack_files as unpack_files
from docmux.fetching.downloads import (
    Downloads as Downloads,
    NotFetchedError as NotFetchedError,
    empty_folder as empty_folder,
    run_program as run_program,
)
from docmux.fetching.draft import (
    MAX_UNPACKED_BYTES as MAX_UNPACKED_BYTES,
    MAX_UNPACKED_FILES as MAX_UNPACKED_FILES,
    Draft as Draft,
)
from docmux.fetching.fetchers import Fetcher as Fetcher, Fetchers as Fetchers
from docmux.fetching.http import (
    STALL_SECONDS as STALL_SECONDS,
    Http as Http,
    Reply as Reply,
)
from docmux.formats.expansion import Expansion as Expansion
from docmux.formats.format import Conversion as Conversion, Format as Format
from docmux.formats.formats import Formats as Formats
from docmux.formats.lookup import folders_above as folders_above
from docmux.formats.selections import included_part as included_part
from docmux.hooks.specs import hookimpl as hookimpl
from docmux.index.records import Passage as Passage
from docmux.inputs import fields as fields
from docmux.inputs.models import (
    ConfigPath as ConfigPath,
    LenientModel as LenientModel,
    Model as Model,
    OneOrMany as OneOrMany,
    TextList as TextList,
    validate as validate,
)
from docmux.inputs.toml import load_toml as load_toml
from docmux.inputs.yaml import load_yaml as load_yaml
from docmux.installing import missing_extra as missing_extra
from docmux.jobs.worker import restart_clock as restart_clock
from docmux.markdown.blocks import parse_blocks as parse_blocks
from docmux.markdown.fences import code_block as code_block, code_span as code_span
from docmux.markdown.frontmatter import FrontMatter as FrontMatter, read_front_matter as read_front_matter
from docmux.markdown.links import rewrite_links as rewrite_links
from docmux.markdown.model import Block as Block, Part as Part, Section as Section
from docmux.markdown.outline import Outline as Outline
from docmux.mounts.api import Inventory as Inventory, Library as Library, Mount as Mount
from docmux.mounts.excerpt import Excerpt as Excerpt
from docmux.names import (
    counted as counted,
    free_name as free_name,
    nearest_names as nearest_names,
    unknown_name as unknown_name,
)
from docmux.offers.arguments import (
    Offset as Offset,
    OneSource as OneSource,
    SourceNames as SourceNames,
    unused_arguments as unused_arguments,
)
from docmux.offers.service import (
    Prompt as Prompt,
    PromptArgument as PromptArgument,
    Resource as Resource,
    Service as Service,
    Tool as Tool,
)
from docmux.packages.ecosystem import (
    Declared as Declared,
    Ecosystem as Ecosystem,
    Installed as Installed,
    Need as Need,
    OtherVersion as OtherVersion,
    Place as Place,
    Project as Project,
)
from docmux.packages.environments import Environment as Environment, Projects as Projects
from docmux.packages.history import History as History
from docmux.packages.origin import Origin as Origin, repository_in as repository_in, site_in as site_in
from docmux.packages.package import Package as Package, digest as digest
from docmux.packages.tables import Tables as Tables
from docmux.packages.usage import source_files as source_files
from docmux.paging import clip as clip, page as page, page_items as page_items, to_json as to_json
from docmux.protocol.running import serve as serve
from docmux.ranking.matcher import Matcher as Matcher, Snippet as Snippet
from docmux.ranking.results import Hit as Hit, Results as Results
from docmux.sources.document import Document as Document, File as File, Summary as Summary
from docmux.sources.environments import site_packages as site_packages
from docmux.sources.globs import (
    ALL_MARKDOWN as ALL_MARKDOWN,
    DEPENDENCY_FOLDERS as DEPENDENCY_FOLDERS,
    Globs as Globs,
    is_markdown as is_markdown,
)
from docmux.sources.remote import Copy as Copy, FetchTask as FetchTask, Remote as Remote
from docmux.sources.root import (
    MAX_DOWNLOAD_BYTES as MAX_DOWNLOAD_BYTES,
    MAX_FILE_BYTES as MAX_FILE_BYTES,
    OutsideRootError as OutsideRootError,
    Root as Root,
)
from docmux.sources.source import (
    Entry as Entry,
    Member as Member,
    Source as Source,
    SourceSettings as SourceSettings,
    SourceType as SourceType,
    Weights as Weights,
)
from docmux.sources.stamps import Listing as Listing
from docmux.sources.uris import Addresses as Addresses, Uri as Uri
from docmux.standalone import open_source as open_source, stand_in as stand_in
from docmux.symbols import prose as prose, syntax as syntax
from docmux.symbols.language import Api as Api, Code as Code, Language as Language
from docmux.symbols.model import Symbol as Symbol, Use as Use
from docmux.symbols.parsing import Parser as Parser
from docmux.symbols.table import Table as Table

# Importing has also put the package's own modules and folders here. They are not public.
__all__ = [
    name
    for name, value in globals().items()
    if not name.startswith("_") and getattr(value, "__name__", "") != f"docmux.{name}"
]
