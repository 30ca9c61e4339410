"""What the readers yield: an episode, or as much of a long one as is held at a time."""

from dataclasses import dataclass, replace

from sparring.arrays import wrap_deg
from sparring.protocol import columns as c
from sparring_models.recordings.convention import Frame, as_sent
from sparring_models.recordings.episode import Declared, Episode


@dataclass(frozen=True)
class Origin:
    """The journal, table or folder of parts that some episodes come from."""

    name: str
    columns: frozenset[str]
    """Those that it has, or that were derived."""
    engine: str | None = None
    units_per_metre: float | None = None
    """What the user says that its numbers are in, if that is not what the file says."""
    converted: bool = False
    """Sparring wrote it."""
    sight_guessed: bool = False


@dataclass(frozen=True)
class Piece:
    origin: Origin
    stored: Episode
    """With its states as the file has them."""
    continues: bool = False
    """It is more of the episode of the piece before."""

    @property
    def declared(self) -> Declared | None:
        """The hello that it is read under. None is the recording format's axes."""
        origin, hello = self.origin, self.stored.hello
        if origin.engine:
            return Declared(origin.engine, origin.units_per_metre)
        return hello and Declared(hello.engine, origin.units_per_metre or hello.units_per_metre)

    def canonical(self) -> Episode:
        origin, episode = self.origin, self.stored
        if origin.engine or origin.units_per_metre:
            frame = Frame.of(*self.declared or (None, origin.units_per_metre))
            states = frame.canonical(as_sent(episode.states, episode.hello))
            return replace(episode, states=states, hello=episode.hello and self.declared)
        if episode.hello:
            return episode
        states = episode.states.copy()
        states[:, c.YAW] = wrap_deg(states[:, c.YAW])
        return replace(episode, states=states)
