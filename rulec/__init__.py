"""Compile tabletop house rules into Python resolvers, printable sheets and exact odds."""
