"""The page in headless Chromium, with real drags and keys."""

import shutil
from contextlib import contextmanager

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.editor.conftest import LONG_NAME, MARKUP, editing
from woeflow import load_model
from woeflow.pipeline.params import parse_yaml

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
expect.set_options(timeout=30_000)

TOO_WIDE = """() => [...document.querySelectorAll('html, .feature, .tiles, .card, header, dialog, .tile > div')]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.className || each.localName)"""


@contextmanager
def opened(browser, editor):
    """Fails on any console message, dialog or request elsewhere."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: faults.append(dialog.message) if dialog.message else dialog.accept())
        page.on("request", lambda request: request.url.startswith(editor.origin) or faults.append(request.url))
        page.goto(editor.address)
        expect(page.locator(".tile").first).to_be_visible()
        yield page
        assert faults == []


@pytest.fixture
def page(browser, shared):
    with opened(browser, shared) as page:
        yield page


def settle(page):
    page.wait_for_timeout(50)
    expect(page.get_by_text("Refitting…")).to_have_count(0)
    expect(page.locator("input.pending")).to_have_count(0)


def open_feature(page, name):
    page.get_by_label("Search the features").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".feature h2")).to_have_text(name)
    settle(page)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def middle_of(element):
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()
    settle(page)


def cuts(page):
    return [float(each.get_attribute("aria-valuenow")) for each in page.locator(".cut").all()]


def points(page):
    return [int(each.input_value().replace("−", "-")) for each in page.locator("input.points").all()]


def added_lines(page):
    page.keyboard.press("Control+s")
    expect(page.locator(".diff")).to_be_visible()
    lines = [line[1:].strip() for line in page.locator(".diff .added").all_text_contents()]
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    return lines


def test_a_card_is_shaped_saved_and_run_and_is_the_one_that_was_on_screen(browser, folder):
    with editing(folder) as editor, opened(browser, editor) as page:
        open_feature(page, "age")
        first, *others = cuts(page)
        x, y = middle_of(page.locator(".cut .grip").first)
        drag(page, (x, y), (0, y))
        assert cuts(page) == [cuts(page)[0], *others] and cuts(page)[0] < first
        enter(page, "Upper edge of bin 1", "19.5")
        page.get_by_label("Merge bin 2 with the next").click()
        settle(page)
        enter(page, "Add a cut at", "44.5")
        enter(page, "Points of bin 1", "-30")
        enter(page, "Note", "Agreed: 'no' # 1")
        assert cuts(page) == sorted([19.5, 44.5, *others[1:]])

        open_feature(page, "usage")
        page.get_by_label("Where Missing goes").select_option("joins bin 2")
        open_feature(page, LONG_NAME)
        page.get_by_label("Where Special -9 goes").select_option("joins the riskiest bin")
        open_feature(page, "purpose")
        home = page.locator("tr", has=page.locator(".chip", has_text="home"))
        drag(page, middle_of(page.locator(".chip", has_text="car")), middle_of(home.locator("td").nth(2)))
        expect(home).to_contain_text("car")

        open_feature(page, "branch")
        page.get_by_role("switch").uncheck()
        settle(page)
        page.get_by_role("button", name="New formula").click()
        page.get_by_label("Accept amount_to_price").click()
        expect(page.locator(".feature h2")).to_have_text("amount_to_price")
        settle(page)
        x, y = middle_of(page.get_by_label("Move the cutoff"))
        drag(page, (x, y), (x + 30, y))

        shown = {}
        for name in ("age", "usage", "purpose", "amount_to_price", LONG_NAME):
            open_feature(page, name)
            shown[name] = cuts(page), points(page)
        cutoff, gini = page.get_by_label("Cutoff", exact=True).input_value(), page.locator("#gini").inner_text()[:5]
        page.get_by_role("button", name="Review and save").click()
        page.get_by_role("button", name="Save and run").click()
        expect(page.locator("dialog")).to_contain_text("Training scorecard", timeout=120_000)
        with page.expect_popup(timeout=120_000) as report:
            page.get_by_role("link", name="Open the report").click(timeout=120_000)
        expect(report.value.locator("body")).to_contain_text("Agreed: 'no' # 1")
        expect(page.locator("#saved-gini")).to_have_text(gini)
        expect(page.locator("header")).to_contain_text("Saved and run")

    model, card = load_model(folder / "models/scorecard").model, pd.read_csv(folder / "reports/points.csv")
    assert "branch" not in model.bins and model.cutoff_score == int(cutoff)
    for name, (own_cuts, own_points) in shown.items():
        rows = card[(card["model"] == "scorecard") & (card["feature"] == name)][: model.bins[name].ordinary]
        assert (own_cuts, own_points[: len(rows)]) == (list(model.bins[name].cuts), rows["points"].tolist())
    assert shown["age"][1][0] == -30 and model.bins["usage"].routes[-1] == 1
    assert "Smith" not in (folder / "params.yaml").read_text()


def test_it_works_from_the_keyboard_alone(page):
    for key in ("/", *"usage", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".feature h2")).to_have_text("usage")
    before, gini = cuts(page), page.locator("#gini").inner_text()
    while page.evaluate("document.activeElement.ariaLabel") != "Cut 2":
        page.keyboard.press("Tab")
    for key in ("Delete", "ArrowLeft", "ArrowLeft", "ArrowRight"):  # Without waiting for an answer.
        page.keyboard.press(key)
    page.wait_for_function("() => document.querySelector('header button').disabled === false")
    page.wait_for_timeout(500)
    settle(page)
    after = cuts(page)
    assert after == [before[0], after[1], *before[3:]] and before[0] < after[1] < before[2]
    assert parse_yaml(added_lines(page)[-1]) == [{"feature": "usage", "cuts": after}]
    for _ in range(4):
        page.keyboard.press("Control+z")
    expect(page.locator(".cut")).to_have_count(len(before))
    expect(page.locator("#gini")).to_have_text(gini)
    expect(page.get_by_role("button", name="Review and save")).to_be_disabled()
    page.keyboard.press("Control+Shift+z")
    expect(page.locator(".cut")).to_have_count(len(before) - 1)
    page.keyboard.press("Escape")
    expect(page.locator(".feature")).to_have_count(0)


def test_names_and_200_categories_stay_text_and_fit_the_screen(page):
    assert page.evaluate(TOO_WIDE) == []
    for name in (LONG_NAME, "月收入", "branch"):
        open_feature(page, name)
        assert page.evaluate(TOO_WIDE) == []
    expect(page.locator(".chip")).to_have_count(200)
    for name in (MARKUP, "北京"):
        page.get_by_label("Find a category").fill(name)
        page.locator(".chip").press("Space")
    page.get_by_label("Find a category").fill("")
    page.get_by_label("Move the picked categories to").select_option("A new bin")
    expect(page.locator("tr[data-drop]").last.locator(".chip")).to_have_count(2)
    settle(page)
    assert sorted(parse_yaml(added_lines(page)[-1])[0]["groups"][-1]) == [MARKUP, "北京 朝阳"]
    assert page.locator("img").count() == 0 and page.evaluate(TOO_WIDE) == []


def test_unsaved_work_survives_a_reload_and_leaving_asks_first(page):
    open_feature(page, "age")
    enter(page, "Add a cut at", "33.5")
    before, asked = cuts(page), []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    page.reload()
    expect(page.locator(".cut")).to_have_count(len(before))
    assert cuts(page) == before and asked == ["beforeunload"]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".cut")).to_have_count(len(before) - 1)


def test_unsaved_work_is_applied_to_a_file_that_has_changed(browser, folder):
    file = folder / "params.yaml"
    with editing(folder) as editor, opened(browser, editor) as page:
        open_feature(page, "age")
        enter(page, "Note", "Mine")
        theirs = {"feature": "usage", "note": "Theirs"}
        project = editor.ask("project")
        editor.ask("save", draft=project["saved"] | {"overrides": [theirs]}, version=project["version"])
        page.get_by_role("button", name="Review and save").click()
        expect(page.locator("dialog")).to_contain_text("params.yaml has changed")
        page.reload()
        page.get_by_role("button", name="Review and save").click()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("header")).to_contain_text("Saved, but not yet run")
    assert parse_yaml(file.read_text())["bin"]["overrides"] == [theirs, {"feature": "age", "note": "Mine"}]


def test_a_late_answer_never_replaces_a_newer_one(page):
    """The first edit's card is held back until the second's has come, by a fetch that cannot be called off."""
    open_feature(page, "arrears")
    page.evaluate("""() => {
        const real = window.fetch;
        let held;
        window.fetch = async (address, options) => {
            const response = await real(address, {...options, signal: null});
            if (address.includes('card') && !held) await (held = new Promise(go => window.release = go));
            return response;
        };
    }""")
    page.get_by_label("Points of bin 1", exact=True).fill("-90")
    page.keyboard.press("Enter")
    page.wait_for_function("() => window.release !== undefined")
    enter(page, "Points of bin 1", "15")
    gini = page.locator("#gini").inner_text()
    page.evaluate("window.release()")
    page.wait_for_timeout(300)
    assert page.locator("#gini").inner_text() == gini and points(page)[0] == 15
    enter(page, "Points of bin 1", "-90")
    assert page.locator("#gini").inner_text() != gini
    expect(page.locator(".warnings")).to_contain_text("Against its risk")


def test_a_formula_shows_its_fault_or_its_bins_as_it_is_typed(page):
    page.get_by_role("button", name="New formula").click()
    page.get_by_label("Name", exact=True).fill("room")
    page.get_by_label("Formula", exact=True).fill("price - amont")
    expect(page.locator(".fault")).to_contain_text("Did you mean 'amount'?")
    page.get_by_label("Formula", exact=True).fill("(price - amount) / ")
    page.get_by_label("Insert a column").select_option("price")
    expect(page.locator(".preview")).to_contain_text("up to")
    page.keyboard.press("Enter")
    expect(page.locator(".feature h2")).to_have_text("room")
    settle(page)
    assert len(points(page)) > 2
    page.get_by_role("button", name="Remove").click()
    settle(page)
    expect(page.locator(".tile", has_text="room")).to_have_count(0)


def test_bad_typing_changes_nothing_and_a_card_that_fails_can_be_undone(page):
    open_feature(page, "月收入")
    before = cuts(page), points(page)
    for label, text in (("Upper edge of bin 1", "1,5"), ("Upper edge of bin 1", "1e9"), ("Points of bin 1", "2.5")):
        enter(page, label, text)
        expect(page.locator(".notice")).to_be_visible()
    assert (cuts(page), points(page)) == before
    page.get_by_label("Points of bin 1", exact=True).fill("99999")
    page.keyboard.press("Enter")
    expect(page.locator(".error-bar")).to_contain_text("beyond any odds")
    page.get_by_role("button", name="Undo the last edit").click()
    expect(page.locator(".error-bar")).to_have_count(0)


def test_of_2000_features_only_those_in_sight_are_drawn(page):
    def with_many(route):
        answer = route.fetch().json()
        card = answer.get("saved_card", answer)
        card["features"] = [card["features"][0] | {"name": f"x{at}", "iv": at / 1000} for at in range(2000)]
        route.fulfill(json=answer)

    page.route(lambda address: "/api/project" in address or "/api/card" in address, with_many)
    page.reload()
    expect(page.locator(".tile").first).to_contain_text("x1999")
    page.locator(".tiles").press("End")
    expect(page.locator(".tile b").last).to_have_text("x0")
    assert page.locator(".tile").count() < 60
    page.get_by_label("Sort by").select_option("Name")
    page.get_by_label("Search the features").fill("X199")
    assert page.locator(".tile b").all_text_contents() == ["x199", *(f"x{at}" for at in range(1990, 2000))]


def test_a_refit_leaves_alone_what_is_being_typed_and_points_fix_their_bins(page):
    open_feature(page, "usage")
    before = cuts(page)
    page.get_by_label("Points of bin 1", exact=True).fill("45")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("2")
    expect(page.locator("input.by-hand")).to_have_count(1)
    settle(page)
    page.keyboard.type("8")
    page.keyboard.press("Enter")
    expect(page.locator("input.by-hand")).to_have_count(2)
    assert points(page)[:2] == [45, 28]
    assert {"feature": "usage", "cuts": before} in [parse_yaml(line)[0] for line in added_lines(page) if line[0] == "-"]


def test_an_edit_during_a_refit_acts_on_the_cards_bins_and_outlasts_closing_the_feature(page):
    open_feature(page, "月收入")
    before = cuts(page)
    page.get_by_label("Where Missing goes").select_option("joins the riskiest bin")
    for key in ("123456", "123457"):
        page.get_by_label("Add a cut at").fill(key)
        page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator(".feature")).to_have_count(0)
    assert parse_yaml(added_lines(page)[-1])[0]["cuts"] == [*before, 123456, 123457]


def test_an_arrow_on_a_list_chooses_nothing_and_the_focus_stays_near(page):
    open_feature(page, "age")
    page.locator(".cut").last.press("Delete")
    expect(page.locator(".facts")).to_contain_text("by hand")
    assert page.evaluate("document.activeElement.closest('.feature') !== null")
    page.get_by_label("Trend").last.press("ArrowDown")
    page.keyboard.press("Escape")
    settle(page)
    expect(page.locator(".facts")).to_contain_text("by hand")


def test_each_tab_keeps_its_own_work(page, shared):
    other = page.context.new_page()
    other.goto(shared.address)
    for tab, note in ((page, "Mine"), (other, "Theirs")):
        open_feature(tab, "age")
        enter(tab, "Note", note)
    page.reload()
    expect(page.get_by_label("Note", exact=True)).to_have_value("Mine")
