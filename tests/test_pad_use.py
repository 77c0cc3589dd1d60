"""The pad as people use it, in Chromium."""

import shlex
import shutil

import numpy as np
import pytest
from browser import (
    FORGED,
    GENUINE,
    INKED,
    OTHER,
    check,
    downloaded,
    enrol,
    events_of,
    keep,
    rest_palm,
    running,
    send,
    serving,
    sign,
    tap,
)
from playwright.sync_api import expect

import warpwise as ww


def test_a_cleared_forgery_cannot_be_added(ann, writers):
    sign(ann, FORGED[0])
    check(ann, "Rejected")
    ann.click("#clear")
    expect(ann.locator("#add")).to_be_hidden()
    sign(ann, GENUINE[6])
    expect(ann.locator("#add")).to_be_hidden()
    check(ann, "Accepted")
    ann.click("#add")
    ann.click("#yes")
    expect(ann.locator("#references svg")).to_have_count(6)
    added = ww.signatures.load(writers / "Ann.template").references[-1]
    assert added.time[-1] == pytest.approx(GENUINE[6]["time"][-1] / 1000, abs=0.03)


def test_a_rejected_addition_takes_insisting_is_named_by_its_place_and_can_be_removed(ann):
    sign(ann, OTHER[0] | {"x": -OTHER[0]["x"]})
    check(ann, "Rejected")
    ann.click("#add")
    expect(ann.locator("#yes")).to_have_text("Add it anyway")
    ann.click("#yes")
    expect(ann.locator("#notes")).to_contain_text("Signature 6 does not resemble")
    ann.get_by_label("Remove signature 6").click()
    ann.click("#yes")
    expect(ann.locator("#references svg")).to_have_count(5)


def test_accepted_does_not_stay_under_other_ink(ann):
    sign(ann, GENUINE[6])
    check(ann, "Accepted")
    sign(ann, FORGED[0])
    expect(ann.locator("#title")).to_have_text("The neutral shape")


def test_a_stray_tap_shows_until_the_signature_does_and_then_does_not_count(ann):
    tap(ann, 0.97, 0.95)
    assert ann.evaluate(INKED)["count"] > 0
    sign(ann, GENUINE[6])
    assert ann.evaluate(INKED)["right"] < 0.7
    check(ann, "Accepted")


def test_a_double_tap_removes_one_signature_with_undo(new):
    new.set_viewport_size({"width": 360, "height": 740})
    keep(new, GENUINE[:3])
    (button := new.get_by_label("Remove signature 1")).scroll_into_view_if_needed()
    assert min(button.bounding_box()["width"], button.bounding_box()["height"]) >= 44
    # The second tap comes as soon as the page has drawn the next signature in the first one's place.
    new.evaluate("""() => { const list = document.getElementById("references");
      const tap = () => list.querySelector("[aria-label='Remove signature 1']").click();
      const watcher = new MutationObserver(() => { watcher.disconnect(); setTimeout(tap, 50); });
      watcher.observe(list, { childList: true }); tap(); }""")
    expect(new.locator("#undo")).to_be_visible()
    new.wait_for_timeout(500)
    assert new.locator("#references svg").count() == 2
    new.click("#undo")
    expect(new.locator("#references svg")).to_have_count(3)


def test_saving_keeps_what_is_on_the_paper_and_enter_and_reload_keep_the_writer(new):
    keep(new, GENUINE[:2])
    sign(new, GENUINE[2])
    new.fill("#name", "Cy")
    new.press("#name", "Enter")
    expect(new.locator("#writer")).to_have_text("Cy")
    new.reload()
    expect(new.locator("#writer")).to_have_text("Cy")
    expect(new.locator("#references svg")).to_have_count(3)


def test_names_are_tidied_or_refused_with_the_limit(new):
    enrol(new, "a" * 61, GENUINE[:2])
    expect(new.locator("#message")).to_contain_text("1 to 60 characters, and this has 61")
    new.fill("#name", "山田\u3000कविता\u00a0สมศักดิ์\u200b")
    new.click("#save")
    expect(new.locator("#writer")).to_have_text("山田 कविता สมศักดิ์")
    assert downloaded(new, "#references li:first-child button")[1] == "山田-कविता-สมศักดิ์-1.csv"


def test_the_advised_command_brings_the_page_back_for_the_chosen_writer(page, writers, tmp_path):
    shutil.copytree(writers, own := tmp_path / "it's mine")
    with serving(own) as address:
        page.goto(f"{address}#Ann")
        expect(page.locator("#references svg")).to_have_count(5)
        sign(page, GENUINE[6])
        check(page, "Accepted")
    page.click("text=Bo")
    expect(page.locator("#message")).to_contain_text("has stopped")
    expect(page.locator("#details")).to_be_hidden()
    with running(shlex.split(page.inner_text("#message").partition("with: ")[2]), own):
        sign(page, OTHER[6])
        check(page, "Accepted")
        assert page.inner_text("#file").endswith("Bo.template") and page.inner_text("#writer") == "Bo"


