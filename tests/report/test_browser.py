"""The page in a real browser: on a desk, on a phone and on paper."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

LAYOUT_FAULTS = """() => {
    const faults = [];
    const apart = (a, b) => a.right <= b.left + 1 || b.right <= a.left + 1
        || a.bottom <= b.top + 2 || b.bottom <= a.top + 2;
    for (const svg of document.querySelectorAll('svg')) {
        const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll('text')];
        const boxes = texts.map(text => text.getBoundingClientRect());
        // Slanted names' boxes overlap, so they are judged by how far apart they end.
        const slanted = at => /rotate\\(-45/.test(texts[at].getAttribute('transform'));
        const clear = (at, other) => slanted(at) || slanted(other)
            ? Math.hypot(boxes[at].right - boxes[other].right, boxes[at].top - boxes[other].top) > frame.width / 32
            : apart(boxes[at], boxes[other]);
        boxes.forEach((box, at) => {
            if (box.left < frame.left - 2 || box.right > frame.right + 2
                || box.top < frame.top - 2 || box.bottom > frame.bottom + 2)
                faults.push('cut: ' + texts[at].textContent);
            if (!boxes.slice(0, at).every((_, other) => clear(at, other)))
                faults.push('overlap: ' + texts[at].textContent);
        });
    }
    for (const each of document.querySelectorAll('html, .table'))
        if (each.scrollWidth > each.clientWidth + 1) faults.push('too wide: ' + each.textContent.slice(0, 60));
    return faults;
}"""

PHONE_FAULTS = """() => {
    const faults = document.documentElement.scrollWidth > 390 ? ['too wide'] : [];
    for (const heading of document.querySelectorAll('h1, h2, h3, h4, th, dt, dd')) {
        const texts = document.createTreeWalker(heading, NodeFilter.SHOW_TEXT), range = document.createRange();
        while (texts.nextNode())
            for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
                range.setStart(texts.currentNode, word.index);
                range.setEnd(texts.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) faults.push('broken: ' + word[0]);
            }
    }
    const wide = [...document.querySelectorAll('.table')].filter(each => each.scrollWidth > each.clientWidth + 50);
    for (const table of wide) {
        table.scrollLeft = 50;
        if (table.querySelector('td').getBoundingClientRect().left < table.getBoundingClientRect().left - 1)
            faults.push('scrolled away: ' + table.textContent.slice(0, 60));
    }
    return wide.length ? faults : ['no wide table'];
}"""


@pytest.mark.parametrize("name", ["reports/report.html", "reports/plots/iv.svg"])
def test_nothing_is_fetched_fails_or_overlaps(project, steered, chinese, browser, name):
    for file in (project / name, steered / name, chinese / name):
        page, events = browser.new_page(viewport={"width": 1280, "height": 800}), []
        for kind in ("console", "pageerror", "dialog", "request"):
            page.on(kind, lambda event, events=events: events.append(getattr(event, "url", event)))
        page.goto(file.as_uri())
        assert events == [file.as_uri()]
        assert page.evaluate(LAYOUT_FAULTS) == []
        if file.suffix == ".html":
            page.click("nav a[href='#validation']")
            assert abs(page.locator("#validation").bounding_box()["y"]) < 2


def test_on_a_phone_no_heading_breaks_in_a_word_and_tables_keep_their_first_column(steered, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((steered / "reports/report.html").as_uri())
    assert page.evaluate(PHONE_FAULTS) == []


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_printed_pages_are_numbered_and_repeat_a_long_tables_head(steered, browser, tmp_path):
    page = browser.new_page()
    page.goto((steered / "reports/report.html").as_uri())
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True)
    pages = ["".join(each.split()) for each in printed.split("\f")[:-1]]
    assert all(each.endswith(f"{number}/{len(pages)}") for number, each in enumerate(pages, 1))
    assert sum("ParametersKeyValue" in each for each in pages) > 1
