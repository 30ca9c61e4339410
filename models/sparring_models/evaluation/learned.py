"""Which recordings a model was trained on, as far as its bundle can tell."""

from collections.abc import Sequence
from typing import Literal

from sparring.aim.bundle import load_bundle
from sparring.aim.manifest import Manifest
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.recordings.fingerprint import ANYONE, fingerprints, was_learned
from sparring_models.training import holdout

Learned = Literal["yes", "no", "unknown"]
_SHARES = [twentieths / 20 for twentieths in range(11)]
"""A bundle does not say what share training held out. The least that fits is taken."""


def learned_each(manifest: Manifest, episodes: Sequence[Episode]) -> list[Learned]:
    """A bundle with no fingerprints still shows whom it never met, and no model learns from a validation split."""
    bundled = load_bundle("compact").manifest
    # The bundled model has no fingerprints to hand on, but whatever is fine-tuned from it keeps its credit.
    descends = all(line in manifest.credit for line in bundled.credit.splitlines())

    def learned(episode: Episode, listed: bool | None) -> Learned:
        public = bool(episode.credit) and episode.credit in bundled.credit and not is_stranger(bundled, episode)
        if listed or (descends and public and episode.split == "train"):
            return "yes"
        unseen = listed is False or episode.split == "validation" or is_stranger(manifest, episode)
        return "no" if unseen else "unknown"

    answers = {player: iter(was_learned(manifest, theirs) or []) for player, theirs in by_player(episodes).items()}
    return [learned(episode, next(answers[episode.player], None)) for episode in episodes]


def learned_any(manifest: Manifest, episodes: Sequence[Episode]) -> Learned:
    each = learned_each(manifest, episodes)
    return "yes" if "yes" in each else "unknown" if "unknown" in each else "no"


def is_stranger(manifest: Manifest, episode: Episode) -> bool:
    """By name. A model with no identities does not say whom it learned from."""
    names = {identity.name for identity in manifest.identities if not identity.held_out} | {*manifest.learned_from}
    return ANYONE not in names and episode.player not in names


def as_trained(manifest: Manifest, episodes: Sequence[Episode]) -> list[Episode]:
    """With the stretches that training held out cut free, as a validation split."""
    divided = {player: _divided(manifest, player, theirs) for player, theirs in by_player(episodes).items()}
    uncut = [episode for episode in episodes if not divided[episode.player]]
    return uncut + [piece for pieces in divided.values() for piece in pieces]


def _divided(manifest: Manifest, player: str, episodes: Sequence[Episode]) -> list[Episode]:
    """A piece of a learned episode may lack its fingerprints, so play is cut only where the rest of it has exactly
    the fingerprints that training left. Otherwise this is empty."""
    if player in manifest.learned_from and any(was_learned(manifest, episodes) or []):
        for share in _SHARES:
            training, held_out = holdout.divide(episodes, share)
            if training and fingerprints(training, {})[player] == manifest.learned_from[player]:
                return [*training, *held_out]
    return []
