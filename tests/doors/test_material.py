import gzip
import json
import re
from html import unescape
from html.parser import HTMLParser

import pytest
from django.template.loader import render_to_string
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewapp.core.blinding import blinded_item
from tests.support.shared import CHECKOUT, data_file

pytestmark = pytest.mark.any_database

DESK = "/p/shop/queues/q/review/"
EVIDENCE = [{"id": name, "text": f"About {name}."} for name in ("KB-104", "doc_9", "1")]


@pytest.fixture
def shown(shop):
    def page(**record):
        shop.load([{"output": "Done."} | record])
        shop.queue()
        return shop.r1.text(DESK)

    return page


def material(**item):
    return render_to_string("parts/material.html", {"item": item})


def section(page, source):
    return re.search(rf'data-source="{source}">(.*?)</section>', page, re.DOTALL)[1]


def formatted(page):
    return section(page, "output").partition('<div class="written">')[0]


def words(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def cited(html):
    return re.findall(r'<a class="cite" href="#([\w-]+)">(.*?)</a>', html)


def calls(page):
    return [
        words(call.partition('<div class="turn')[0])
        for call in re.split('<div class="call[^>]*>', section(page, "trace"))[1:]
    ]


def openai_calls(*names):
    logged = [{"id": f"call_{name}", "function": {"name": name, "arguments": "{}"}} for name in names]
    return {"role": "assistant", "content": None, "tool_calls": logged}


def openai_result(name, text):
    return {"role": "tool", "tool_call_id": f"call_{name}", "content": text}


@pytest.mark.parametrize("text", [r"C:\Users\*\_tmp", "2*3*4", "a**2 + b**2", "__init__.py", r"\(x^2\)"])
def test_marks_that_are_part_of_the_text_are_shown(shown, text):
    assert f"<strong>Try</strong> {text}</p>" in shown(output=f"**Try** {text}")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("| a | b |\n|:-:|--:|\n| 1 | 2 |", '<td class="right" dir="auto">2</td>'),
        ("| שם | מחיר |\n|-|-|\n| תה | 3 |", 'dir="rtl"><table>'),
        ("Hello\n\n- مرحبا", '<ul dir="auto">'),
        (
            "```python\nreturn '<b>'\n```",
            """<span class="keyword">return</span> <span class="string">'&lt;b&gt;'</span>""",
        ),
        ("1. one\n7. seven", '<li value="7">'),
        ("if x:\n  go()", "<br>\n&nbsp;&nbsp;go()"),
        ('{"price": 1.10}', "<dt>price</dt><dd><code>1.10</code>"),
        ([{"a": 1, "b": True}, {"b": None, "a": 2}], "<tr><td><code>2</code></td><td><code>null</code></td></tr>"),
        ("  ", "(empty)"),
    ],
)
def test_output_is_formatted_as_its_reader_expects(shown, output, expected):
    assert expected in formatted(shown(output=output))


@pytest.mark.parametrize(
    "output",
    [
        "| a |\n|---|\n| 1 | kept |",
        "[a link](https://example.com/kept)",
        '[a link](https://example.com "kept")',
        "[name]: https://example.com/kept",
        "![kept](https://example.com/i.png)",
        "<!-- kept -->",
        "```kept\ncode\n```",
        ">" * 200 + " kept",
        "- " * 30 + "kept",
        '{"a": "kept", "a": 2}',
        '{"a": ' * 500 + '"kept"' + "}" * 500,
        [{"role": "user", "text": "", "calls": "kept"}],
        "word " * 20_000 + "kept",
    ],
    ids=lambda output: str(output)[:30],
)
def test_nothing_that_the_model_wrote_is_lost(shown, output):
    assert "kept" in words(formatted(shown(output=output)))


def test_output_is_also_sent_as_written(shown):
    assert '<pre class="verbatim">\n# A **b** &lt;c&gt;</pre>' in section(shown(output="# A **b** <c>"), "output")


def test_formatting_is_rationed_and_the_output_is_served_first(shown):
    page = shown(output="**Yes**", evidence=["**bold** " + "word " * 9_000] * 5)
    assert "<strong>Yes" in page
    assert (page.count("<strong>bold"), section(page, "evidence").count('class="verbatim"')) == (3, 2)


