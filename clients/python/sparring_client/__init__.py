"""The Python client for a Sparring bot server."""

from sparring_client.client import Client
from sparring_client.types import Action, BotState, ClientError, Controls, Fault, MapInfo, ModelInfo, Route

__all__ = ["Action", "BotState", "Client", "ClientError", "Controls", "Fault", "MapInfo", "ModelInfo", "Route"]
