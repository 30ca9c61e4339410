"""Matches that the release bb90c0f played, kept so that no change to a feature or an action goes unnoticed."""

import gzip
from pathlib import Path

import msgpack

FIXTURES = Path(__file__).parents[1] / "fixtures"
MATCHES = msgpack.unpackb(gzip.decompress((FIXTURES / "release" / "matches.msgpack.gz").read_bytes()))
"""By title: a `bundle`, and `exchanges` of a `message`, its `reply`, and the features and intent that it `fed`."""
IN_FLOATS = [title for title, match in MATCHES.items() if match["bundle"].startswith("release/")]
