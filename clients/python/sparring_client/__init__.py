"""The Python client for a Sparring bot server."""

from sparring_client.client import Client
from sparring_client.types import (
    Action,
    Actor,
    BotState,
    CarriedWeapon,
    ClientError,
    Controls,
    Fault,
    MapInfo,
    ModelInfo,
    Route,
    RouteAction,
    Weapon,
)

__all__ = [
    "Action",
    "Actor",
    "BotState",
    "CarriedWeapon",
    "Client",
    "ClientError",
    "Controls",
    "Fault",
    "MapInfo",
    "ModelInfo",
    "Route",
    "RouteAction",
    "Weapon",
]
