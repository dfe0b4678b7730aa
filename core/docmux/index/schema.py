"""The two tables of an index. Each has its own average length, which BM25 needs to be fair to both."""

from functools import cache

from tantivy import Index, Schema, SchemaBuilder

FORMAT = 1
"""Raise it with any change to the tables, the analysis or the rows: old caches are then left unread."""

# Rows hold text that is analysed already.
_AS_GIVEN = "whitespace"


def _table() -> SchemaBuilder:
    builder = SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    # True on one row of each document.
    builder.add_boolean_field("first", indexed=True)
    builder.add_bytes_field("payload", stored=True, indexed=False)
    builder.add_text_field("names", tokenizer_name=_AS_GIVEN, index_option="freq")
    # Empty unless a source weighs its content up or down: then it repeats the side that counts for more.
    builder.add_text_field("favoured", tokenizer_name=_AS_GIVEN, index_option="freq")
    return builder


@cache
def documents_schema() -> Schema:
    builder = _table()
    builder.add_boolean_field("troubled", indexed=True)
    builder.add_text_field("words", tokenizer_name=_AS_GIVEN, index_option="basic")
    for field in ("text", "title", "path", "keywords"):
        builder.add_text_field(field, tokenizer_name=_AS_GIVEN, index_option="freq")
    return builder.build()


@cache
def sections_schema() -> Schema:
    builder = _table()
    builder.add_float_field("prior", fast=True)
    builder.add_integer_field("text_id", indexed=True, fast=True)
    for field in ("text", "heading"):
        builder.add_text_field(field, tokenizer_name=_AS_GIVEN, index_option="position")
    return builder.build()


def open_table(schema: Schema, folder: str | None) -> Index:
    """Open or create a table, in memory if there is no `folder`."""
    index = Index(schema, folder, reuse=True)
    index.config_reader("manual")
    return index
