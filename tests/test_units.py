"""Units in channels' names, and what converts one to another."""

import subprocess
import sys

import numpy as np
import pytest

import warpwise as ww
from warpwise.core.names import bare_name, unit_in
from warpwise.core.units import conversion


@pytest.mark.parametrize(
    ("unit", "into", "factor"),
    [
        ("mV", "µV", 1000),
        ("mv", "uV", 1000),
        ("Millivolts", "microvolts", 1000),
        ("g", "m/s^2", 9.80665),
        ("mg", "m/(s^2)", 9.80665e-3),
        ("g/64", "G", 1 / 64),
        ("g", "kg", 1e-3),
        ("G", "mT", 0.1),
        ("°/s", "rad s-1", np.pi / 180),
        ("rpm", "dps", 6),
        ("N.mm", "Nm", 1e-3),
        ("ntmm", "N·m", 1e-3),
        ("cmH2O", "kPa", 0.0980665),
        ("ft", "M", 0.3048),
        ("MM", "mm", 1),
        ("kcal", "joules", 4184),
        ("Deg C", "°C", 1),
        ("Alice", "Carol", 1),
        ("L", "R", 1),
        ("-", "mm", 1),
    ],
)
def test_a_factor_converts(unit, into, factor):
    assert conversion(unit, into) == pytest.approx((factor, 0))


@pytest.mark.parametrize(
    ("unit", "into"),
    [
        ("mm", "ms"),
        ("mW", "MW"),
        ("kg", "m/s²"),
        ("rad/s", "Hz"),
        ("deg", "%"),
        ("px", "mm"),
        ("dB", "%"),
        ("millivolts", "Mikrovolt"),
        ("9**9**9**9 m", "mm"),
        ("m^9^9^9^9", "mm"),
        ("m/(", "m"),
    ],
)
def test_nothing_converts(unit, into):
    assert conversion(unit, into) is None


def test_temperatures_are_shifted_too():
    celsius = np.array([0.0, 37, 100])
    x, y = (ww.Recording(own, names=[name]) for own, name in ((celsius, "T [°C]"), (1.8 * celsius + 32, "T (deg F)")))
    assert ww.dtw_distance(x, y) < 1e-9 and y.values[0] == 32


def test_a_unit_counts_beside_a_remark():
    x, y = (ww.Recording([size, 2 * size], names=["p (left)"], units=[unit]) for size, unit in ((1, "m"), (100, "cm")))
    assert ww.dtw_distance(x, y) < 1e-9


@pytest.mark.parametrize(
    ("name", "bare", "unit"),
    [
        ("Acc (m/(s^2))", "acc", "m/(s^2)"),
        ("knee [deg]_y", "knee_y", "deg"),
        ("knee (left)", "knee", ""),
        ("Temp, °C (LGR S/N: 5501)", "temp", "°C"),
        ("EMG (2)", "emg", ""),
        ("Smith, J", "smith, j", ""),
    ],
)
def test_what_a_name_gives(name, bare, unit):
    assert (bare_name(name), unit_in(name)) == (bare, unit)


def test_pint_is_imported_only_when_units_differ(tmp_path):
    (file := tmp_path / "a.csv").write_text("time [s],a [mV]\n0,1\n1,3\n2,2\n")
    code = "import sys, warpwise as ww; ww.read_collection(sys.argv[1:] * 2); assert 'pint' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, file], check=True)
