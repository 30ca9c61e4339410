"""What programs are written against: commands and their flags, routes, metrics and Python signatures.

`python -m tests.release.interface` prints it as JSON, to be frozen at a release.
"""

import importlib
import inspect
import json
from typing import is_typeddict

import click
from prometheus_client.parser import text_string_to_metric_families

from sparring.cli import main
from sparring.local import http_get, local_server

PUBLIC = {
    "sparring_client": "Action BotState Client ClientError Controls Fault MapInfo ModelInfo Route",
    "sparring.aim.bundle": "Bundle BundleError load_bundle",
    "sparring.aim.features": "Frame Sight observe squash_turn",
    "sparring.aim.manifest": "Architecture Identity Manifest Sampling",
    "sparring.aim.plan": "Timing",
    "sparring.aim.pool": "Actions Pool",
    "sparring.aim.runner": "Runner",
    "sparring.errors": "SparringError",
    "sparring.local": "http_get local_server read_metrics",
    "sparring.navigation.maps": "load_map",
    "sparring.protocol.codec": "decode encode validate",
    "sparring.protocol.columns": "blank_states",
    "sparring.protocol.engines": "Convention",
    "sparring.protocol.faults": "ProtocolError",
    "sparring.protocol.messages": "Configure Controls Despawn Hello Spawn TickHeader",
    "sparring.protocol.replies": "action_columns",
    "sparring.protocol.tick": "Tick parse_tick",
    "sparring.serving.server": "serve",
    "sparring.settings": "Settings",
    "sparring_bench.load": "run_load",
    "sparring_bench.script": "Load",
    "sparring_bench.server": "http_get local_server read_metrics",
    "sparring_models.export.bundle": "export_run",
    "sparring_models.recordings.episode": "Episode",
    "sparring_models.recordings.load": "load_recordings",
}


def flags(command=main, path="sparring"):
    """A line for each command, and for each flag, environment variable and choice of it."""
    lines = [path]
    for option in command.params:
        lines += [f"{path} {name}" for name in (*option.opts, *option.secondary_opts)]
        lines += [f"{path} ${option.envvar}"] if option.envvar else []
        lines += [f"{path} {option.opts[0]} {choice}" for choice in getattr(option.type, "choices", ())]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            lines += flags(command.get_command(context, name), f"{path} {name}")
    return lines


def metrics(*options):
    """A line for each series of a new server."""
    with local_server(*options) as (url, _):
        families = list(text_string_to_metric_families(http_get(url, "/metrics")))
    return sorted(
        " ".join([family.type, sample.name, *(f"{key}={value}" for key, value in sorted(sample.labels.items()))])
        for family in families
        for sample in family.samples
    )


def signatures():
    """Each function's, class's and method's parameters, as their kind, name and default."""
    found = {}
    for module, names in PUBLIC.items():
        for name in names.split():
            value = getattr(importlib.import_module(module), name)
            if is_typeddict(value):
                found[f"{module}.{name}"] = [f"key {key} = optional" for key in value.__annotations__]
            elif inspect.isclass(value) and issubclass(value, Exception) and "__init__" not in vars(value):
                found[f"{module}.{name}"] = []
            else:
                found[f"{module}.{name}"] = _parameters(value)
            for member, method in vars(value).items() if inspect.isclass(value) else ():
                if not member.startswith("_") and (inspect.isfunction(method) or isinstance(method, property)):
                    found[f"{module}.{name}.{member}"] = [] if isinstance(method, property) else _parameters(method)
    return found


def _parameters(function):
    def default(value):
        return "required" if value is inspect.Parameter.empty else "a function" if callable(value) else repr(value)

    parameters = inspect.signature(function).parameters.values()
    return [f"{each.kind.name.lower()} {each.name} = {default(each.default)}" for each in parameters]


if __name__ == "__main__":
    interface = {"flags": flags(), "metrics": metrics(), "workers' metrics": metrics("--workers", "2")}
    print(json.dumps(interface | {"signatures": signatures()}, indent=1))
