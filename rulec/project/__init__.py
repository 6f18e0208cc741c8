"""The one layer that touches the user's files: it finds and loads rulebooks, and writes what is built from them."""

from rulec.project.book import Book, open_book

__all__ = ["Book", "open_book"]
