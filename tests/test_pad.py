"""The real server on loopback, and its page in Chromium."""

import http.client
import json
import mimetypes
import os
from urllib.parse import urlsplit

import pytest
from browser import enrol, serving, sign
from playwright.sync_api import expect

import warpwise as ww
from warpwise.pad.app import create_app
from warpwise.pad.guard import LARGEST_REQUEST
from warpwise.pad.secret import kept_secret, page_leading_to
from warpwise.pad.writers import Writers, version_of

GENUINE, FORGED = ww.datasets.signatures()
NAME = "<img src=x onerror=alert(1)>/../Zoë"
TWO = [{key: values.tolist() for key, values in table.items()} for table in GENUINE[:2]]


@pytest.fixture(scope="module")
def pad(tmp_path_factory):
    """A function that posts to a running pad, and the pad's folder."""
    folder = tmp_path_factory.mktemp("pad") / "templates"
    with serving(folder) as address:
        usual = {"Content-Type": "application/json", "Authorization": f"Bearer {address.partition('=')[2]}"}

        def post(route, body, **headers):
            connection = http.client.HTTPConnection(urlsplit(address).netloc)
            headers = usual | {k.replace("_", "-"): v for k, v in headers.items()}
            connection.request("POST", f"/api/{route}", json.dumps(body), headers)
            with connection.getresponse() as response:
                return response.status, json.load(response)

        yield post, folder


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Sec_Fetch_Site": "same-site"}, 403),
        ({"Content_Type": "text/plain"}, 415),
        ({"Content_Length": str(LARGEST_REQUEST + 1)}, 413),
    ],
)
def test_foreign_and_oversized_requests_are_refused(pad, headers, status):
    post, folder = pad
    assert post("save", {"name": "intruder", "signatures": TWO}, **headers)[0] == status
    assert not (folder / "intruder.template").exists()


@pytest.mark.parametrize("route", ["names", "preview", "show", "save", "add", "remove", "delete", "verify"])
@pytest.mark.parametrize("authorization", ["", "Bearer ", "Bearer é" + "0" * 47])
def test_every_route_needs_the_secret(pad, route, authorization):
    status, answer = pad[0](route, {"name": "intruder", "signatures": TWO}, Authorization=authorization)
    assert status == 403 and list(answer) == ["error"] and "secret" in answer["error"]


@pytest.mark.skipif(os.name != "posix", reason="needs modes of files")
def test_the_secret_lasts_while_it_is_whole_and_private(tmp_path):
    first, file = kept_secret(tmp_path), tmp_path / "pad-secret"
    assert kept_secret(tmp_path) == first and file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    assert kept_secret(tmp_path) != first and file.stat().st_mode & 0o777 == 0o600
    file.write_text("")
    assert len(kept_secret(tmp_path)) == len(first)
    assert first not in page_leading_to(f"http://127.0.0.1:1/?token={first}", tmp_path)
    assert (tmp_path / "pad.html").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["../up", ".hidden", "CON", "a%2Fb", "李 Zoë", "C:\\x"])
def test_names_stay_text_on_disk(pad, name):
    post, folder = pad
    assert name in post("save", {"name": name, "signatures": TWO})[1]["names"]
    assert {file.name for file in folder.parent.iterdir()} <= {"templates", "settings"}
    assert len(list(folder.glob("[!.]*"))) == 1
    assert post("save", {"name": name.swapcase(), "signatures": TWO})[0] == 409
    assert post("delete", {"name": name})[1]["names"] == []


@pytest.mark.parametrize(
    "body", [[], {"name": 5}, {"name": "", "signatures": TWO}, {"name": "a", "signatures": [{"x": 1}, "b"]}]
)
def test_bad_requests_get_a_message(pad, body):
    status, answer = pad[0]("save", body)
    assert status == 400 and answer["error"]


def test_a_script_is_served_as_one_whatever_the_system_calls_it(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    create_app(tmp_path, 8000, "secret")
    assert mimetypes.guess_type("pad.js")[0] == "text/javascript"


def test_a_template_is_built_once_for_as_long_as_its_file_is_the_same(tmp_path):
    writers = Writers(tmp_path)
    writers.save("a", ww.signatures.enroll(GENUINE[:3]), False)
    assert writers.template("a") is writers.template("A")
    writers.change("a", version_of(writers.template("a")), lambda template: template.without(0))
    assert len(writers.template("a").references) == 2


def test_enrol_verify_download_restart_and_delete(page, tmp_path, command):
    troubles, requests = [], []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.message))
    page.on("request", lambda request: requests.append(request.url))
    with serving(tmp_path / "templates") as address:
        page.goto(address)
        enrol(page, NAME, GENUINE[:3])
        expect(page.locator("#writer")).to_have_text(NAME)
        expect(page.locator("#shape .reference")).to_have_count(3)
        for table, title in ((FORGED[0], "Rejected"), (GENUINE[6], "Accepted")):
            sign(page, table)
            page.click("#check")
            expect(page.locator("#title")).to_contain_text(title)
        assert page.locator("#shape .departure").count() > 100 and page.locator("#timing .reference").count() == 3
        for file, button in (("checked.csv", "#download"), ("first.csv", "#references li:first-child button")):
            with page.expect_download() as download:
                page.click(button)
            download.value.save_as(tmp_path / file)

    (template,) = (tmp_path / "templates").glob("*.template")
    checked = ww.signatures.read(tmp_path / "checked.csv")
    assert checked.channels == ("pressure", "azimuth", "altitude") and checked.stroke.max() == 2
    assert checked.time[-1] == pytest.approx(GENUINE[6]["time"][-1] / 1000, abs=0.03)
    assert (
        command("verify", template, "checked.csv").code
        == command("enroll", "checked.csv", "first.csv", "--out", "t").code
        == 0
    )

    before = template.read_bytes()
    with serving(tmp_path / "templates") as address:
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(address)
        enrol(page, NAME, FORGED[:2], "mouse")
        expect(page.locator("#question")).to_contain_text("already enrolled")
        page.click("#no")
        assert template.read_bytes() == before
        page.click("#writers button")
        page.click("#yes")
        expect(page.locator("#references svg")).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.click("#delete")
        page.click("#yes")
        expect(page.locator("#writers button")).to_have_count(0)
    assert not template.exists() and not troubles and all(url.startswith("http://127.0.0.1:") for url in requests)
