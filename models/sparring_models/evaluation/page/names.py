"""What the page calls the keys of a study's figures."""

from typing import NamedTuple

from sparring_models.evaluation.bar import Bar
from sparring_models.evaluation.page.parts import TIMES, amount, span
from sparring_models.evaluation.study import HUMAN, RECORDED


class Measure(NamedTuple):
    name: str
    unit: str


CHECKS = {
    "view": Measure("Spotted by its aim", "%"),
    "keys": Measure("Spotted by its keys and trigger", "%"),
    "error": Measure("Aim error, against people's", TIMES),
    "energy": Measure("Turning energy, against people's", TIMES),
}
TOPICS = {"view": "aim movement", "keys": "key presses", "error": "aim error", "energy": "turning energy"}
KINDS = {
    "fight": "2 s of a fight",
    "long_fight": "4 s of a fight",
    "first_hit": "the 1.5 s before a first hit",
    "fight_at_30_hz": "2 s of a fight, resampled",
}
ASPECTS = {"view": "aim", "keys": "keys and trigger", "both": "aim, keys and trigger"}
JUDGES = {
    "new_players": "a judge new to the player",
    "statistics": "a judge that knows the player",
    "sequences": "a judge of every tick",
}
DRILLS = {
    "standing_acquired": Measure("Finds the target, standing", "%"),
    "standing_error_deg": Measure("Error, standing", "°"),
    "standing_offset_deg": Measure("Constant offset, standing", "°"),
    "moving_acquired": Measure("Finds the target, strafing", "%"),
    "moving_error_deg": Measure("Error, strafing", "°"),
    "60_m_error_deg": Measure("Error at 60 m", "°"),
    "turn_recovered": Measure("Recovers from a 120° turn", "%"),
    "shove_recovered": Measure("Recovers from a 5 m shove", "%"),
    "sky_recovered": Measure("Recovers from facing the sky", "%"),
}
HABITS = {
    "turn_speed_deg_s": Measure("Turn speed", "°/s"),
    "jump_per_min": Measure("Jumps", "/min"),
    "crouch_per_min": Measure("Crouches", "/min"),
    "sprint_per_min": Measure("Sprints", "/min"),
    "aim_down_sights_per_min": Measure("Aims down sights", "/min"),
    "still_share": Measure("Time at rest, left-right", "%"),
    "pitch_share": Measure("Share of turning that is up-down", "%"),
    "trigger_share": Measure("Time with the trigger down", "%"),
    "strafe_share": Measure("Time strafing", "%"),
}


def shown(name: str) -> str:
    return RECORDED if name == HUMAN else name


def capital(words: str) -> str:
    return words[0].upper() + words[1:]


def limits(bar: Bar, unit: str) -> str:
    if not bar.least:
        return f"at most {amount(bar.most, unit).replace('.00', '')}"
    return f"at least {amount(bar.least, unit)}" if bar.most == 1 else span(bar, unit)
