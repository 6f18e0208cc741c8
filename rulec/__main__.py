"""The process behind `rulec` and `python -m rulec`."""

import atexit
import gc


def run() -> None:
    """Run the command. A compiler makes many objects and little garbage, so it looks for garbage less often."""
    gc.set_threshold(50_000, 20, 50)
    atexit.register(gc.freeze)
    try:
        from rulec.cli import main
    except KeyboardInterrupt:  # The command is not yet there to catch it.
        raise SystemExit(130) from None
    main(prog_name="rulec")


if __name__ == "__main__":
    run()
