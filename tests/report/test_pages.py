"""The reports, in a real browser."""

import base64
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fewest
from fewest.cli.main import run
from tests.made_up import flowers

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")

PINES = Path(__file__).parents[2] / "examples/indian_pines"
TRICKY = ["<script>alert(1)</script>", "$x_1$", "=1+1", "[bold]{{ 7*7 }}", "長さ"]
# Anything that sticks out of the page, or text that sticks out of its chart.
STICKING_OUT = """() => {
  const inside = (a, b) => a.left >= b.left - 2 && a.right <= b.right + 2;
  const box = element => element.getBoundingClientRect();
  const clipped = [...document.querySelectorAll("svg text")].filter(text => {
    const [a, b] = [box(text), box(text.closest("svg"))];
    return !inside(a, b) || a.top < b.top - 2 || a.bottom > b.bottom + 2;
  }).map(text => text.textContent);
  return document.documentElement.scrollWidth > innerWidth ? ["the page", ...clipped] : clipped;
}"""


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


def opened(browser, path):
    """The page with everything unfolded, once it has shown itself sound, wide and narrow."""
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or complaints.append(r.url))
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for width in (360, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(STICKING_OUT) == []
    assert complaints == []
    return page


def test_users_text_stays_text(browser, tmp_path):
    data = flowers().rename({"length": TRICKY[0], "width": TRICKY[1]})
    data = data.with_columns(pl.col("kind").replace(["alba", "nigra", "rubra"], TRICKY[2:]))
    found = fewest.study(data, "kind", noise=0.05, out=tmp_path)
    page = opened(browser, tmp_path / "report.html")
    assert all(name in page.inner_text("main") for name in TRICKY)
    assert all(name in str(found) for name in TRICKY[:2])
    assert page.locator("script").count() == 0
    link = page.get_attribute("a[download='confusion.csv']", "href")
    saved = base64.b64decode(link.partition(",")[2]).decode()
    assert saved.count("'=1+1") == saved.count("=1+1") == 2


def test_thirty_classes_with_long_names_fit(browser, tmp_path):
    rng, label = np.random.default_rng(0), np.arange(180) % 30
    values = rng.normal(size=(30, 4))[label] * 3 + rng.normal(size=(180, 4))
    data = {f"{'a_very_long_measurement_' * 3}{i}": values[:, i] for i in range(4)}
    data["species"] = [f"Quercus_subspecies_with_a_remarkably_long_name_{c}" for c in label]
    fewest.study(data, "species", classifiers=["gaussian", "c45"], out=tmp_path)
    assert opened(browser, tmp_path / "report.html").locator("svg").count() >= 4


def test_a_scenes_reports_show_maps_and_spectra(browser, tmp_path):
    scene = [PINES / "cube.tif", "--labels", PINES / "labels.tif", "--out", tmp_path]
    scene += ["--classes", "Woods", "Grass-trees", "Grass-pasture"]
    assert run(list(map(str, ["study", *scene, "--max-features", 3, "--classifiers", "cart"]))) == 0
    page = opened(browser, tmp_path / "report.html")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert "held-out labelled areas" in page.inner_text("h1")
    assert run(list(map(str, ["bands", *scene]))) == 0
    assert opened(browser, tmp_path / "bands.html").locator("svg").count() == 3


def test_a_result_shows_itself_in_a_notebook(browser):
    from tests.made_up import flower_study

    page = browser.new_page()
    page.set_content(flower_study()._repr_html_())
    assert "2 of 5 features get" in page.frame_locator("iframe").locator("h1").inner_text()
