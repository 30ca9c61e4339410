"""Each SDK, built once. `example(url)` and `record(*args)` are commands; `replay(cases)` plays golden cases."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import msgpack
import pytest

from sparring.local import local_server
from tests.clients.golden import CLIENTS
from tests.clients.processes import node, run
from tests.clients.roslyn import RUNTIME, compile_csharp
from tests.support.tools import lacking, program

DRIVERS = CLIENTS.parent / "tests" / "clients" / "drivers"
RECORD = DRIVERS / "record"
SECONDS = "600"


def built_once(tmp_path_factory, build):
    """The folder that `build` has filled, shared by all of pytest-xdist's workers."""
    root = tmp_path_factory.getbasetemp()
    folder = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / build.__name__
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            build(folder)
            (folder / "done").touch()
    return folder


def msgpack_sdk(example, driver, record):
    def framed(case):
        return case | {"events": [event | {"frame": msgpack.packb(event.get("message"))} for event in case["events"]]}

    def replay(cases):
        records = msgpack.Unpacker()
        records.feed(run(*driver, stdin=msgpack.packb([framed(case) for case in cases])))
        return [{"sends": msgpack.unpackb(bytes(each["sends"]))} if "sends" in each else each for each in records]

    return SimpleNamespace(
        example=lambda url: [*example, url, SECONDS], replay=replay, record=lambda *args: [*record, *args]
    )


@pytest.fixture(scope="session")
def python():
    script = CLIENTS / "python" / "example.py"
    return SimpleNamespace(example=lambda url: [sys.executable, script, url, SECONDS])


@pytest.fixture(scope="session")
def javascript():
    command = node(CLIENTS / "javascript" / "example.js")
    return SimpleNamespace(
        example=lambda url: [*command, url, SECONDS], record=lambda *args: node(RECORD / "record.mjs", *args)
    )


def build_cpp(build):
    source, compiler, cmake = CLIENTS / "cpp", program("g++"), program("cmake")
    headers = b"#include <msgpack.hpp>\n#include <boost/beast/version.hpp>"
    if subprocess.run([compiler, "-xc++", "-M", "-"], input=headers, capture_output=True).returncode:
        lacking("the msgpack-cxx and Boost headers are not installed")
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run(cmake, "-S", source, "-B", build, CXX=compiler, CXXFLAGS=" ".join(strict))
    flags = [*strict, "-std=c++17", f"-I{source}/include"]
    with ThreadPoolExecutor() as pool:
        example = pool.submit(run, cmake, "--build", build)
        run(compiler, *flags, "-fno-rtti", "-DMSGPACK_NO_BOOST", DRIVERS / "golden.cpp", "-o", build / "golden")
        run(compiler, *flags, "-pthread", RECORD / "record.cpp", "-o", build / "record")
        example.result()


@pytest.fixture(scope="session")
def cpp(tmp_path_factory):
    build = built_once(tmp_path_factory, build_cpp)
    return msgpack_sdk([build / "example"], [build / "golden"], [build / "record"])


def build_c(build):
    source, cmake, strict = CLIENTS / "c", program("cmake"), ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    flags = {"CXX": program("g++"), "CXXFLAGS": " ".join(strict), "CFLAGS": " ".join([*strict, "-std=c99"])}
    run(cmake, "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=None", **flags)
    run(cmake, "--build", build)
    inputs = [f"-I{source}/include", DRIVERS / "c" / "scenes.c", build / "libsparring_static.a"]
    run(program("gcc"), *strict, "-std=c99", *inputs, "-lstdc++", "-lm", "-pthread", "-o", build / "scenes")


@pytest.fixture(scope="session")
def c(tmp_path_factory):
    """The example has the shared library, and `scenes` the static one."""
    build = built_once(tmp_path_factory, build_c)
    return SimpleNamespace(
        example=lambda url: [build / "example", url, SECONDS], scenes=build / "scenes", library=build / "libsparring.so"
    )


def build_csharp(build):
    no_feed = build / "feed"
    no_feed.mkdir(exist_ok=True)
    quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_NOLOGO": "1"}
    quiet |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false"}
    options = ["--artifacts-path", build, "--source", no_feed, "--disable-build-servers", "-m:1"]
    run(program("dotnet"), "build", DRIVERS, *options, "-p:RunAnalyzers=false", **quiet)


@pytest.fixture(scope="session")
def csharp(tmp_path_factory):
    build, dotnet = built_once(tmp_path_factory, build_csharp), program("dotnet")
    names = "Example", "Golden", "Record"
    return msgpack_sdk(*([dotnet, build / "bin" / name / "debug" / f"{name}.dll"] for name in names))


def build_mono(build):
    libraries = Path(program("mono")).resolve().parents[1] / "lib" / "mono" / "4.5"
    references = [libraries / f"{name}.dll" for name in ("mscorlib", "System", "System.Core")]
    implied = "System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Threading"
    (build / "Usings.cs").write_text("".join(f"global using {name};" for name in implied))
    for name, source in ("example", CLIENTS / "csharp" / "Example" / "Program.cs"), ("golden", DRIVERS / "Golden.cs"):
        compile_csharp(build / f"{name}.exe", [*RUNTIME, build / "Usings.cs", source], references)


@pytest.fixture(scope="session")
def mono(tmp_path_factory):
    """The C# SDK on the runtime that Unity's descends from."""
    build = built_once(tmp_path_factory, build_mono)
    return msgpack_sdk([program("mono"), build / "example.exe"], [program("mono"), build / "golden.exe"], None)


def godot_sdk(tmp_path_factory, *engine):
    project = shutil.copytree(CLIENTS / "godot", tmp_path_factory.mktemp("godot") / "project")
    for script in DRIVERS.rglob("*.gd"):
        shutil.copy(script, project)
    command = [*engine, "--path", project, "-s"]

    def replay(cases):
        (project / "cases.json").write_text(json.dumps(cases))
        lines = run(*command, "golden.gd").splitlines()
        return [json.loads(line) for line in lines if line.startswith(b"{")]

    def example(url):
        return [*command, "example.gd", f"--url={url}", f"--seconds={SECONDS}"]

    def record(*args):
        return [*command, "record.gd", f"--given={','.join(args)}"]

    def play(script, url):
        return run(*command, script, f"--url={url}").decode().splitlines()

    return SimpleNamespace(example=example, replay=replay, record=record, play=play, project=project)


@pytest.fixture(scope="session")
def godot(tmp_path_factory):
    return godot_sdk(tmp_path_factory, program("godot3-server"))


@pytest.fixture(scope="session")
def godot4(tmp_path_factory):
    return godot_sdk(tmp_path_factory, program("godot"), "--headless", "--no-header")


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    """A server at `url` with a certificate for localhost, signed by the private authority in `ca_file`."""
    folder = tmp_path_factory.mktemp("tls")
    ca, ca_key, cert, key = (folder / name for name in ("ca.crt", "ca.key", "server.crt", "server.key"))
    request = [program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    run(*request, "-subj", "/CN=authority", "-addext", "keyUsage=keyCertSign", "-out", ca, "-keyout", ca_key)
    leaf = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
    run(*request, "-subj", "/CN=localhost", *leaf, "-CA", ca, "-CAkey", ca_key, "-out", cert, "-keyout", key)
    with local_server("--tls-cert", str(cert), "--tls-key", str(key)) as (url, _):
        yield SimpleNamespace(url=url.replace("127.0.0.1", "localhost"), ca_file=ca)
