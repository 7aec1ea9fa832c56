"""The page, in a real browser."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import misstep as api
from misstep.subtraction.wording import describe_rule

from support.cli import misstep

pytestmark = pytest.mark.slow

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def visit(browser):
    """Opens the page of some runs. No test may cause an error, a request or a run of foreign code."""
    page, complaints, requests = browser.new_page(viewport={"width": 1280, "height": 900}), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
    address = Path("page.html").resolve().as_uri()

    def open_page(*runs, **options):
        if runs:
            api.write_page(api.read_scores(runs), "page.html", **options)
        page.goto(address)
        return page

    yield open_page
    assert page.evaluate("[window.hacked ?? 0, document.images.length]") == [0, 0]
    page.close()
    assert complaints == []
    assert set(requests) == {address}


def names(page):
    return page.locator("#ranking tbody .name > b")


def row(page, name):
    return page.locator("#ranking tbody tr", has_text=name)


def test_the_ranking_shows_ties_marks_and_the_runs_own_numbers(visit, study):
    misstep("report", study.runs, "--html", "page.html", "--title", "<b>Ours</b>")
    page, [ideal] = visit(), api.read_scores(study.of["ideal"])
    expect(page.locator("h1")).to_have_text("<b>Ours</b>")
    expect(page.locator("td.rank")).to_have_text(["1\u20132", "1\u20132", "\u2013", "3", "\u2013"])
    expect(row(page, "ideal")).to_contain_text(
        f"privileged{100 * ideal.headline.mean:.1f} ±{100 * ideal.headline.se:.1f}"
    )
    expect(row(page, "other:cut")).to_contain_text("incomplete: 9 of 16")
    expect(row(page, "lab:all")).to_contain_text("not recorded")
    expect(names(page).nth(3)).to_contain_text("<script>window.hacked=1</script>")
    bar, floor = (row(page, "ideal").locator(part).bounding_box() for part in (".bar", ".floor"))
    assert (floor["x"] + 1 - bar["x"]) / bar["width"] == pytest.approx(ideal.floor.score, abs=0.01)


def test_every_control_works_and_its_view_has_a_link(visit, study):
    page = visit(study.runs)
    page.get_by_label("Provider").select_option("lab")
    expect(names(page)).to_have_text(["lab:all", "lab:most", "ideal"])
    page.get_by_label("All metrics").check()
    expect(page.get_by_role("button", name="ECE on errors")).to_be_visible()
    for button in page.locator("#ranking th button").all():
        button.click()
        expect(button.locator("..")).to_have_attribute(
            "aria-sort", "ascending" if button.inner_text() in ("Rank", "Predictor") else "descending"
        )
    page.get_by_role("button", name="Error accuracy").click()
    expect(page.locator("th.headline")).to_have_attribute("aria-sort", "descending")
    page.keyboard.press("Enter")
    expect(names(page)).to_have_text(["ideal", "lab:most", "lab:all"])
    page.reload()
    expect(names(page)).to_have_text(["ideal", "lab:most", "lab:all"])
    page.get_by_label("Provider").select_option("")
    page.locator("#matrix").get_by_role("link", name="2 probes").click()
    expect(names(page)).to_have_text(["openai:gpt-4o", "ideal"])
    expect(page.locator("figure h2")).to_have_text(["Accuracy against probes", "Calibration", "Accuracy against cost"])
    page.locator("figure .key").first.hover()
    expect(page.locator("figure").first.locator(".series:not(.faded)")).to_have_count(1)
    page.get_by_role("group", name="Probes").get_by_role("link", name="0").click()
    expect(names(page)).to_have_count(5)
    page.go_back()
    expect(names(page)).to_have_count(2)
    for name, id in (
        ("Method", "method"),
        ("Charts", "charts"),
        ("Every task", "tasks"),
        ("All settings", "matrix"),
        ("Ranking", "ranking"),
    ):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.locator(f"#{id}")).to_be_in_viewport()
    page.goto(page.url.partition("#")[0] + "#suite=nonsense&probes=x&sort=__proto__&view=method&task=9")
    expect(page.locator("#method")).to_be_in_viewport()
    expect(page.locator("#method")).to_contain_text("672 - 138524534")


def test_the_download_keeps_formulas_as_text(visit, study):
    page = visit(study.runs)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines()))
    assert [float(each["error_accuracy"]) for each in rows] == [r.headline.mean for r in api.read_scores(study.runs)]
    assert rows[3]["predictor"].startswith("'=</script>")


def test_the_heat_map_answers_the_pointer_and_the_keyboard(visit, study):
    page = visit(study.of["chat"], *study.runs.glob("*ideal_probes*"))
    page.locator(".grid").hover(position={"x": 5, "y": 30})
    expect(page.locator(".readout")).to_contain_text("error accuracy 0.0, 1 probe used, submission rejected")
    assert page.locator(".crosses").get_attribute("d").count("M") == 16
    page.get_by_role("application").focus()
    expect(page.locator(".cursor")).to_have_attribute("visibility", "visible")
    for key in "ArrowUp", "End", "Home", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".readout")).to_contain_text("ideal, task")
    expect(page.locator(".readout")).to_contain_text("error accuracy 100.0")
    expect(page.locator("dialog")).to_be_hidden()


def test_a_private_page_lays_a_task_open(visit, study):
    page = visit(study.runs, private=True)
    page.get_by_role("application").focus()
    page.keyboard.press("Enter")
    dialog = page.locator("dialog")
    expect(dialog.locator("tr.hit")).to_have_count(20)
    [key] = (key for key in study.keys if key["id"] == dialog.locator("h2 small").inner_text())
    expect(dialog).to_contain_text(describe_rule(key["rule"]))
    dialog.get_by_label("Run").select_option(index=3)
    expect(dialog.locator("tr.miss")).to_have_count(20)
    page.reload()
    dialog.get_by_text("Reply", exact=True).click()
    expect(dialog.locator("details[open] pre")).to_contain_text("<script>window.hacked=1</script>")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()


def test_programming_has_its_own_columns_controls_and_code(visit, study, coding):
    page = visit(study.runs, coding.runs, private=True)
    page.get_by_role("group", name="Suite").get_by_role("link", name="student-mistake").click()
    page.get_by_role("button", name="Personal gain").click()
    expect(page.locator("#ranking tbody th")).to_contain_text(["habits", "swapped", "none", "replay", "markup"])
    expect(page.locator("figure h2")).to_have_text(["Accuracy against history"])
    expect(page.locator("#ranking .notes")).to_contain_text("with problems as a sample")
    page.locator(".grid").click(position={"x": 5, "y": 4 * 24 + 5})
    ours, theirs = (page.locator("dialog article", has_text="The student's").locator("pre").nth(n) for n in (0, 1))
    expect(ours).to_contain_text("<script>window.hacked=1</script>")
    assert ours.bounding_box()["y"] == theirs.bounding_box()["y"]
    expect(page.locator("dialog tr.miss").first).to_contain_text("<img src=x")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("dialog")).to_be_hidden()


def test_a_headline_that_no_task_has_and_a_group_of_metrics(visit, study):
    for name in "lab:all", "lab:most":
        file = Path(shutil.copytree(study.of[name], Path("runs", study.of[name].name)), "run.json")
        header = json.loads(file.read_text())
        metrics = [{"name": "unmeasured", "title": "unmeasured"}, {"name": "brier", "title": "B", "group": "theirs"}]
        file.write_text(json.dumps(header | {"metrics": metrics}))
    page = visit("runs")
    expect(page.locator("td.headline")).to_have_text(["\u2013"] * 2)
    expect(page.locator("td.rank")).to_have_count(0)
    expect(page.get_by_role("region", name="theirs").locator("th[scope=col]")).to_have_text(["Predictor", "B (%)"])
    page.locator(".grid").hover()
    expect(page.locator(".readout")).to_contain_text("not scored")


def test_the_page_fits_a_phone(visit, study):
    page = visit(study.runs)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})
    expect(row(page, "lab:all").locator(".bar")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
