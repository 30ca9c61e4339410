"""Links as the readers of games' files gather them, in the file's units."""

from collections.abc import Sequence

from sparring.arrays import Array
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.spec import Frame
from sparring.protocol.navigation import LinkKind

FileLink = tuple[LinkKind, Array, Array]


def canonical_links(links: Sequence[FileLink], frame: Frame) -> Links:
    distinct = {(kind, *start.round(), *end.round()): (kind, start, end) for kind, start, end in links}
    return Links.of([(kind, frame.canonical(start), frame.canonical(end)) for kind, start, end in distinct.values()])
