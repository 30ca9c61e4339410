"""Recorded fights for Spot the bot."""

from sparring.protocol import columns as c
from sparring.protocol.journal import Entry, Person, pack_entry, pack_header
from tests.support import players


def write_journal(path, seeds, seconds=4):
    """A fight for each seed, as a server records it."""
    entries = [pack_header()]
    for seed in seeds:
        played = players.episode("ana", seconds, seed)
        played.states[:, c.ID] = 0
        for time_s, row in zip(played.time_s, played.states, strict=True):
            entry = Entry(time_s, [Person("ana", played.name)], row[None], [(0, 1, None)], "source", 1)
            entries.append(pack_entry(entry))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"".join(entries))
    return path
