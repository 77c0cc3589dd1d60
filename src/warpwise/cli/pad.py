"""`warpwise pad`."""

import socket
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from warpwise.core.errors import WarpwiseError


def pad(
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.", show_default=False)] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    templates: Annotated[
        Path | None, typer.Option(help="Where templates are kept. By default, with your settings.", metavar="FOLDER")
    ] = None,
) -> None:
    """Enrol and verify signatures in your browser, with a pen, a finger or a mouse."""
    try:
        import uvicorn

        from warpwise.pad.app import create_app
        from warpwise.pad.secret import kept_secret, page_leading_to
    except ModuleNotFoundError:
        raise WarpwiseError('The pad needs an extra. In the project\'s folder, run: pip install ".[pad]"') from None
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise WarpwiseError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    with listener:
        port, settings = listener.getsockname()[1], Path(typer.get_app_dir("warpwise"))
        folder, secret = templates or settings / "templates", kept_secret(settings)
        app, address = create_app(folder, port, secret), f"http://127.0.0.1:{port}/?token={secret}"
        _warm_up()
        print(f"The pad is at {address}")
        print("Keep that address to yourself: whoever has it can read the signatures while the pad runs.")
        print(f"Templates are kept in {folder}\nPress Ctrl-C to stop.", flush=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[page_leading_to(address, settings)], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", proxy_headers=False)
        uvicorn.Server(config).run([listener])


def _warm_up() -> None:
    """Any compiling happens now, and not while someone waits with a pen."""
    from warpwise import datasets, signatures

    genuine, _ = datasets.signatures(3)
    signatures.enroll(genuine[:2]).verify(genuine[2])
