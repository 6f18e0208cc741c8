"""Waits for a save to any file that a rulebook uses."""

import threading

from watchfiles import watch

from rulec.project.loader import FileLoader

_GLANCE_MS = 250


def wait_for_change(loader: FileLoader, stop: threading.Event) -> bool:
    """Wait until a file differs from what a loader saw, or give False once `stop` is set.

    Folders are watched, since editors replace a file to save it. The system's events only wake this up: it also looks
    now and then, which catches a save made before the watch began, and drives that send no events.
    """
    try:
        events = watch(
            *loader.folders(),
            watch_filter=None,
            recursive=False,
            debounce=200,
            step=30,
            rust_timeout=_GLANCE_MS,
            yield_on_timeout=True,
            stop_event=stop,
        )
        return any(loader.is_stale() for _ in events)
    except (OSError, RuntimeError):  # The system has no watches left, or a folder has gone.
        while not stop.wait(_GLANCE_MS / 1000):
            if loader.is_stale():
                return True
        return False
