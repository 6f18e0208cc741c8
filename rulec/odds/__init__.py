"""Exact odds: the IR's random nodes interpreted over distributions."""

from rulec.odds.budget import TooBig
from rulec.odds.distribution import Distribution
from rulec.odds.engine import Engine

__all__ = ["Distribution", "Engine", "TooBig"]
