"""`warpwise demo`."""

import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from warpwise.cli.align import align
from warpwise.cli.compare import compare
from warpwise.cli.find import find
from warpwise.cli.retime import retime
from warpwise.cli.separate import separate
from warpwise.cli.signatures import Rejected, enroll, verify
from warpwise.cli.sync import sync
from warpwise.core.shell import command_line


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to leave the files. An existing one is kept.")] = Path(
        "warpwise-demo"
    ),
) -> None:
    """Generate example recordings, work on them, and leave the files and pictures in a new folder."""
    folder = _new_folder(folder)
    _one_walk(folder)
    _pulses(folder)
    _filmed(folder)
    _align(folder)
    _edited(folder)
    _separate(folder)
    _compare(folder)
    _find(folder)
    _verify(folder)
    print(f"\nThe files and pictures are in {folder}")


def _new_folder(wanted: Path) -> Path:
    """The wanted folder if it is new or empty, a numbered one if not, and a temporary one where none can be made."""
    folder, number = wanted, 1
    while folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        number += 1
        folder = wanted.resolve().with_name(f"{wanted.resolve().name}-{number}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return Path(tempfile.mkdtemp(prefix="warpwise-demo-"))
    return folder


def _show(title: str, *words: object) -> None:
    print(f"\n{title}\n$ warpwise {command_line(words)}", flush=True)


def _one_walk(folder: Path) -> None:
    import numpy as np

    from warpwise.core.writing import write_all
    from warpwise.datasets import three_devices
    from warpwise.io.export import table_writer

    files = mocap, shoe, _ = [folder / name for name in ("mocap.csv", "shoe.csv", "ankle.csv")]
    channels = ["pitch [deg]", "height [mm]"], ["gyro_y [deg/s]", "gyro_z [deg/s]"], ["angle [deg]"]
    tables = [
        {"time [s]": np.arange(len(values)) / rate, **dict(zip(names, values.T.round(2)))}
        for (values, rate, _), names in zip(three_devices(), channels)
    ]
    write_all({file: table_writer(table) for file, table in zip(files, tables)})

    out, plot = folder / "walk-joined.csv", folder / "walk-joined.png"
    title = "One walk, by motion capture and by a sensor on the shoe that was switched on later:"
    _show(title, "align", mocap, shoe, "--out", out, "--plot", plot)
    align(str(mocap), str(shoe), out=out, plot=plot)

    out, plot = folder / "walk-synced.csv", folder / "walk-synced.png"
    _show("With a third device, which lost some packets:", "sync", *files, "--out", out, "--plot", plot)
    sync([str(file) for file in files], out=out, plot=plot)


def _pulses(folder: Path) -> None:
    import numpy as np

    from warpwise.core.writing import write_all
    from warpwise.datasets import pulses_and_licks
    from warpwise.io.export import table_writer

    line, log = pulses_and_licks()
    rig, box, plot = (folder / name for name in ("rig.csv", "box.csv", "pulses.png"))
    tables = {
        rig: {"time [s]": np.arange(len(line)) / 500, "TTL [V]": line.values[:, 0].round(2)},
        box: {"time [s]": log.times.round(4), "event": log.labels["event"]},
    }
    write_all({file: table_writer(table) for file, table in tables.items()})
    _show("A line of pulses, and a box that lists most of them among its licks:", "sync", rig, box, "--plot", plot)
    sync([str(rig), str(box)], plot=plot)


def _filmed(folder: Path) -> None:
    from warpwise.core.writing import write_all

    if not (find_spec("av") and find_spec("soundfile")):
        print('\nFor video too, run this in the project\'s folder: pip install ".[video]"')
        return
    from warpwise.cli.demo_video import session

    write_all(writers := session(folder))
    *files, notes = writers
    cut, maps, plot, out = (folder / name for name in ("cut", "maps", "filmed.png", "notes-retimed.csv"))
    title = "A waving hand, by two cameras, a sensor on its wrist and a sound recorder:"
    _show(title, "sync", *files, "--trim", cut, "--maps", maps, "--plot", plot)
    sync([str(file) for file in files], trim=cut, maps=maps, plot=plot)
    _show("Notes that were taken on the sensor's clock:", "retime", maps / "imu.json", notes, "--out", out)
    retime(maps / "imu.json", str(notes), out)


def _align(folder: Path) -> None:
    import numpy as np

    from warpwise.core.writing import write_all
    from warpwise.datasets import camera_and_wrist
    from warpwise.io.export import table_writer

    pair = camera_and_wrist()
    camera, wrist, out, plot = (folder / name for name in ("camera.csv", "wrist.csv", "aligned.csv", "aligned.png"))
    seen = {"time [s]": (np.arange(len(pair.x)) / 60).round(4), **dict(zip(["hand_x", "hand_y"], pair.x.T.round(2)))}
    felt = {"time [ms]": 20 * np.arange(len(pair.y)), **dict(zip(["ax", "ay", "az"], pair.y.T.round(3)))}
    felt["phase"] = np.array(["reach", "lift", "return"])[(3 * pair.x_index / len(pair.x)).astype(int)]
    write_all({camera: table_writer(seen), wrist: table_writer(felt)})
    _show(
        "One gesture, seen by a camera and felt by a wrist sensor:",
        "align",
        camera,
        wrist,
        "--out",
        out,
        "--plot",
        plot,
    )
    align(str(camera), str(wrist), out=out, plot=plot)


def _edited(folder: Path) -> None:
    import numpy as np

    from warpwise.core.notes import PITCH_CLASSES
    from warpwise.core.writing import write_all
    from warpwise.datasets import two_performances
    from warpwise.io.export import table_writer

    first, second, plot = (folder / name for name in ("take1.csv", "take2.csv", "edited.png"))
    tables = [
        {"time [s]": np.arange(len(take)) / 20, **dict(zip(PITCH_CLASSES, take.T.round(3)))}
        for take in two_performances()[:2]
    ]
    write_all({file: table_writer(table) for file, table in zip((first, second), tables)})
    _show("Two performances of a tune, the second with a repeat and a cut:", "align", first, second, "--plot", plot)
    align(str(first), str(second), plot=plot)


def _separate(folder: Path) -> None:
    from warpwise.core.writing import write_all
    from warpwise.datasets import gait_cycles
    from warpwise.io.export import table_writer

    strides, out, plot = folder / "strides", folder / "separated", folder / "separated.png"
    tables = [{"knee": angles[:, 0].round(1), "hip": angles[:, 1].round(1)} for angles in gait_cycles()]
    write_all({strides / f"stride{k}.csv": table_writer(table) for k, table in enumerate(tables)})
    _show(
        "Twenty strides, among them one with a stiff knee and a slow one:",
        "separate",
        strides,
        "--out",
        out,
        "--plot",
        plot,
    )
    separate([strides], out=out, plot=plot)


def _compare(folder: Path) -> None:
    from warpwise.core.writing import write_all
    from warpwise.datasets import two_clinics
    from warpwise.io.export import table_writer

    groups, plot = two_clinics(), folder / "compared.png"
    tables = {
        folder / group / f"person{k}.csv": {"knee": angles[:, 0].round(1), "hip": angles[:, 1].round(1)}
        for group, strides in groups.items()
        for k, angles in enumerate(strides)
    }
    design: dict = {
        "file": [file.relative_to(folder).as_posix() for file in tables],
        "group": [file.parent.name for file in tables],
        "speed [m/s]": [round(130 / len(table["knee"]), 2) for table in tables.values()],
    }
    write_all({file: table_writer(table) for file, table in (tables | {folder / "design.csv": design}).items()})
    folders = [folder / group for group in groups]
    _show("A stride from each of twelve controls and twelve patients:", "compare", *folders, "--plot", plot)
    compare(folders, plot=plot)


def _find(folder: Path) -> None:
    import numpy as np

    from warpwise.core.writing import write_all
    from warpwise.datasets import gait_cycles
    from warpwise.io.export import table_writer

    pattern, walk, plot = folder / "strides" / "stride4.csv", folder / "long-walk.csv", folder / "found.png"
    knee, hip = np.vstack([stride for seed in (1, 2) for stride in gait_cycles(15, seed=seed)]).T.round(1)
    write_all({walk: table_writer({"time [s]": np.arange(len(knee)) / 100, "knee": knee, "hip": hip})})
    _show("The stride with the stiff knee, looked for in a walk that has two:", "find", pattern, walk, "--plot", plot)
    find(str(pattern), str(walk), plot=plot)


def _verify(folder: Path) -> None:
    from warpwise.core.writing import write_all
    from warpwise.datasets import signatures
    from warpwise.io.export import table_writer

    genuine, forged = signatures()
    references, template, plot = folder / "references", folder / "writer.template", folder / "verified.png"
    questioned = {folder / "genuine.csv": genuine[5], folder / "forgery.csv": forged[0]}
    tables = {references / f"signature{k}.csv": table for k, table in enumerate(genuine[:5])} | questioned
    write_all({file: table_writer(table) for file, table in tables.items()})
    _show("Five signatures of an invented writer:", "enroll", references, "--out", template)
    enroll(template, [references])
    _show("A sixth, and a forgery:", "verify", template, *questioned, "--plot", plot)
    with suppress(Rejected):  # The forgery is meant to be rejected.
        verify(template, list(questioned), plot=plot)
