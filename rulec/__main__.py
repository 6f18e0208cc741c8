"""The process behind `rulec` and `python -m rulec`."""

import atexit
import gc

GC_THRESHOLDS = (50_000, 20, 50)  # A compiler makes many objects and little garbage, so it looks less often.


def run() -> None:
    """Run the command."""
    gc.set_threshold(*GC_THRESHOLDS)
    atexit.register(gc.freeze)
    try:
        from rulec.cli import main
    except KeyboardInterrupt:  # The command is not yet there to catch it.
        raise SystemExit(130) from None
    main(prog_name="rulec")


if __name__ == "__main__":
    run()
