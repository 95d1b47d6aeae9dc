"""Reads code that is given to an interpreter on its command line. Nothing is ever run."""
