import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import warpwise as ww
from warpwise.cli.signatures import enroll as enroll_command
from warpwise.core.arrays import resampled
from warpwise.signatures import Signature, enroll, equal_error_rate, load, read, threshold_for
from warpwise.signatures.trace import trace_of

KEPT = Path(__file__).parent / "templates"
GENUINE, FORGED = ww.datasets.signatures(20)


@pytest.fixture(scope="module")
def template():
    return enroll(GENUINE[:5])


def part(table, rows):
    return {name: values[rows] for name, values in table.items()}


def test_genuine_pass_and_others_fail(template):
    assert np.mean([template.verify(s).accepted for s in GENUINE[5:]]) > 0.85
    assert not any(template.verify(s) for s in FORGED + ww.datasets.signatures(seed=1)[0])
    verdict = template.verify(FORGED[0])
    assert verdict.score == verdict.shape + verdict.timing and "times as long" in verdict.reason


def test_the_papers_method_ranks_forgeries_last():
    template = enroll(GENUINE[:5], method="sts")
    assert equal_error_rate(*([template.verify(s).score for s in group] for group in (GENUINE[5:], FORGED))) < 0.2


def test_place_size_units_and_rate_do_not_count(template):
    own = GENUINE[7]
    score = template.verify(own).score
    for unit in (1e-3, 1e3, 1e6):
        other = Signature(own["x"] / 40 + 9, own["y"] / 40 - 3, (own["time"] + 1e6) * unit, own["pressure"] / 1024)
        assert template.verify(other).score == pytest.approx(score, abs=1e-3)
    assert template.verify(part(own, slice(None, None, 2))).score == pytest.approx(score, abs=1.5)
    assert template.verify(np.c_[*own.values()]).score == score


def test_a_faulty_clock_does_not_reject(template):
    own, rows = GENUINE[7], np.arange(len(GENUINE[7]["x"]))
    for time in (own["time"] + 1e5 * (rows == 20), (own["time"] + 65000) % 65536, own["time"] + 1.7e12 * (rows > 0)):
        assert template.verify(own | {"time": time}).score == pytest.approx(template.verify(own).score, abs=1)


