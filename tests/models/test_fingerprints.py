"""A bundle knows the play that it learned from."""

from dataclasses import replace

from sparring.aim.bundle import load_bundle
from sparring_models.recordings.fingerprint import fingerprints, was_learned
from sparring_models.recordings.load import load_recordings
from sparring_models.recordings.parquet import write_parquet
from tests.support.players import episode


def test_learned_play_is_known_after_conversion_and_renaming_and_other_play_is_not(tmp_path):
    played = [episode("ada", 8, seed) for seed in range(10)]
    parts = [replace(each, time_s=each.time_s[60:], states=each.states[60:]) for each in played[:5]]
    base = load_bundle("compact").manifest
    manifest = base.model_copy(update={"learned_from": fingerprints(parts[:2], fingerprints(parts[2:], {}))})
    write_parquet(tmp_path / "play.parquet", [replace(each, player="renamed") for each in played])
    assert was_learned(manifest, load_recordings([tmp_path])) == [True] * 5 + [False] * 5
    assert was_learned(base, played) is None
    assert was_learned(manifest, [episode("qw01", 8, 99)]) is None, "the base model may have learned it"
