"""The alert rules and the dashboard."""

import json
import re
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from sparring.local import http_get, local_server
from tests.deploy.programs import DEPLOY, run

ALERTS = DEPLOY / "chart" / "alerts.yaml"
CASES = Path(__file__).with_name("alerts_test.yaml")
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((DEPLOY / "compose" / "grafana" / "dashboard.json").read_text())
PANEL_QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
QUERIES = [
    *(rule["expr"] for rule in RULES),
    *PANEL_QUERIES,
    DASHBOARD["templating"]["list"][1]["query"],
    yaml.safe_load((DEPLOY / "prometheus-adapter.yaml").read_text())["rules"]["custom"][0]["seriesQuery"],
]


def test_the_rules_are_valid():
    assert f"{len(RULES)} rules found" in run("promtool", "check", "rules", "--lint-fatal", ALERTS)


def test_every_alert_fires_when_it_should_and_only_then():
    checks = [check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case["alert_rule_test"]]
    assert {check["alertname"] for check in checks if "exp_alerts" in check} == {rule["alert"] for rule in RULES}
    run("promtool", "test", "rules", CASES)


def test_the_dashboards_queries_are_valid(tmp_path):
    rules = [
        {"record": f"panel{number}", "expr": query.replace("$__rate_interval", "1m")}
        for number, query in enumerate(PANEL_QUERIES)
    ]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run("promtool", "check", "rules", tmp_path / "rules.yaml")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_new_server_already_exports_every_series_that_is_queried(workers):
    """A counter that first appears at 1 has not increased, so its alert would miss the first event."""
    with local_server("--workers", workers) as (url, _):
        families = text_string_to_metric_families(http_get(url, "/metrics"))
    samples = [sample for family in families for sample in family.samples]
    exported = {sample.name for sample in samples}
    exported |= {(sample.name, *label) for sample in samples for label in sample.labels.items()}

    queried = set()
    for name, matchers in re.findall(r"\b((?:sparring|process)_\w+)(?:{(.*?)})?", "\n".join(QUERIES)):
        queried.add(name)
        for label, values in re.findall(r'(\w+)=~?"([\w|]+)"', matchers):
            queried |= {(name, label, value) for value in values.split("|")}
    assert {"sparring_bots", ("sparring_refusals_total", "reason", "connections")} <= queried
    assert queried - exported == set()
