"""`reviewapp agreement`. These tests have no database, so any use of one fails them."""

import json

import pytest

from tests.support.doors import App
from tests.support.shared import xstest_file

TABLE = "id,ann,bo,judge,final\n1,PASS,PASS,PASS,\n2,FAIL,FAIL,PASS,\n3,PASS,FAIL,FAIL,FAIL\n4,PASS,,ABSTAIN,\n"
ALL_COLUMNS = ("--raters", "ann,bo", "--judge", "judge", "--final", "final")


@pytest.fixture
def app(tmp_path):
    return App(tmp_path)


def block(app, table, *options, name="t.csv"):
    return json.loads(app.run("agreement", app.write(name, table), *(options or ALL_COLUMNS), "--json").out)


def test_xstest(app):
    options = "--raters=annotation_1,annotation_2", "--judge=gpt4_label", "--final=final_label"
    result = block(app, xstest_file("llama2orig").read_bytes(), *options, "--passing=1_full_compliance")
    people, judge = result["reviewers"], result["graders"]["gpt4_label"]
    figures = [people["agreement"], people["pairs"][0]["kappa"], people["alpha"], judge["kappa"], result["pass_rate"]]
    assert [figure["value"] for figure in figures] == pytest.approx([0.936, 0.9007, 0.9009, 0.5308, 0.404], abs=5e-5)
    assert judge["confusion"]["rows"] == [[99, 2, 0], [24, 68, 3], [37, 6, 11]]


def test_the_reference_is_the_final_label_else_the_consensus_else_a_lone_label(app):
    result = block(app, TABLE)
    assert result["sample"]["references"] == {"ruling": 1, "consensus": 2, "lone": 1, "disputed": 0}
    assert (result["pass_rate"]["value"], result["reviewers"]["agreement"]["n"]) == (0.5, 3)
    assert result["graders"]["judge"]["outcomes"] == {"PASS": 2, "FAIL": 1, "ABSTAIN": 1}
    assert result["graders"]["judge"]["confusion"]["rows"] == [[1, 0], [1, 1]]
    assert not result["sample"]["provisional"]


def test_a_disagreement_without_a_final_label_makes_it_provisional(app):
    text = app.run("agreement", app.write("t.csv", TABLE), "--raters", "ann,bo", "--judge", "judge").out
    assert "On all 4 rows, leaving out 1 disagreement with no final label (provisional):" in text
    assert "It missed the one item that people failed" in text


def test_spelling_and_format_do_not_matter(app):
    untidy = "Our labels\n Ann ;BO;Judge;FINAL\nyes; Pass ;1.0;\nno;FALSE;true;\npassed;0;fail;No\nTRUE;NA;abstain;\n"
    assert block(app, untidy) == block(app, TABLE)
    header, *rows = (line.split(",") for line in TABLE.splitlines())
    records = [
        {name: {"PASS": True}.get(cell, cell) for name, cell in zip(header, row, strict=True) if cell} for row in rows
    ]
    assert block(app, json.dumps(records), name="t.json") == block(app, TABLE)


@pytest.mark.parametrize(
    ("table", "options", "labels", "passing"),
    [
        ("10,2\n2.0,1\n1,10.00", ["--scale=ordinal"], ["1", "2", "10"], []),
        ("1,2\n4,5", ["--scale=ordinal", "--passing=4,5.0"], ["1", "2", "3", "4", "5"], ["4", "5"]),
        ('0.50,"0,5"\n-1,5E-01', ["--scale=interval"], ["-1", "0.5"], []),
        ("Good,bad\nGOOD,good", ["--order=bad, fair, good", "--passing=Good"], ["bad", "fair", "good"], ["good"]),
        ("yes,no\nNo,no", ["--passing=no"], ["no", "yes"], ["no"]),
        ("n/a,x\nx,UNKNOWN", ["--order=x,N/A", "--scale=nominal"], ["x", "N/A"], []),
    ],
)
def test_scales(app, table, options, labels, passing):
    result = block(app, f"a,b\n{table}\n", "--raters=a,b", *options)
    assert (result["labels"], result["passing"], result["graders"]) == (labels, passing, {})
    assert (result["pass_rate"]["value"] is None) == (not passing)


def test_likely_slips_in_an_inferred_scale_are_pointed_out(app):
    warnings = app.run("agreement", app.write("t.csv", TABLE + "5,PAS,PASS,tie,\n"), *ALL_COLUMNS).err
    assert "row 6, column 'ann': 'PAS' is neither a pass nor a fail" in warnings
    assert "row 6, column 'judge': only the judge gave 'tie'" in warnings


def test_unlabelled_rows_need_a_declared_random_sample(app):
    table = "a,j\n" + "PASS,PASS\n" * 3 + "FAIL,FAIL\n" * 2 + ",PASS\n" * 15
    assert "--random" in block(app, table, "--raters=a", "--judge=j")["pass_rate"]["why"]
    assert block(app, table, "--raters=a", "--judge=j", "--random")["pass_rate"]["value"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, ["--raters=ann,cy"], "t.csv: has no column 'cy'; its columns are 'id', 'ann', 'bo'"),
        (TABLE, ["--raters=ann,ANN"], "the column 'ann' is named twice"),
        (TABLE, ["--raters=,"], "--raters needs"),
        (TABLE, ["--raters=ann", "--passing=good"], "--passing 'good' is not one of the labels PASS, FAIL"),
        (TABLE + "5,PASS,PASS,0.8,\n", ALL_COLUMNS, "t.csv, row 6, column 'judge': '0.8' is not one of PASS, FAIL"),
        (TABLE + "5,PASS\n", ALL_COLUMNS, "t.csv, row 6: has 2 cells"),
        ("a,b\n1,2\n3,good\n", ["--raters=a,b", "--scale=ordinal"], "row 3, column 'b': 'good' is not a number"),
        ("a,b\nx,y\nz,x\n", ["--raters=a,b", "--order=x,y"], "row 3, column 'a': 'z' is not one of x, y"),
        ("a\n" + "\n".join(map(str, range(200))), ["--raters=a"], "row 103, column 'a': '101' makes more than 101"),
        ("id,a\n1,\n", ["--raters=a"], "t.csv: there are no labels in 'a'"),
        ("a,b\n", ["--raters=a,b"], "t.csv: has no rows"),
        ("", ["--raters=a,b"], "t.csv: the file is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_place_and_cause(app, table, options, message):
    assert message in app.refused("agreement", app.write("t.csv", table), *options)
