"""The Compose file as Compose itself reads it. Nothing here needs a Docker engine."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from tests.deploy.programs import DEPLOY, run

COMPOSE = DEPLOY / "compose"


def config(fails=False, **variables):
    env = {"SPARRING_TOKEN": "", "PUBLISH_ON": ""} | variables
    arguments = "--env-file", "/dev/null", "--file", COMPOSE / "compose.yaml", "config", "--format", "json"
    output = run("docker-compose", *arguments, fails=fails, env=env)
    return output if fails else json.loads(output)["services"]


def published(services):
    return {name: port["host_ip"] for name, service in services.items() for port in service.get("ports", [])}


@pytest.fixture(scope="module")
def services():
    return config(SPARRING_TOKEN="secret")


def test_nothing_starts_without_a_token():
    assert "SPARRING_TOKEN" in config(fails=True, PUBLISH_ON="0.0.0.0")


def test_everything_is_on_loopback_until_asked_and_then_only_the_balancer_is_not(services):
    assert published(services) == dict.fromkeys(["haproxy", "prometheus", "grafana"], "127.0.0.1")
    exposed = config(SPARRING_TOKEN="secret", PUBLISH_ON="0.0.0.0")
    assert published(exposed) == published(services) | {"haproxy": "0.0.0.0"}


def test_the_balancer_and_prometheus_name_the_replicas_and_each_has_the_token_and_time_to_drain(services):
    replicas = {f"{name}:8765": service for name, service in services.items() if "build" in service}
    balanced = [value for name, value in services["haproxy"]["environment"].items() if name.startswith("REPLICA")]
    scraped = yaml.safe_load((COMPOSE / "prometheus.yaml").read_text())["scrape_configs"][0]["static_configs"][0]
    assert list(replicas) == balanced == scraped["targets"]
    for replica in replicas.values():
        assert replica["environment"]["SPARRING_TOKEN"] == "secret"
        grace_s = int(re.fullmatch(r"(\d+)s", replica["stop_grace_period"])[1])
        assert grace_s > int(replica["environment"]["SPARRING_DRAIN_SECONDS"])


def test_the_mounted_files_exist_and_give_prometheus_a_valid_configuration(services, tmp_path):
    for name, service in services.items():
        for volume in service["volumes"]:
            if volume["type"] == "bind":
                target = tmp_path / name / Path(volume["target"]).relative_to("/")
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(volume["source"], target)
    assert "rules found" in run("promtool", "check", "config", tmp_path / "prometheus/etc/prometheus/prometheus.yml")