def test_the_pen_starts_afresh_after_the_mouse_was_refused_and_clear_ends_an_error(ann):
    for finish in (lambda: ann.click("#clear"), lambda: sign(ann, GENUINE[6])):
        sign(ann, GENUINE[6], "mouse")
        ann.click("#check")
        expect(ann.locator("#message")).to_contain_text("no pressure")
        finish()
        expect(ann.locator("#message")).to_be_hidden()
    check(ann, "Accepted")


def test_ink_drawn_while_keep_is_under_way_stays(new):
    held = []
    new.route("**/api/preview", lambda route: held.append(route))
    sign(new, GENUINE[0])
    new.click("#keep")
    sign(new, GENUINE[1])
    held[0].continue_()
    expect(new.locator("#references svg")).to_have_count(1)
    assert new.evaluate(INKED)["count"] > 500


def test_ink_turns_light_when_the_system_turns_dark(new):
    sign(new, GENUINE[0])
    assert new.evaluate(INKED)["red"] < 100
    new.emulate_media(color_scheme="dark")
    new.wait_for_timeout(300)
    assert new.evaluate(INKED)["red"] > 200


def test_many_writers_leave_the_paper_on_a_phones_screen(new, writers):
    for k in range(12):
        shutil.copy(writers / "Ann.template", writers / f"A writer with a long name {k}.template")
    new.set_viewport_size({"width": 360, "height": 640})
    new.reload()
    expect(new.locator("#writers button")).to_have_count(14)
    expect(new.locator("#paper")).to_be_in_viewport(ratio=1)
    assert new.evaluate("document.documentElement.scrollWidth") == 360


def test_a_cancelled_stroke_is_dropped(new):
    box, session = new.locator("#paper").bounding_box(), new.context.new_cdp_session(new)
    for kind, across in (("touchStart", 50), ("touchMove", 150), ("touchCancel", None)):
        points = [{"x": box["x"] + across, "y": box["y"] + 50}] if across else []
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(new.locator("#hint")).to_be_visible()
    assert new.evaluate(INKED)["count"] == 0


@pytest.mark.parametrize("creep", [0, 1e-4])
def test_points_that_share_a_time_are_kept_and_spread(ann, creep):
    events = list(events_of(ann, GENUINE[6]))
    start = events[0]["timestamp"]
    for k, event in enumerate(events):
        frame = np.ceil((event["timestamp"] - start) / 0.03)
        event["timestamp"] = start + 0.03 * frame + creep * k
    send(ann, events)
    check(ann, "Accepted")
    table, _ = downloaded(ann)
    # On a busy machine, Chromium shifts the odd stamp by milliseconds as it turns it to its own clock.
    assert len(table) == pytest.approx(np.sum(GENUINE[6]["pressure"] > 0), abs=3)
    assert np.median(np.diff(table["time"])) == pytest.approx(0.01, abs=1e-3)


def test_a_steady_tilt_is_recorded_and_a_pause_is_no_lift(ann):
    paused = GENUINE[6] | {"time": GENUINE[6]["time"] + 120 * (np.arange(len(GENUINE[6]["x"])) > 40)}
    sign(ann, paused, steady=True)
    with ann.expect_response("**/api/verify") as answer:
        ann.click("#check")
    assert np.sum(np.diff(np.array(answer.value.json()["questioned"]["down"], int)) < 0) == 1
    assert downloaded(ann)[0]["azimuth"].nunique() == 1


def test_real_signatures_with_a_resting_palm_get_the_librarys_verdicts(new, data):
    signed = [ww.signatures.read(data / f"svc2004/sample/USER2_{k}.txt") for k in (1, 2, 3, 4, 5, 12, 25)]
    tables = [own.columns() | {"time": 1000 * own.time, "pressure": own.pressure.clip(1)} for own in signed]
    rest_palm(new)
    enrol(new, "Real", tables[:5])
    expect(new.locator("#writer")).to_have_text("Real")
    template = ww.signatures.enroll(signed[:5])
    for signature, table, title in zip(signed[5:], tables[5:], ("Accepted", "Rejected")):
        sign(new, table)
        check(new, title)
        assert template.verify(signature).accepted == (title == "Accepted")
        assert downloaded(new)[0]["stroke"].nunique() == len(np.unique(signature.stroke))
