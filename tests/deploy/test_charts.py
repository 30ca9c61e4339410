"""The Helm charts, rendered and held to Kubernetes's schemas."""

import json

import kubernetes_validate
import pytest
import yaml

from sparring.cli import serve
from sparring.local import http_get, local_server
from tests.deploy.programs import DEPLOY, run

OLDEST, NEWEST = "1.29", "1.33"
LEAST = {"image": {"repository": "registry.example/sparring"}, "token": {"secretName": "bots"}}
MOST = LEAST | {
    "tls": {"secretName": "certificate"},
    "workers": 4,
    "maxBots": 2_000_000,  # Helm prints a number this large as 2e+06 unless told not to
    "preStopSeconds": 7,
    "drainSeconds": 40,
    "extraArgs": ["--idle-seconds=60"],
    "models": {"serve": ["/models/our players", "paper"], "volume": {"persistentVolumeClaim": {"claimName": "m"}}},
    "maps": {"serve": ["/maps/a.obj?engine=source&units_per_metre=32"], "volume": {"configMap": {"name": "maps"}}},
    "service": {"type": "LoadBalancer", "port": 443, "annotations": {"internal": "true"}},
    "autoscaling": {"enabled": True, "botsPerPod": 1_000_000},
    "monitoring": {"serviceMonitor": True, "alerts": True, "labels": {"release": "prometheus"}},
    "nodeSelector": {"pool": "bots"},
    "tolerations": [{"key": "bots", "operator": "Exists"}],
}


@pytest.fixture
def render(tmp_path):
    def render(values, chart="chart", fails=False):
        (tmp_path / "values.json").write_text(json.dumps(values))
        options = "--kube-version", OLDEST, "--values", tmp_path / "values.json"
        output = run("helm", "template", "bots", DEPLOY / chart, *options, fails=fails)
        return output if fails else {resource["kind"]: resource for resource in yaml.safe_load_all(output)}

    return render


def pod_of(resources):
    pod = resources["Deployment"]["spec"]["template"]["spec"]
    return pod, pod["containers"][0]


def settings_of(container):
    """What `sparring serve` makes of the container's arguments."""
    command, *arguments = container["args"]
    assert command == serve.name
    return serve.make_context(command, arguments).params


def assert_valid(resource):
    for version in OLDEST, NEWEST:
        assert kubernetes_validate.validate(resource, version, strict=True) == version


@pytest.mark.parametrize(("values", "extra"), [(LEAST, []), (MOST, ["HorizontalPodAutoscaler"])])
def test_the_pool_is_valid_kubernetes(render, values, extra):
    resources = render(values)
    built_in = {kind: each for kind, each in resources.items() if "monitoring" not in each["apiVersion"]}
    assert set(built_in) == {"Deployment", "Service", "PodDisruptionBudget", *extra}
    for resource in built_in.values():
        assert_valid(resource)
    pod, container = pod_of(resources)
    assert [mount["name"] for mount in container["volumeMounts"]] == [volume["name"] for volume in pod["volumes"]]


def test_values_reach_the_server_as_they_were_written(render):
    _, container = pod_of(render(MOST))
    settings = settings_of(container)
    assert (settings["workers"], settings["max_bots"], settings["idle_timeout_s"]) == (4, 2_000_000, 60)
    assert (list(settings["models"]), list(settings["maps"])) == (MOST["models"]["serve"], MOST["maps"]["serve"])
    assert {variable["name"] for variable in container["env"]} <= {option.envvar for option in serve.params}
    assert {"/models", "/maps", "/tls"} <= {mount["mountPath"] for mount in container["volumeMounts"]}
    assert {container[f"{kind}Probe"]["httpGet"]["scheme"] for kind in ("startup", "readiness", "liveness")} == {
        "HTTPS"
    }


def test_a_server_started_with_the_charts_arguments_answers_its_probes(render):
    _, container = pod_of(render(LEAST))
    with local_server(*container["args"][1:]) as (url, _):
        for kind in "startup", "readiness", "liveness":
            assert json.loads(http_get(url, container[f"{kind}Probe"]["httpGet"]["path"]))


def test_a_pod_is_not_killed_before_it_has_drained(render):
    pod, container = pod_of(render(MOST))
    assert container["lifecycle"]["preStop"]["exec"]["command"] == ["sleep", "7"]
    assert settings_of(container)["drain_timeout_s"] == 40
    assert pod["terminationGracePeriodSeconds"] > 47


def test_the_autoscaler_owns_the_number_of_pods_and_follows_bots(render):
    resources = render(MOST)
    scaler = resources["HorizontalPodAutoscaler"]["spec"]
    assert "replicas" not in resources["Deployment"]["spec"]
    assert scaler["scaleTargetRef"]["name"] == resources["Deployment"]["metadata"]["name"]
    assert scaler["metrics"][0]["pods"] == {
        "metric": {"name": "sparring_bots"},
        "target": {"type": "AverageValue", "averageValue": "1000000"},
    }


def test_monitoring_selects_the_service_and_carries_the_checked_rules(render):
    resources = render(MOST)
    monitor, rules, service = resources["ServiceMonitor"], resources["PrometheusRule"], resources["Service"]
    assert rules["spec"] == yaml.safe_load((DEPLOY / "chart" / "alerts.yaml").read_text())
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert service["metadata"]["labels"][monitor["spec"]["jobLabel"]] == "sparring"
    assert monitor["metadata"]["labels"]["release"] == rules["metadata"]["labels"]["release"] == "prometheus"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"token": {}}, "token.secretName"),
        ({"image": {}}, "image.repository"),
        ({"maxbots": 10}, "maxbots"),
        ({"drainSeconds": "8s"}, "drainSeconds"),
        ({"workers": 0}, "workers"),
        ({"extraArgs": ["--drain-seconds", "60"]}, "--drain-seconds"),
        ({"autoscaling": {"enabled": True, "botsPerPod": 500}}, "botsPerPod"),
        ({"autoscaling": {"enabled": True, "minReplicas": 30}}, "minReplicas"),
    ],
)
def test_values_that_would_not_work_are_refused_by_name(render, change, named):
    assert named in render(LEAST | change, fails=True)


def test_the_agones_pod_is_valid_and_its_sidecar_listens_only_where_the_game_looks(render):
    fleet = render({"gameImage": "game:1", "sparringImage": "sparring:1"}, chart="agones")["Fleet"]
    game_server = fleet["spec"]["template"]["spec"]
    pod = game_server["template"]["spec"]
    assert_valid({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "match"}, "spec": pod})
    (sidecar,), (game,) = pod["initContainers"], pod["containers"]
    assert (sidecar["restartPolicy"], game_server["container"]) == ("Always", game["name"])
    assert settings_of(sidecar)["max_bots"] == 64
    host, port = (variable["value"] for variable in sidecar["env"])
    assert (host, game["env"][0]["value"]) == ("127.0.0.1", f"ws://{host}:{port}/v1/play")
