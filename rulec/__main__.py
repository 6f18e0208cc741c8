"""Lets `python -m rulec` stand for the `rulec` command."""

from rulec.cli import main

if __name__ == "__main__":
    main(prog_name="rulec")
