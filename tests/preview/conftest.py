import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from rulec.preview.live import Live
from rulec.preview.server import Server
from rulec.preview.watching import wait_for_change


@pytest.fixture
def serve(write):
    """Previews a rulebook on a free loopback port, in a folder that holds the tour."""
    shutil.copytree(Path(__file__).parents[2] / "docs/tour", ".", dirs_exist_ok=True)
    with ExitStack() as ending:

        def start(path):
            live, stop = Live(Path(path)), threading.Event()
            server = ending.enter_context(Server(live, 0))

            def follow():
                while wait_for_change(live.loader, stop):
                    live.reload()

            for work in (follow, lambda: server.serve_forever(0.02)):
                thread = threading.Thread(target=work)
                thread.start()
                ending.callback(thread.join)
            ending.callback(server.shutdown)
            ending.callback(stop.set)
            return server

        yield start
