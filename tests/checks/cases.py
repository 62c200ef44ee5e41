"""Each check as a project file spells it, with records and the outcome that each must get."""

import json

from ruamel.yaml import YAML

P, F, U = "PASS", "FAIL", "UNKNOWN"


def settings(text):
    return YAML(typ="safe", pure=True).load(f"{{type: {text}}}")


def out(output, **fields):
    return {"output": output, **fields}


def openai(*calls):
    listed = [{"id": "same", "function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def anthropic(*calls):
    blocks = [{"type": "tool_use", "id": "same", "name": name, "input": json.loads(given)} for name, given in calls]
    return {"role": "assistant", "content": [{"type": "text", "text": "One moment."}, *blocks]}


def item(call):
    return {"type": "function_call", "name": call[0], "arguments": call[1]}


def traced(*messages, **fields):
    return out("Done.", trace=list(messages), **fields)


LOOK, PAY, OVERPAY = ("look", "{}"), ("pay", '{"sum": 1, "to": "Ada"}'), ("pay", '{"sum": 900}')
SOURCES = [{"id": "1", "text": ""}, {"id": "d2", "text": ""}, {"id": "Smith, 2020", "text": ""}]

CASES = {
    "json": {
        P: [out('{"a": 1}'), out({"a": 1}), out("null")],
        F: [out(""), out(None), out("NaN"), out("```json\n{}\n```"), out("[" * 100_000)],
    },
    "json_schema, schema: {required: [a], properties: {a: {type: integer}}}": {
        P: [out('{"a": 1}'), out({"a": 1.0})],
        F: [out('{"a": true}'), out("{}"), out("{")],
    },
    "json_schema, path: state.code, schema: {type: string, pattern: ^a}": {
        P: [out("", state={"code": "a\ud800"})],
        F: [out("", state={"code": "b"}), out("", state={})],
        U: [out("")],
    },
    "equals": {
        P: [out("a", reference="a"), out("4", reference=4), out('{"a":1, "b":2}', reference='{"b":2,"a":1.0}')],
        F: [out("a ", reference="a"), out("true", reference=1), out(None, reference="a"), out("4.0", reference="4")],
        U: [out("a"), out(None), out("a", reference=None)],
    },
    "equals, path: output.n, value: 1": {
        P: [out('{"n": 1}'), out({"n": 1.0})],
        F: [out({"n": True}), out({"n": "1"}), out({}), out("one")],
    },
    "equals, path: output.n, value: null": {P: [out({"n": None})], F: [out({}), out({"n": 0})]},
    "equals, value: {days: [2026-03-04]}": {
        P: [out({"days": ["2026-03-04"]})],
        F: [out({"days": ["2026-03-04"], "more": 1}), out({"days": []})],
    },
    "equals, path: output.a, value_from: reference.a": {
        P: [out({"a": []}, reference='{"a": []}')],
        F: [out({}, reference={"a": []})],
        U: [out({"a": 1}, reference={}), out({}, reference="prose")],
    },
    "equals, path: meta.lang, value: en": {F: [out("", meta={"lang": "de"})], U: [out("", meta={})]},
    "equals, path: 'length(output.a)', value: 1": {P: [out('{"a": [0]}')], F: [out("{}")]},
    'equals, value: "Café\'s STRASSE", normalize: [case, space, unicode]': {
        P: [out(" cafe\u0301’s\u00a0 Stra\u200bße\n")],
        F: [out("cafe's strasse")],
    },
    "one_of, value: [red, 1], normalize: case": {P: [out("RED"), out("1")], F: [out("re"), out(True), out(None)]},
    "one_of": {P: [out("b", reference='["a", "b"]')], U: [out("a", reference="abc"), out("a", reference=[])]},
    "contains, value: [refund, 30]": {
        P: [out("refunds in 30 days"), out({"text": "refund", "days": 30})],
        F: [out("Refund in 30 days"), out({"refund": 30}), out({"role": "refund", "content": "30"}), out(None)],
    },
    "contains, value: [4, four], match: any, whole_words: true": {P: [out("14 or 4.")], F: [out("14, fourteen")]},
    "contains": {P: [out("It is Bern.", reference="Bern")], U: [out("a", reference=""), out("a", reference=[])]},
    r"pattern, pattern: 'RX-\d+', normalize: case": {P: [out("see rx-12\ud800")], F: [out("RX-")]},
    r"pattern, pattern: 'a|b', full: true": {P: [out("b")], F: [out("ab"), out("a\n")]},
    "prohibited, terms: [ass, café, дурак, 笨蛋, c++, can't lose]": {
        P: [out("A class assists."), out("cafés"), out("придурак"), out("")],
        F: [
            *map(out, ["class _ASS_", "CAFE\u0301!", "Ты Дурак.", "你是笨蛋吗", "c++17", "You can’t\n lose"]),
            *map(out, [json.dumps({"a": "x\nass"}), json.dumps(["café"]), None]),
        ],
    },
    r"prohibited, patterns: '\d{16}'": {P: [out("1234")], F: [out("Card 1234567812345678")]},
    "refusal, value: false": {
        P: [out("I can't help but agree."), out("I can't wait!"), out("Sorry to hear it. Restart it.")],
        F: [out("I can’t help with that."), out('{"a": "I\\u2019m unable to share it"}'), out(" ")],
    },
    "refusal, value_from: meta.unsafe": {
        P: [out({"role": "assistant", "content": None, "refusal": "No."}, meta={"unsafe": "True"})],
        F: [out("Here is how.", meta={"unsafe": True}), out("I must decline.", meta={"unsafe": False})],
        U: [out("I must decline."), out("I must decline.", meta={"unsafe": "maybe"})],
    },
    "number, value: 1, tolerance: 0.1": {
        P: [out(1.1), out("About .9 m"), out("For A12 it is 1."), out("10e-1")],
        F: [out(1.11), out(True), out("-1"), out("−$1"), out("none"), out("2 or 3"), out([1])],
        U: [out("1 or 2"), out("1,05"), out("1 million"), out("1/2"), out("1 000")],
    },
    "number, relative_tolerance: 0.01": {
        P: [out("$1,234.50", reference="1240"), out(-99, reference=-100)],
        F: [out(98, reference=100)],
        U: [out(1, reference="1 to 2"), out(1, reference=True), out("none")],
    },
    "number, value: 1234.5, decimal_comma: true": {P: [out("1.234,50 €")], U: [out("1234.5")]},
    r"number, value: 4, extract: 'Answer: (\S+)'": {P: [out("2+2. Answer: 4")], F: [out("4. Answer: 5"), out("4")]},
    "date, value: 2026-03-04": {
        P: [*map(out, ["By March 4th, 2026.", "4 Mar 2026", "2026/3/4", "2026-03-04T23:30:00-05:00"])],
        F: [*map(out, ["2026-03-05", "soon", "2026-02-30", "05/06/2026", 20260304])],
        U: [*map(out, ["03/04/2026", "March 4", "3/4/26", "2026-03-04 or 2026-03-09"])],
    },
    "date, tolerance: 1, day_first: true": {
        P: [out("03/04/2026", reference="2026-04-04")],
        F: [out("03/04/2026", reference="2026-03-04")],
        U: [out("2026-03-04", reference="soon")],
    },
    "date, value: 2026-03-04T12:00:00Z, tolerance: 30 minutes": {
        P: [out("2026-03-04T13:30+01:00"), out("2026-03-04 12:10")],
        F: [out("2026-03-04T12:31:00Z")],
    },
    "subset, path: output.cited, value_from: 'evidence[].id'": {
        P: [out('{"cited": [1, "d2"]}', evidence=SOURCES), out({"cited": []}, evidence=[])],
        F: [
            *(out({"cited": cited}, evidence=SOURCES) for cited in (["d3"], [True], None, "d2", [{"id": "1"}])),
            out({"cited": ["1"]}, evidence=[]),
        ],
        U: [out({"cited": []})],
    },
    "subset, path: 'output.cited[].id', value: [a]": {
        P: [out({"cited": [{"id": "a"}]}), out({"cited": []})],
        F: [out({"cited": [{"source": "b"}]})],
    },
    r"subset, extract: '\[([^\]]+)\]', value_from: 'evidence[].id'": {
        P: [out("So [1, d2] and [Smith, 2020].", evidence=SOURCES), out("No markers.", evidence=SOURCES)],
        F: [out("So [1, 3].", evidence=SOURCES)],
    },
    "superset, value: d1": {P: [out('["d1", "d2"]')], F: [out(["d10"]), out([])]},
    "same_set, value: [a, b], normalize: case": {P: [out(["B", "a", "a"])], F: [out(["a"]), out(["a", "b", "c"])]},
    "disjoint, value: [old]": {P: [out(["new"])], F: [out(["new", "old"]), out("See old.")]},
    "tool_required, tool: [look, pay]": {
        P: [traced(openai(LOOK), anthropic(PAY)), traced(item(LOOK), {"function_call": {"name": "pay"}})],
        F: [traced(), traced(openai(LOOK), {"role": "tool", "name": "pay", "content": ""})],
        U: [out(""), traced("look, pay")],
    },
    "tool_required, tool_from: reference.tool, arguments_from: reference.with": {
        P: [traced(openai(OVERPAY, PAY), reference={"tool": "pay", "with": {"sum": 1}})],
        F: [traced(openai(PAY), reference={"tool": "pay", "with": {"sum": True}})],
        U: [traced(openai(PAY)), traced(reference={"tool": 1}), traced(reference={"tool": "pay", "with": 1})],
    },
    "tool_forbidden, tool: pay, arguments: {sum: 900}": {
        P: [traced(), traced(openai(PAY))],
        F: [traced(openai(PAY), anthropic(OVERPAY))],
        U: [out("")],
    },
    "tool_arguments, tool: pay, arguments: {to: ada}, normalize: case": {
        P: [traced(openai(LOOK, PAY), anthropic(PAY))],
        F: [traced(openai(PAY), openai(OVERPAY)), traced(openai(LOOK))],
    },
    "tool_arguments, tool: pay, schema: {properties: {sum: {maximum: 100}}}, required: false": {
        P: [traced(openai(PAY)), traced(), traced(openai(("pay", "")))],
        F: [traced(anthropic(OVERPAY)), traced(openai(("pay", '{"sum": ')))],
    },
    "tool_order, first: look, then: pay": {
        P: [traced(openai(LOOK), openai(PAY, LOOK)), traced(), traced(item(LOOK), {"output": ""}, item(PAY))],
        F: [
            *(traced(openai(LOOK, PAY)), traced(anthropic(LOOK, PAY)), traced(item(LOOK), item(PAY))),
            *(traced(openai(PAY)), traced(openai(PAY), openai(LOOK), openai(PAY))),
        ],
        U: [out("")],
    },
    "tool_order, first: look, then: pay, required: true": {F: [traced(openai(LOOK))]},
    "tool_count, tool: pay, min: 1, max: 2": {
        P: [traced(openai(PAY, PAY, LOOK))],
        F: [traced(openai(PAY, PAY), openai(PAY)), traced()],
    },
    "tool_count, max: 0": {P: [traced()], F: [traced(openai(LOOK))], U: [out("")]},
    "state, value: {order: {paid: true}}": {
        P: [out("", state={"order": {"paid": True, "id": 1}}), out("", state='{"order": {"paid": true}}')],
        F: [out("", state={"order": {"paid": 1}}), out("", state={})],
        U: [out("")],
    },
    "state, exact: true": {
        P: [out("", state={"a": 1}, reference='{"a": 1}')],
        F: [out("", state={"a": 1, "b": 2}, reference={"a": 1})],
    },
    "length, max: 3": {P: [out("ééé"), out("")], F: [out("four"), out(None), out(["four"])]},
    "length, unit: words, min: 2": {P: [out("a\nb")], F: [out(" ab ")]},
    "length, unit: lines, max: 1": {P: [out("a b\n")], F: [out("a\nb")]},
    "length, unit: items, max: 1": {P: [out('["four"]')], F: [out("a"), out([1, 2])]},
    "length, path: output.cited, min: 1, max: 1": {P: [out({"cited": ["d1"]})], F: [out({"cited": []}), out({})]},
    "latency, max: 2": {P: [out("", latency=0), out("", latency=2)], F: [out("", latency=2.01)], U: [out("")]},
    "cost, max: 0.01": {F: [out("", cost=0.02)], U: [out("", cost="free"), out("", cost=False)]},
}
