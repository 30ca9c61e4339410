"""What a server's matches share in order to navigate: the maps, and the process that plans on them."""

from collections.abc import Sequence
from typing import Any

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol.engines import Convention
from sparring.protocol.faults import BotFault
from sparring.protocol.navigation import Order


class Guide:
    def set(self, order: Order, seed: int, identity: str) -> BotFault | None:
        raise NotImplementedError

    def forget(self, bot: int) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def before(self, time_s: float, states: Array) -> None:
        raise NotImplementedError

    def after(self, states: Array, views: Array, inputs: Array) -> list[dict[str, Any]]:
        raise NotImplementedError


class Navigation:
    descriptions: list[dict[str, Any]]

    def __init__(self, specs: Sequence[str]) -> None:
        raise SparringError("--map: this server cannot navigate yet")

    def start(self) -> None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def guide(self, convention: Convention) -> Guide:
        raise NotImplementedError
