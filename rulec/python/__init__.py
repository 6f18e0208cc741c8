"""The back end that writes a rulebook as a readable Python module."""

from rulec import ir


def module_source(book: ir.Rulebook, runtime: str = "._runtime") -> str:
    """A rulebook's module, which imports from the package `runtime`. Raises RulebookError if it nests too deeply."""
    from rulec.python.module import write_module  # It loads Jinja2, which running a rulebook in memory does not need.

    return write_module(book, runtime)


def runtime_files() -> dict[str, str]:
    """The text of each file of the runtime package, by name."""
    from importlib.resources import files

    found = sorted(files("rulec.runtime").iterdir(), key=lambda file: file.name)
    return {file.name: file.read_text(encoding="utf-8") for file in found if file.name.endswith(".py")}
