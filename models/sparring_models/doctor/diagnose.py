"""Runs the checks in order, each as far as the ones before it allow."""

from collections.abc import Sequence

import numpy as np

from sparring.protocol import columns as c
from sparring.protocol.engines import ENGINES
from sparring_models.doctor import angles, lengths
from sparring_models.doctor.findings import Diagnosis
from sparring_models.doctor.habits import NEAR_DEG, RADIAN, Compass, Habits, fit_compass
from sparring_models.doctor.play import Play
from sparring_models.recordings.convention import RECORDING
from sparring_models.recordings.episode import Declared, Episode
from sparring_models.recordings.table import MAX_GAP_S

MIN_MOMENTS, PLENTY_MOMENTS = 8, 30
PINNED_SHARE = 0.25
"""Nobody looks straight up or down for this much of a fight."""


def diagnose(episodes: Sequence[Episode], declared: Declared | None, units: float | None = None) -> Diagnosis:
    """Is `declared` the right hello for the game that sent these episodes? With none, a metre has `units`."""
    play = Play.of(episodes)
    diagnosis = Diagnosis(declared, play.duration_s, declared)
    if lacks_ticks(episodes):
        text = f"an episode's times are over {MAX_GAP_S} s apart, or each row is an episode"
        diagnosis.note("time", "wrong", text, "Send time in seconds, on every tick, and spawn a person once a life.")
        return diagnosis

    read = ENGINES[declared.engine] if declared else RECORDING
    engine, game = declared.engine if declared else None, None
    if not _angles_lost(episodes, play, diagnosis) and (compass := _compass(play, diagnosis)):
        play = play.only(compass.errors_deg(play) < NEAR_DEG)
        game = Habits.of_play(play, compass)
        angles.compare(game, Habits.of_engine(read), diagnosis)
        if declared or diagnosis.topics("wrong"):
            engine = angles.prescribe(game, engine, diagnosis) or engine

    stated = declared.units_per_metre if declared else units
    usual = ENGINES[engine].units_per_metre if engine else read.units_per_metre
    units = lengths.check_scale(play, stated or read.units_per_metre, stated or usual, diagnosis)
    lengths.check_velocities(play, diagnosis)
    if game:
        lengths.check_aim_height(play, game, units, diagnosis)
    if engine:
        diagnosis.hello = Declared(engine, None if units == usual and units != stated else units)
    elif units != (stated or usual):
        diagnosis.units_per_metre = units
    return diagnosis


def lacks_ticks(episodes: Sequence[Episode]) -> bool:
    """Nearly every episode is one instant."""
    instants = sum(1 + np.count_nonzero(np.diff(episode.time_s)) for episode in episodes)
    return bool(sum(len(episode.time_s) for episode in episodes) >= PLENTY_MOMENTS and len(episodes) > 0.9 * instants)


def _compass(play: Play, diagnosis: Diagnosis) -> Compass | None:
    if len(play.aims) < MIN_MOMENTS:
        text = "too little play: shoot at visible enemies for two minutes, sending target_id, visible and fire"
        diagnosis.note("aim", "unknown", text)
        return None
    fit = fit_compass(play)
    if fit.clear:
        diagnosis.note("aim", "ok", f"one reading of yaw puts {fit.share:.0%} of the aim on the target")
        return fit.compass
    if fit.share >= 0.5:
        diagnosis.note("aim", "unknown", "several readings of yaw fit: fight for longer, and face more directions")
    elif not play.shots.any():
        diagnosis.note("aim", "unknown", "there are no shots to tell when the player was aiming: send fire or fired")
    elif play.shots.sum() < PLENTY_MOMENTS or fit.share > 0.35:
        diagnosis.note("aim", "unknown", "too few shots are near the target: fight for longer, at the enemy sent")
    else:
        diagnosis.note(
            "aim",
            "wrong",
            f"no reading of yaw has the player facing the target in more than {fit.share:.0%} of shots",
            "Send eye and target as world positions in the same units, yaw as the camera's angle in the world, and as "
            "target the enemy that the player is fighting. Then check again.",
        )
    return None


def _angles_lost(episodes: Sequence[Episode], play: Play, diagnosis: Diagnosis) -> bool:
    """The server clamps pitch, so a journal of impossible angles no longer holds what the game sent."""
    pitch_deg = np.concatenate([each.states[each.states[:, c.TARGET_ID] >= 0, c.PITCH] for each in episodes])
    pinned = float((np.abs(pitch_deg) >= 90).mean()) if len(pitch_deg) else 0
    if pinned < PINNED_SHARE or len(play.aims) < MIN_MOMENTS:
        return False
    text = f"pitch is at or past straight up or down {pinned:.0%} of the time"
    sent_under = episodes[0].hello
    if sent_under and abs(ENGINES[sent_under.engine].degrees[1]) == RADIAN:
        up = play.flattest_axis
        others = [name for name, each in ENGINES.items() if each.axes[2] == up and name != sent_under.engine]
        instead = f" Or, as up looks like {'XYZ'[up]}, name the engine {' or '.join(others)}." if others else ""
        change = f"Send radians(yaw) and radians(pitch), and turn each reply back into degrees.{instead}"
        diagnosis.note("angle units", "wrong", f"{text}: it is in degrees, but is read as in radians", change)
    else:
        change = "Send pitch as the angle from the horizon, and see that yaw and pitch are not swapped."
        diagnosis.note("pitch range", "wrong", text, change)
    diagnosis.caveats.append("These angles were clamped on arrival, so record again to have their signs checked.")
    return True
