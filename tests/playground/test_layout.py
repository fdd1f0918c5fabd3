from playwright.sync_api import expect

from tests.playground.visit import RAMP

SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, input, select, summary, [role=slider]")]
    .map((control) => control.matches("[type=checkbox], .unseen") ? control.labels[0] : control)
    .filter((target) => target.checkVisibility())
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
    .map((target) => target.outerHTML.slice(0, 80))"""


def test_the_stepper_is_in_the_first_view_with_the_picture(visit):
    for width, height in [(1366, 650), (390, 664)]:
        visit.page.set_viewport_size({"width": width, "height": height})
        for id in ("stage", "stepper"):
            expect(visit[id]).to_be_in_viewport(ratio=1)


def test_the_picture_stays_beside_the_fold_and_covers_nothing(visit):
    visit["more"].click()
    visit["option-gamma"].scroll_into_view_if_needed()
    expect(visit["stage"]).to_be_in_viewport(ratio=1)
    visit["copy"].scroll_into_view_if_needed()
    expect(visit["stage"]).not_to_be_in_viewport()


def test_a_small_phone_has_large_targets_whole_names_and_no_sideways_scrolling(visit):
    visit.page.set_viewport_size({"width": 320, "height": 640})
    visit.upload(RAMP, "long" * 20 + ".png")
    visit.choose("Device", "trmnl")
    visit.choose("Fit", "cover")
    visit["more"].click()
    assert visit.page.evaluate(SMALL_TARGETS) == []
    assert visit["file-name"].evaluate("name => name.clientWidth > 250 && name.scrollWidth <= name.clientWidth")
    assert visit.page.evaluate("document.documentElement.scrollWidth") == 320
