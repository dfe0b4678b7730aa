"""The two tables of the index. Each has its own average length, which BM25 needs to be fair to both."""

from functools import cache

from tantivy import Schema, SchemaBuilder

# Rows hold text that is analysed already.
_AS_GIVEN = "whitespace"


@cache
def schemas() -> tuple[Schema, Schema]:
    """Of the documents, and of the sections. Whatever comes in pairs in the index has this order."""
    documents, sections = _shared_fields(), _shared_fields()
    # Each word as it is spelt, on the first document of a pack that has it.
    documents.add_text_field("words", tokenizer_name=_AS_GIVEN, index_option="basic")
    for field in ("text", "title", "path", "keywords"):
        documents.add_text_field(field, tokenizer_name=_AS_GIVEN, index_option="freq")
    sections.add_float_field("prior", fast=True)
    sections.add_integer_field("role", indexed=True, fast=True)
    sections.add_integer_field("text_id", indexed=True, fast=True)
    sections.add_text_field("defines", tokenizer_name=_AS_GIVEN, index_option="basic")
    for field in ("text", "heading"):
        sections.add_text_field(field, tokenizer_name=_AS_GIVEN, index_option="position")
    return documents.build(), sections.build()


def _shared_fields() -> SchemaBuilder:
    builder = SchemaBuilder()
    # The document's, on the rows of its sections too.
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("pack", indexed=True)
    builder.add_bytes_field("payload", stored=True, indexed=False)
    builder.add_text_field("names", tokenizer_name=_AS_GIVEN, index_option="freq")
    # Empty unless a source weighs its content up or down: then it repeats the side that counts for more.
    builder.add_text_field("favoured", tokenizer_name=_AS_GIVEN, index_option="freq")
    return builder