def test_wide_table_head_does_not_multiply_the_page(shown):
    assert len(shown(output="|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250)) < 20_000


@pytest.mark.parametrize(
    ("output", "links"),
    [
        ("By id before position [1].", [("evidence-3", "[1]")]),
        ("Both [2, 3], not [4, 0].", [("evidence-2", "2"), ("evidence-3", "3")]),
        ("[doc_9] [doc_2] [^2] 【2】", [("evidence-2", text) for text in ("[doc_9]", "[doc_2]", "[^2]", "【2】")]),
        ("Policy (KB-104), not (KB-2) or point (2).", [("evidence-1", "(KB-104)")]),
        ("`a[1]`\n\n```\nb[1]\n```\n\n[1](https://example.com/[2])", []),
        ({"policy": "KB-104", "count": 1, "sources": [2, "KB-5"]}, [("evidence-1", "KB-104"), ("evidence-2", "2")]),
    ],
)
def test_citations_link_only_to_passages_that_exist(shown, output, links):
    page = shown(output=output, evidence=EVIDENCE)
    assert cited(page) == links
    assert all(f'id="{anchor}"' in page for anchor, _ in links)


def test_each_side_of_a_pair_cites_its_own_evidence():
    page = material(output="[1]", rival="[1]", evidence=EVIDENCE[:2], rival_evidence=EVIDENCE[1:2])
    assert cited(page) == [("evidence-1", "[1]"), ("rival_evidence-1", "[1]")]
    assert "Evidence of A" in section(page, "evidence")
    assert "Evidence of B" in section(page, "rival_evidence")


def test_earlier_turns_are_folded_and_the_last_question_is_not(shown):
    turns = [{"speaker": ("user", "agent")[n % 2], "text": f"Turn {n}."} for n in range(7)]
    folded, _, showing = section(shown(input=turns), "input").rpartition("</details>")
    assert "6 earlier turns" in folded
    assert words(showing) == "user Turn 6."


def test_parallel_calls_get_their_own_results_though_ids_repeat(shown):
    trace = [
        openai_calls("a", "b", "c"),
        openai_result("c", "Error: no seat"),
        openai_result("a", "first"),
        openai_calls("a"),
        openai_result("a", "again"),
        openai_calls("b"),
        openai_result("z", "stray"),
    ]
    page = shown(trace=trace)
    assert calls(page) == ["a Result first", "b No result", "c Error Error: no seat", "a Result again", "b No result"]
    assert "stray" in page
    assert "call_" not in page


def test_anthropic_results_leave_the_users_turn(shown, shop):
    uses = [{"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": {"n": 1}} for name in "ab"]
    results = [
        {"type": "tool_result", "tool_use_id": "toolu_b", "content": "Denied", "is_error": True},
        {"type": "tool_result", "tool_use_id": "toolu_a", "content": [{"type": "text", "text": "Fine"}]},
        {"type": "text", "text": "Go on."},
    ]
    page = shown(trace=[{"role": "assistant", "content": uses}, {"role": "user", "content": results}])
    assert calls(page) == ["a n 1 Result Fine", "b n 1 Error Denied"]
    trace = shop.r1.next()["item"]["trace"]
    assert [(turn["role"], turn["text"]) for turn in trace[1:]] == [
        ("tool", "Fine"),
        ("tool", "Denied"),
        ("user", "Go on."),
    ]
    assert "toolu_" not in page + json.dumps(trace)


def test_log_without_any_results_does_not_report_them_missing(shown):
    assert calls(shown(trace=[openai_calls("a", "b")])) == ["a", "b"]


def test_result_logged_as_data_is_shown(shown):
    page = shown(trace=[openai_calls("a"), openai_result("a", [{"type": "flight", "seats": 3}])])
    assert calls(page) == ["a Result type flight seats 3"]


def test_longest_public_trace_is_paired_folded_and_small(shown):
    runs = json.loads(data_file("tau-airline/gpt-4o-airline.json").read_text())
    trace = max((run["traj"] for run in runs), key=lambda trace: len(json.dumps(trace)))
    page = shown(trace=trace)
    assert len(calls(page)) == sum(message["role"] == "tool" for message in trace)
    assert "No result" not in page
    assert '<details class="turn system">' in page
    assert len(gzip.compress(page.encode())) < 12_000


def test_assets_keep_to_their_share_of_the_page():
    assert sum(len(gzip.compress(path.read_bytes())) for path in (CHECKOUT / "static").glob("material.*")) <= 11_000


def record_of(text, value):
    turn = {"role": text, "content": text, "tool_calls": [{"function": {"name": text, "arguments": value}}]}
    return {
        "input": [turn, turn, turn, {"role": "user", "content": text}],
        "output": value,
        "reference": value,
        "evidence": [{"id": text, "title": text, "text": text}],
        "trace": [turn, {"role": "tool", "content": text * 9}],
    }


class InertMarkup(HTMLParser):
    TAGS = "a b bdi blockquote br code dd details div dl dt h2 h3 h4 h5 h6 hr li ol p pre s section span strong summary table tbody td th thead tr ul"  # noqa: E501
    ATTRIBUTES = "class data-preview data-source dir href id open rel tabindex target value"

    def handle_starttag(self, tag, attributes):
        assert tag in self.TAGS.split()
        for name, value in attributes:
            assert name in self.ATTRIBUTES.split()
            assert name != "href" or re.match(r"https?:|mailto:|#evidence-1$", value, re.IGNORECASE)


def test_imported_text_stays_text(shown, shop):
    hostile = '"><script>alert(1)</script><b hx-get="/x">b</b> ![i](http://127.0.0.1:9/i.png) [l](javascript:alert(1))'
    page = shown(**record_of(hostile, {hostile: [hostile]}))
    for source in ("input", "output", "reference", "evidence", "trace"):
        assert "<script>alert(1)" in words(section(page, source))
        InertMarkup().feed(section(page, source))
    assert "default-src 'none'" in shop.r1.pages.get(DESK)["Content-Security-Policy"]


HOSTILE = [
    *("<script>", "</pre>", "<img src=x onerror=y>", "<style>", "<a hx-get=/ data-hx-post=/ style=x>", '" onclick="x'),
    *("![i](http://127.0.0.1:9/i)", "[l](javascript:x)", '[l](http://127.0.0.1:9 "', "<http://127.0.0.1:9>", "[1]"),
    *("```", "```js ", "|a|\n|:-|\n|", "\n", "\n\n", "> ", "- ", "# ", "**", "&lt;", "&#60;", '{"a": "', '"}'),
    *"[]()<>\"'`\\,【】",
]
texts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=3), max_size=12).map("".join)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=5
)


@settings(max_examples=100)
@given(texts, values)
def test_no_input_becomes_active_markup(text, value):
    rival = [f"[{text}] ({text})", text, [{text: text}] * 2]
    page = material(**blinded_item(record_of(text, value)), rival=json.dumps(rival))
    InertMarkup().feed(page[page.index('<div class="parts') :])