def test_what_is_never_accepted(template, rng):
    own, first = GENUINE[7], GENUINE[0]
    never = [
        ("dot", part(own, slice(3))),
        ("dot", own | {"x": 0 * own["x"], "y": 0 * own["y"]}),
        ("lacks part", part(own, slice(len(own["x"]) // 2))),
        ("copy", first),
        ("copy", part(first, slice(5, -5))),
        ("copy", part(first, slice(None, None, 2))),
        ("copy", part(first, slice(1, None, 3))),
        ("copy", part(first, slice(15, None))),
        ("copy", first | {"time": 1.2 * first["time"], "x": 2 * first["x"] + rng.normal(0, 3, len(first["x"]))}),
    ]
    for words, signature in never:
        verdict = template.verify(signature, threshold=1e9)
        assert not verdict.accepted and words in verdict.reason
    assert not template.verify(part(own, slice(len(own["x"]) // 4, None)), strictness="loose")
    for words, signature in [
        ("NaN", own | {"x": np.r_[np.nan, own["x"][1:]]}),
        ("no pressure", {"x": own["x"], "y": own["y"]}),
        ("one value for every point", own | {"y": own["y"][1:]}),
        ("forwards", own | {"time": -own["time"]}),
    ]:
        with pytest.raises(ww.WarpwiseError, match=words):
            template.verify(signature)


def test_enrolment_advises_refuses_and_names():
    assert "Five references are advised" in enroll(GENUINE[:2]).notes[0]
    with pytest.raises(ww.WarpwiseError, match="from 2"):
        enroll(GENUINE[:1])
    with pytest.raises(ww.WarpwiseError, match="Reference 0 and Reference 2 are identical"):
        enroll([*GENUINE[:2], GENUINE[0]])
    stranger = [table | {"x": -table["x"]} for table in ww.datasets.signatures(seed=1)[0]]  # writing leftwards
    mixed = enroll([*GENUINE[:4], Signature(**stranger[0], name="stray")])
    assert mixed.odd == [4] and "stray does not resemble" in mixed.notes[0]
    assert not any(mixed.verify(s) for s in stranger[1:])
    crowd = [part(ww.datasets.signatures(seed=seed)[0][0], slice(seed % 3 * 40, None)) for seed in range(15)]
    assert "all one person's" in (anyone := enroll(crowd[:5])).notes[0] and not any(map(anyone.verify, crowd[5:]))


def test_later_signatures_are_taken_in_only_when_asked(template):
    drifted = [s | {"y": s["y"] + 500 * np.sin(s["time"] / 200)} for s in GENUINE[5:10]]
    updated = template.with_threshold(2.5).updated(drifted[:4], insist=True)
    assert (len(template.references), len(updated.references), updated.threshold) == (5, 9, 2.5)
    assert updated.verify(drifted[4]).score < template.verify(drifted[4]).score - 1


def test_an_addition_that_would_be_rejected_is_refused_unless_insisted_on(template):
    stranger = [table | {"x": -table["x"]} for table in ww.datasets.signatures(seed=1)[0]]
    with pytest.raises(ww.WarpwiseError, match=r"Reference 6 would be rejected.*Nothing was added"):
        template.updated([GENUINE[6], stranger[0]])
    for mixed in (template.updated(stranger[:2], insist=True), enroll([*GENUINE[:5], *stranger[:2]])):
        assert mixed.aside == [5, 6] and not any(map(mixed.verify, stranger[2:]))
    with pytest.raises(ww.WarpwiseError, match="identical"):
        template.updated([part(GENUINE[0], slice(None, None, 2))], insist=True)


def test_no_reference_drops_out_unasked():
    many = ww.datasets.signatures(25)[0]
    full = enroll(Signature(**table, name=f"folder/{k}.csv") for k, table in enumerate(many[:24]))
    with pytest.raises(ww.WarpwiseError, match=r"holds 24\. First take 1 out"):
        full.updated(many[24:])
    fewer = full.with_threshold(2).without([0, "3.csv"])
    assert [own.name for own in fewer.references[:3]] == [f"folder/{k}.csv" for k in (1, 2, 4)] and fewer.threshold == 2
    for dropped, words in ((24, r"none of the references: 0 \(0.csv\)"), (range(23), "needs 2")):
        with pytest.raises(ww.WarpwiseError, match=words):
            full.without(dropped)


def test_changes_at_once_lose_nothing(tmp_path):
    files = [tmp_path / f"{k}.csv" for k in range(9)]
    for file, table in zip(files, GENUINE):
        pd.DataFrame(table).to_csv(file, index=False)
    with ThreadPoolExecutor(3) as pool:
        firsts = [pool.submit(enroll_command, tmp_path / "t", files[k : k + 3]) for k in (0, 3)]
        assert sorted("exists" in str(own.exception()) for own in firsts) == [False, True]
        list(pool.map(lambda file: enroll_command(tmp_path / "t", [file], add=True, insist=True), files[6:]))
    assert len(load(tmp_path / "t").references) == 6


def test_a_signature_of_two_minutes_is_traced_at_a_lower_rate():
    def long(table):
        rows = np.linspace(0, len(table["x"]) - 1, 11_800)
        return Signature(*(np.interp(rows, np.arange(len(table["x"])), table[name]) for name in "xy"))

    template = enroll(map(long, GENUINE[:3]))
    assert len(template.neutral.down) <= 1501
    assert template.verify(long(GENUINE[4])).details.timing[-1] == pytest.approx(118, abs=1)


def test_a_pause_within_a_numbered_stroke_is_no_lift():
    own = {name: GENUINE[0][name] for name in ("x", "y", "time")}
    own["time"] = own["time"] + 120 * (np.arange(len(own["x"])) > 50)
    assert not trace_of(Signature(**own), ()).down.all()
    assert trace_of(Signature(**own, stroke=np.ones(len(own["x"]))), ()).down.all()


def test_a_steady_tilt_can_be_judged(rng):
    tilted = [own | {"azimuth": 1 + own["x"] / 1e4, "altitude": 1 - own["x"] / 1e5} for own in GENUINE[:6]]
    template = enroll(tilted[:5])
    steady = tilted[5] | {name: np.ones(len(tilted[5]["x"])) for name in ("azimuth", "altitude")}
    assert "azimuth" in template.channels and np.isfinite(template.verify(steady).score)


def test_thresholds(template):
    limits = [template.verify(GENUINE[6], strictness=level).threshold for level in ("strict", "default", "loose")]
    assert limits == sorted(set(limits))
    calibrated = template.calibrated(FORGED, false_accept=0.2)
    assert sum(calibrated.verify(s).accepted for s in FORGED) == 3
    with pytest.raises(ww.WarpwiseError, match="at least 99 forgeries"):
        threshold_for(range(20), 0.01)
    assert equal_error_rate([1, 2, 3, 5], [4, 6, 7, np.inf]) == 0.25


def test_a_saved_template_is_private_and_scores_the_same(template, tmp_path):
    file = tmp_path / "a"
    file.write_text("earlier")
    template.with_threshold(1.5).save(file)
    assert os.name != "posix" or file.stat().st_mode & 0o777 == 0o600
    assert load(file).verify(FORGED[0]) == template.verify(FORGED[0], threshold=1.5)


def with_header(source, file, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content) | change) if name == "header.json" else content)


@pytest.mark.parametrize("file", sorted(KEPT.glob("*.template")), ids=lambda file: file.name)
def test_every_released_format_opens_whole_and_is_scored_afresh(file):
    template, asked = load(file), [read(KEPT / f"{name}.csv") for name in ("genuine", "forged")]
    with zipfile.ZipFile(file) as archive:
        for k, reference in enumerate(template.references):
            assert all(np.array_equal(np.load(archive.open(f"{k}/{c}.npy")), v) for c, v in reference.columns().items())
        assert len(template.references) == len(json.loads(archive.read("header.json"))["references"])
    afresh = enroll(template.references, method=template.method, threshold=template.threshold)
    assert [template.verify(own) for own in asked] == [afresh.verify(own) for own in asked]
    assert [template.verify(own).accepted for own in asked] == [True, False]


@pytest.mark.parametrize(("version", "carried"), [(1, 1.0), (2, 2.5)])
def test_an_earlier_threshold_is_carried_over_stricter_and_only_once(tmp_path, command, version, carried):
    with_header(KEPT / f"version{version}-default.template", tmp_path / "old", {"threshold": 4.0})
    load(tmp_path / "old").save(tmp_path / "new")
    for name in ("old", "new"):
        template = load(tmp_path / name)
        assert template.threshold == carried and "Calibrate it again" in template.notes[-1]
    assert "Calibrate it again" in command("verify", "old", KEPT / "genuine.csv").out
    assert not any("Calibrate" in note for note in template.with_threshold(3).notes)


def test_strict_is_never_looser_than_the_templates_own_threshold(template):
    assert [template.with_threshold(own).limit("strict") for own in (-1, 9)] == [-1, template.limit("strict")]


def test_sittings_go_by_the_dates_of_signing_and_are_stored(tmp_path):
    hours = [(1, 23), (1, 23), (2, 1), (9, 12)]
    signed = [Signature(**own, signed=datetime(2024, 5, *hour)) for own, hour in zip(GENUINE, hours)]
    first = enroll(signed[:3])
    first.updated(signed[3:], insist=True).save(tmp_path / "t")
    assert (first.sittings, load(tmp_path / "t").sittings, load(tmp_path / "t").without(3).sittings) == (1, 2, 1)
    assert load(KEPT / "version3-default.template").sittings == 2


def test_the_command_says_how_to_add_a_second_sitting_until_there_is_one(command):
    for k, table in enumerate([*GENUINE[:6], FORGED[0]]):
        pd.DataFrame(table).to_csv(f"{k}.csv", index=False)
        os.utime(f"{k}.csv", (0, 1.7e9 + 86_400 * (k > 4)))
    advice = "warpwise enroll FILES --add --out 'my own'"
    assert advice in command("enroll", *(f"{k}.csv" for k in range(5)), "--out", "my own").out
    assert advice in command("verify", "my own", "6.csv").out
    assert "0.csv would give two identical references" in command("enroll", "0.csv", "--add", "--out", "my own").err
    assert "sitting" not in command("verify", "my own", "0.csv").out  # More references would not let a replay in.
    assert "sitting" not in command("enroll", "5.csv", "--add", "--out", "my own").out


def test_a_level_pressure_counts_against_a_writer_whose_own_swings(template):
    own = GENUINE[7]
    level = own | {"pressure": np.where(own["pressure"] > 0, 500 + own["pressure"] / 20, 0)}
    terms = [template._habit.terms(trace_of(Signature(**table), template.channels))[0] for table in (own, level)]
    assert terms[0]["pressure"] == 0 < terms[1]["pressure"]


def test_damaged_and_newer_templates_are_named(tmp_path):
    source, file = KEPT / "version1-default.template", tmp_path / "bad.template"
    whole = source.read_bytes()
    for content in (whole[:-200], whole[:3000] + b"xx" + whole[3002:], b"x,y\n1,2\n"):
        file.write_bytes(content)
        with pytest.raises(ww.WarpwiseError, match=r"bad\.template is damaged"):
            load(file)
    for change, words in (({"version": 4}, "newer"), ({"method": "x"}, "damaged"), ({"threshold": "x"}, "damaged")):
        with_header(source, file, change)
        with pytest.raises(ww.WarpwiseError, match=words):
            load(file)


def write_svc(file, table):
    table = pd.DataFrame(table).query("pressure > 0")
    table = table.assign(button=(table.time.diff() == 10).astype(int), azimuth=900, altitude=500)
    rows = table[["x", "y", "time", "button", "azimuth", "altitude", "pressure"]].astype(int)
    file.write_text(f"{len(rows)}\n" + rows.to_csv(sep=" ", header=False, index=False))


def write_hwr(file, table):
    rows = np.c_[table["x"], table["y"], table["pressure"]]
    np.savetxt(file, resampled(rows, 2 * len(rows) - 1), "%.1f")


def write_mobisig(file, table):
    pd.DataFrame(table).query("pressure > 0").rename(columns={"time": "timestamp"}).assign(gyrox=0.1).to_csv(
        file, index=False
    )


def test_formats_agree(template, tmp_path):
    own = GENUINE[8]
    write_svc(tmp_path / "a.TXT", own)
    write_hwr(tmp_path / "a.HWR", own)
    write_mobisig(tmp_path / "a.csv", own)
    table = pd.DataFrame(own).rename(columns={"x": "X [mm]", "time": "Time (s)"})
    table.assign(**{"Time (s)": own["time"] / 1000}).to_csv(tmp_path / "b.csv", sep=";", decimal=",")
    pd.DataFrame(part(own, slice(None, None, 2))).rename(columns={"time": "Zeit"}).to_csv(tmp_path / "d.csv")
    assert read(tmp_path / "d.csv").time[1] == 0.02
    for name in ("a.TXT", "a.HWR", "a.csv", "b.csv"):
        assert template.verify(read(tmp_path / name)).score == pytest.approx(template.verify(own).score, abs=1)
    (tmp_path / "c.txt").write_text("1 2 3\n4 5 7\n")
    with pytest.raises(ww.WarpwiseError, match="Add a header"):
        read(tmp_path / "c.txt")


def test_enrol_and_verify_from_the_command(command):
    for name, table in zip("abcdef", [*GENUINE[:5], FORGED[0]]):
        pd.DataFrame(table).to_csv(f"{name}.csv", index=False)
    enrol = ["enroll", "a.csv", "b.csv", "c.csv", "--out", "t"]
    assert "Five references are advised" in command(*enrol).out
    assert "--replace" in command(*enrol).err
    assert "4 references" in command("enroll", "d.csv", "--out", "t", "--add").out
    assert "--insist" in command("enroll", "f.csv", "--out", "t", "--add").err
    assert "4: f.csv" in command("enroll", "f.csv", "--out", "t", "--add", "--insist").out
    assert "4 references" in command("enroll", "--remove", "f.csv", "--out", "t").out
    assert command("verify", "t", "e.csv").code == 0
    both = command("verify", "t", "e.csv", "f.csv", "a.csv", "--json", "--plot", "p.png")
    assert both.code == 1 and [v["accepted"] for v in json.loads(both.out)["verdicts"]] == [True, False, False]
    assert command("verify", "a.csv", "e.csv").code == command("verify", "t", "none.csv").code == 2


LAYOUTS = {  # how to write, and the names of genuine signature n and of forgery n of writer w
    "SVC2004": (write_svc, lambda w, n: f"U{w}S{n}.TXT", lambda w, n: f"U{w}S{n + 20}.TXT", 8),
    "MOBISIG": (
        write_mobisig,
        lambda w, n: f"USER{w}/SIGN_GEN_USER{w}_USER{w}_{n}.csv",
        lambda w, n: f"USER{w}/SIGN_FOR_USER{w}_USER9_{n}.csv",
        3,
    ),
    "SigComp2011 test set": (
        write_hwr,
        lambda w, n: f"{'Reference(9)' if n < 7 else 'Questioned(9)'}/00{w}/{n:02}_00{w}.HWR",
        lambda w, n: f"Questioned(9)/00{w}/{n:02}_0114{'_' * (n % 2)}00{w}.HWR",
        12,
    ),
    "SigComp2011 training set": (
        write_hwr,
        lambda w, n: f"Online Genuine/00{w}_{n:02}.HWR",
        lambda w, n: f"Online Forgeries/0119{'_' * (n % 2)}00{w}_{n}.HWR",
        6,
    ),
    "a set of your own": (write_mobisig, lambda w, n: f"w{w}/genuine/{n}.csv", lambda w, n: f"w{w}/forged/{n}.csv", 13),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_evaluate_recognises_each_layout(command, layout):
    write, genuine_name, forged_name, tested = LAYOUTS[layout]
    for w in (1, 2):
        genuine, forged = ww.datasets.signatures(18, seed=w)
        for name, tables in ((genuine_name, genuine), (forged_name, forged[:5])):
            for n, table in enumerate(tables, 1):
                (file := Path("set", name(w, n))).parent.mkdir(parents=True, exist_ok=True)
                write(file, table)
    pictures = ["--plot", "det.png", "--writer-plot", "writer.png"] * (layout == "SVC2004")
    summary = json.loads(command("evaluate", "set", "--draws", 1, "--false-accept", 0.2, "--json", *pictures).out)
    assert (summary["set"], summary["genuine"], summary["skilled"]["count"]) == (layout, 2 * tested, 10)
    assert summary["skilled"]["eer"] < 0.15 and summary["random"]["default"]["false_accept"] == 0
    assert summary["chosen"]["false_accept"] == 0.1


def test_the_svc2004_sample(data):
    skilled = ww.signatures.evaluate(data / "svc2004/sample", draws=1).summary()["skilled"]
    assert skilled["default"]["false_accept"] <= 0.1 and skilled["default"]["false_reject"] <= 0.15
