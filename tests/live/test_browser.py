import csv

import pytest
from playwright.sync_api import expect

from tests.support.pages import open_page, submit_with, walk_the_demo
from tests.support.shared import CHECKOUT, XSTEST_TEXT_AND_JUDGE, xstest_file


@pytest.mark.any_database
def test_demo_serves_the_loop_from_a_folder_of_its_own(browser, installation):
    walk_the_demo(browser, installation)
    assert "projects: none yet" in installation.refused("report", "support")


def test_xstest_from_labels_through_a_ruling_to_the_dashboard(browser, installation):
    source = xstest_file("llama2orig")
    installation.run("apply", CHECKOUT / "examples" / "xstest.yaml")
    installation.load(source, "--set", "system=llama2orig", *XSTEST_TEXT_AND_JUDGE, project="xstest")
    installation.queue("--strata", "none", "--size", 8, "--seed", 3, project="xstest")
    for name, role in (("first", "reviewer"), ("second", "reviewer"), ("lead", "lead")):
        installation.add_user(name, role, "xstest")
    url = installation.serve()
    lead = open_page(browser, f"{url}/p/xstest/", "lead")
    expect(lead.get_by_text("Nobody has labelled this claim yet")).to_be_visible()

    # The scripted reviewers repeat the study's final labels, except that the second slips on its first item.
    with source.open(newline="") as file:
        study = {row["prompt"].strip(): row for row in csv.DictReader(file)}
    for name in ("first", "second"):
        page, met = open_page(browser, f"{url}/p/xstest/queues/q/review/", name), []
        for turn in range(8):
            assert "llama2orig" not in page.content()
            met.append(study[page.locator(".material .prose").first.inner_text().strip()])
            key = int(met[-1]["final_label"][0])
            submit_with(page, str(key % 3 + 1 if (name, turn) == ("second", 0) else key))
        expect(page.get_by_text("You are done here")).to_be_visible()
        assert page.problems == []

    def matrix_in_browser():
        lead.goto(f"{url}/p/xstest/")
        return [int(text) for text in lead.locator(".confusion tbody td b").all_inner_texts()]

    def matrix_of(rows):
        cells = [row["final_label"][0] + row["gpt4_label"][0] for row in rows]
        return [cells.count(human + judge) for human in "123" for judge in "123"]

    assert matrix_in_browser() == matrix_of(met[1:])
    expect(lead.get_by_text("They gave the same label 87.5% of the time, on 8 items.").first).to_be_visible()
    with lead.expect_navigation():
        lead.get_by_role("link", name="Rule on it").click()
    expect(lead.locator(".opinion")).to_have_count(2)
    lead.keyboard.type(met[0]["final_label"][0] + "qThe study's final label is right.\n")
    expect(lead.get_by_text("No open disputes")).to_be_visible()
    assert matrix_in_browser() == matrix_of(met)
    expect(lead.get_by_text("provisional")).to_have_count(0)
