"""From the controls in a message to a bot's own. server/core/controls.cpp acts on them."""

from collections.abc import Mapping

from sparring import _core
from sparring.aim.manifest import Manifest
from sparring.protocol.buttons import by_number
from sparring.protocol.messages import CarriedWeapon, Controls, Weapon

LIFTS = {
    "head": (0.42, 0.42),
    "chest": (0.15, 0.15),
    "centre": (0.0, 0.0),
    "center": (0.0, 0.0),
    "legs": (-0.3, -0.3),
    "head_to_chest": (0.42, 0.15),
}
"""The aim point in target heights above the centre, at the start of a spray and once it is under way."""


def default_controls(manifest: Manifest) -> _core.Controls:
    """Buttons that the model lacks get a threshold that is never reached."""
    own = _core.Controls()
    own.thresholds = [1] * len(own.thresholds)
    set_thresholds(own, manifest, {name: manifest.thresholds.get(name, 0.5) for name in manifest.buttons})
    return own


def set_thresholds(own: _core.Controls, manifest: Manifest, given: Mapping[str, float]) -> None:
    thresholds = own.thresholds
    for number, name in enumerate(by_number(manifest.buttons)):
        thresholds[number] = given.get(name, thresholds[number])
    own.thresholds = thresholds


def apply_controls(own: _core.Controls, given: Controls, metres: float = 1) -> None:
    """Change what a message gave, but for the identity, thresholds and map. `metres` are in a unit of its own."""
    if "skill" in given.model_fields_set:
        own.skill = given.skill
    if "max_turn_deg_s" in given.model_fields_set:
        own.max_turn_deg_s = given.max_turn_deg_s
    if given.reaction_ms is not None:
        own.reaction_s = given.reaction_ms / 1000
    if given.hold_fire is not None:
        own.hold_fire = given.hold_fire
    if given.aim_point is not None:
        own.lifts = LIFTS[given.aim_point]
    named = given.model_fields_set
    if "weapons" in named:
        own.weapon = None if own.weapons and not given.weapons else own.weapon
        own.weapons = [_core_carried(weapon, metres) for weapon in given.weapons or ()]
    if "weapon" in named:
        own.weapon = _core_weapon(given.weapon, metres) if given.weapon else None
    if "team" in named:
        own.team = given.team
    if "field_of_view_deg" in named:
        own.field_of_view_deg = given.field_of_view_deg or _core.DEFAULT_FIELD_OF_VIEW_DEG
    if "kill_share" in named:
        own.kill_share = given.kill_share
    if "stance" in named:
        own.tactics.stance = _core.Stance[given.stance] if given.stance else None
    if "preferred_range" in named:
        own.tactics.preferred_range_m = given.preferred_range and given.preferred_range * metres
    if "urgency" in named:
        own.tactics.urgency = given.urgency
    if "movement" in named:
        own.tactics.movement = _core.Movement[given.movement] if given.movement else None


def _core_carried(weapon: CarriedWeapon, metres: float) -> _core.Carried:
    handling = _core_weapon(weapon, metres)
    return _core.Carried(weapon.id, handling, weapon.damage, weapon.spread_deg, weapon.draw_ms / 1000, weapon.ammo)


def _core_weapon(weapon: Weapon, metres: float) -> _core.Weapon:
    return _core.Weapon(
        trigger=_core.TriggerKind[weapon.trigger],
        refire_s=(weapon.refire_ms or 0) / 1000,
        charge_s=(weapon.charge_ms or 0) / 1000,
        speed_m_s=weapon.speed and weapon.speed * metres,
        gravity_m_s2=(weapon.gravity or 0) * metres,
        splash_m=(weapon.splash_radius or 0) * metres,
        range_m=weapon.range and weapon.range * metres,
    )
