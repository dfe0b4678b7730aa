import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmux import DocmuxError
from docmux_acdc.template import compile_template

VALUES = {"a": "x", "b": "y", "empty": ""}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{.a}}{{ .absent }}}}", "x}}"),
        ('{{if eq .a "z"}}1{{else if ne .a .b}}2{{else}}3{{end}}', "2"),
        ("{{if .empty}}1{{else}}{{if not .absent}}2{{end}}{{end}}", "2"),
        ('{{if and .a (or .empty (eq .b "q" "y"))}}yes{{end}}', "yes"),
        ('{{or .empty "default"}} {{and .a .b}} {{eq .a .a}}', "default y true"),
        ('{{"}} \\"\\n\\u00e9"}}{{`\\n{{`}}', '}} "\né\\n{{'),
        ("a \n{{- .a -}} \n b{{/* }} */}} {{- /* c */ -}} c", "axbc"),
    ],
)
def test_rendering(template, text):
    assert compile_template(template)(VALUES) == text


@pytest.mark.parametrize(
    "template",
    [
        "{{if .a}}",
        "{{end}}",
        "{{.a",
        "{{}}",
        "{{.a | len}}",
        "{{$x := 1}}",
        "{{.a.b}}",
        "{{eq .a}}",
        "{{(.a}}",
        '{{"\\q"}}',
        "{{if .a}}{{else}}{{else}}{{end}}",
        "{{if .a}}" * 5_000,
        "{{" + "(" * 5_000 + "}}",
    ],
    ids=lambda template: template[:40],
)
def test_what_is_refused(template):
    with pytest.raises(DocmuxError, match="template: "):
        compile_template(template)


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(
            [
                "{{",
                "{{",
                "}}",
                "}}",
                "if ",
                "else ",
                "end",
                ".a ",
                "eq ",
                "not ",
                "(",
                ")",
                '"',
                "`",
                "\\",
                "- ",
                " -",
                "/*",
                "*/",
                "ud800",
            ]
        )
    ).map("".join)
)
def test_any_text_is_a_template_or_an_error(text):
    try:
        render = compile_template(text)
    except DocmuxError:
        assert "{{" in text
    else:
        assert "{{" in text or render(VALUES) == text
        render(VALUES).encode()
