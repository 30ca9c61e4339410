"""`sparring evaluate` as a studio runs it, and its page in real Chromium."""

import io
import json
import re
from typing import NamedTuple

import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

from sparring_models.recordings.parquet import write_parquet
from tests.support.command import sparring
from tests.support.players import episode
from tests.support.tools import program

pytestmark = pytest.mark.slow
MODEL = "<b>$\\x$ {{ 7 * 7 }} " + "studio_model_" * 8
PLAYERS = ("<img src=x onerror=alert(1)>" + "W" * 90, "$玩家$ игрок لاعب 🎮")
WARNING = "may have learned these fights"


class Report(NamedTuple):
    said: str
    figures: dict
    address: str


def record(path, seeds):
    write_parquet(path, [episode(player, 3, seed + 100 * at) for at, player in enumerate(PLAYERS) for seed in seeds])
    return path


def evaluate(studio, name, *arguments):
    out = studio / "reports" / name
    said = sparring("evaluate", *arguments, "--model", studio / "bundle", "--seeds", 1, "--matches", 3, "--out", out)
    return Report(" ".join(said.split()), json.loads((out / "report.json").read_text()), (out / "report.html").as_uri())


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A model with one step of training, on play that is too short for any to be held out."""
    folder = tmp_path_factory.mktemp("studio")
    sparring("train", record(folder / "play.parquet", range(5)), "--out", folder / "run", "--steps", 1, "--batch", 2)
    sparring("export", folder / "run", "--name", MODEL, "--out", folder / "bundle")
    return folder


@pytest.fixture(scope="module")
def no_split(studio):
    return evaluate(studio, "no_split", studio / "play.parquet")


@pytest.fixture(scope="module")
def holdout(studio):
    return evaluate(studio, "holdout", record(studio / "holdout.parquet", range(10, 15)), "--baseline", "compact")


@pytest.fixture(scope="module")
def no_recordings(studio):
    return evaluate(studio, "no_recordings", "--baseline", studio / "bundle")


@pytest.fixture(scope="module")
def visit():
    def visit(report, width=1280, **device):
        page, asked = browser.new_page(viewport={"width": width, "height": 800}, **device), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(report.address)
        page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        assert asked == [report.address]
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield visit


def test_with_no_split_a_bad_model_fails_on_the_first_screen_with_a_warning(no_split, visit):
    page, figures = visit(no_split), no_split.figures
    assert figures["verdict"] == {"result": "fail", "narrow": False, "doubt": None}
    assert page.inner_text("h1").startswith("Does not pass")
    assert no_split.said.partition("Does not pass")[2].count(WARNING) == 1
    findings = page.locator(".findings")
    assert findings.locator("h2").all_inner_texts() == ["Which model is better", "What gives it away", "Caveats"]
    assert WARNING in findings.inner_text()
    assert findings.bounding_box()["y"] + findings.bounding_box()["height"] < 800
    assert not figures["held_out"]


def test_the_json_has_the_models_the_baselines_and_the_judges(no_split):
    figures = no_split.figures
    assert list(figures["ghost"]["controllers"]) == ["human", MODEL, "mse", "mse-no-identity", "scripted"]
    assert figures["gym"]["mse"]["distributions"]["movement duration, ms"]["wasserstein"] > 0
    fights = figures["judges"]["clips"]["fight"]
    assert (fights["clips"], list(fights["contestants"])) == (10, [MODEL, "random styles"])
    judged, held = fights["contestants"][MODEL], figures["bar"]["contestants"][MODEL]["checks"]
    assert judged["view"]["statistics"]["auc"] > 0.9
    for check, verdict in (("view", judged["view"]["new_players"]), ("keys", judged["keys"]["statistics"])):
        assert (held[check]["value"], held[check]["interval_95"]) == (verdict["auc"], verdict["interval_95"])


def test_a_separate_holdout_raises_no_warning_and_a_baseline_is_compared(holdout, visit):
    text = visit(holdout).inner_text("body")
    assert (holdout.figures["held_out"], holdout.figures["learned"]) == (True, {MODEL: "no", "compact": "no"})
    assert WARNING not in text + holdout.said
    assert "playing as each player's own identity" in text
    assert "kept out of the model's training" in text
    assert f"Too few fights to rank {MODEL} against compact" in text


def test_with_no_recordings_it_says_what_it_cannot_judge_and_prints_the_win_rates(no_recordings, visit):
    page = visit(no_recordings)
    assert no_recordings.said.startswith("Too little evidence")
    assert "cannot say whether the bot passes" in page.inner_text("#verdict")
    assert "No clear difference in strength" in page.inner_text(".findings")
    for row in no_recordings.figures["skill"]:
        skill, wins = f"Skill {row['skill']:g}", f"{row['win_rate']:.0%}"
        assert f"{skill} {wins}" in no_recordings.said
        assert page.locator(f"th:has(:text-is('{skill}')) + td span").inner_text() == wins


@pytest.mark.parametrize("name", ["no_split", "no_recordings"])
def test_each_figure_has_one_value_its_unit_and_its_sample_and_thin_ones_are_marked(name, request, visit):
    page = visit(request.getfixturevalue(name))
    cells = page.eval_on_selector_all(
        "td:has(small)",
        "(all) => all.map((td) => [td.querySelector('span').innerText, td.lastChild.innerText, td.className])",
    )
    assert len(cells) > 100
    assert page.locator("th + td:not(:has(small))").all_inner_texts().count("\N{EN DASH}") == (
        page.locator("th + td:not(:has(small))").count()
    )
    for figure, sample, mark in cells:
        assert re.fullmatch(r"(just \w+ )?-?[\d,.]+[^\d]+", figure)
        assert mark == "thin" or int(sample.split()[0].replace(",", "")) >= 30
    assert page.locator("figure:has(img)").count() == page.locator("figure:has(img) > figcaption").count() >= 3
    links = page.eval_on_selector_all("nav a", "(all) => all.map((a) => a.hash)")
    assert [page.locator(link).count() for link in links] == [1] * len(links) != []


def test_long_and_strange_names_stay_text_and_fit_a_phone_in_the_dark(no_split, visit):
    page = visit(no_split, 360, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(page.locator("th bdi").get_by_text(name, exact=True).count() for name in (MODEL, *PLAYERS))
    assert MODEL in page.locator(".legend").first.inner_text()
    assert page.evaluate("[...document.images].every((each) => each.src.startsWith('data:') && each.naturalWidth)")
    assert not page.evaluate("[...document.querySelectorAll('th, li')].some((e) => e.scrollWidth > e.clientWidth + 1)")
    first_figure = page.locator("td span").first.bounding_box()
    assert first_figure["x"] + first_figure["width"] < 360
    plot = imread(io.BytesIO(page.locator("img").first.screenshot()))[..., :3]
    assert plot.mean() < 0.2 < 0.8 < plot.max()
