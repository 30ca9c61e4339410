"""The Unreal plugin's files against the rules of the engine's build tool and header tool, neither of which is run."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.clients.golden import CLIENTS
from tests.clients.processes import run
from tests.clients.roslyn import compile_csharp
from tests.clients.unreal import AS_A_MODULE, MODULE, PLUGIN, STAND_INS
from tests.support.tools import program

ROOT = CLIENTS.parent
SOURCES = sorted([*MODULE.rglob("*.h"), *MODULE.rglob("*.cpp")])
REFLECTED = [path for path in SOURCES if "GENERATED_BODY()" in path.read_text()]
each_reflected_header = pytest.mark.parametrize("header", REFLECTED, ids=lambda path: path.name)
BLUEPRINT_TYPE = r"void|bool|int32|float|FName|FString|FVector|[EF]Sparring\w+|TEnumAsByte<E\w+>|[AU][A-Z]\w+\*"
MODULE_OF = {
    "AIController.h": "AIModule",
    "SparringTransport.h": "WebSockets",
    "Engine/DeveloperSettings.h": "DeveloperSettings",
    "Subsystems/WorldSubsystem.h": "Engine",
}


def declarations(macro, header):
    """Each one's specifiers, and the declaration that follows."""
    return re.findall(rf"^ *{macro}\((.*)\)\n *([^;{{]+)", header.read_text(), re.MULTILINE)


def type_and_name(declaration):
    return re.match(r"\s*(?:const )?([\w<>*]+)&? (\w+)", declaration).groups()


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    """What the build rules come to for a plugin in a folder, a line each."""
    mono, tool = program("mono"), tmp_path_factory.mktemp("rules") / "rules.exe"
    library = Path(mono).resolve().parents[1] / "lib" / "mono" / "4.5" / "mscorlib.dll"
    compile_csharp(tool, [MODULE / "Sparring.Build.cs", STAND_INS / "BuildTool.cs"], [library])
    return lambda plugin: run(mono, tool, plugin).decode().splitlines()


def test_the_descriptor_names_the_module_that_the_sources_implement():
    descriptor = json.loads((PLUGIN / "Sparring.uplugin").read_text())
    assert descriptor["FileVersion"] == 3
    assert descriptor["VersionName"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert descriptor["Modules"] == [{"Name": MODULE.name, "Type": "Runtime", "LoadingPhase": "Default"}]
    implemented = re.findall(r"IMPLEMENT_MODULE\(\w+, (\w+)\)", "".join(path.read_text() for path in SOURCES))
    assert implemented == [MODULE.name]
    assert (PLUGIN / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert [path for path in PLUGIN.rglob("*") if path.is_symlink()] == []


def test_the_rules_find_the_client_beside_the_plugin_or_inside_it_or_say_where_to_put_it(rules, tmp_path):
    assert rules(PLUGIN)[2:] == [str(CLIENTS / "cpp" / "include"), str(CLIENTS / "cpp" / "unreal")]
    plugin = shutil.copytree(PLUGIN, tmp_path / "Plugins" / "Sparring")
    inside = plugin / "Source" / "ThirdParty" / "cpp"
    assert rules(plugin) == [f"Sparring's C++ client is missing. Copy its clients/cpp folder to {inside}"]
    shutil.copytree(CLIENTS / "cpp", inside)
    assert rules(plugin)[2:] == [str(inside / "include"), str(inside / "unreal")]


def test_the_rules_list_each_module_that_is_included_and_publicly_for_a_public_header(rules):
    public, private = (set(line.split()) for line in rules(PLUGIN)[:2])
    for header, module in MODULE_OF.items():
        folders = {path.parent.name for path in SOURCES if f'#include "{header}"' in path.read_text()}
        assert folders
        assert module in (public if "Public" in folders else private)


def test_the_unity_build_has_every_source():
    included = re.findall(r'"(Sparring\w+\.cpp)"', (STAND_INS / "UnifiedSource.cpp").read_text())
    assert included == [path.name for path in SOURCES if path.suffix == ".cpp"]


@each_reflected_header
def test_the_generated_header_is_included_last(header):
    assert re.findall(r"#include .(.+).", header.read_text())[-1] == f"{header.stem}.generated.h"


@each_reflected_header
def test_reflected_members_have_blueprint_types_and_categories_and_shadow_nothing(header):
    properties, functions = declarations("UPROPERTY", header), declarations("UFUNCTION", header)
    assert len(properties + functions) == len(re.findall("UPROPERTY|UFUNCTION", header.read_text())) > 0
    names = {type_and_name(declaration)[1].lower() for _, declaration in properties}
    for specifiers, declaration in properties + functions:
        assert "Category" in specifiers or not specifiers, declaration
        assert re.fullmatch(BLUEPRINT_TYPE, type_and_name(declaration)[0]), declaration
    for _, declaration in functions:
        for parameter in filter(None, re.search(r"\(([^)]*)\)", declaration)[1].split(",")):
            kind, name = type_and_name(parameter)
            assert re.fullmatch(BLUEPRINT_TYPE, kind), declaration
            assert name.lower() not in names, declaration
    assert all(declaration.endswith(": uint8 ") for _, declaration in declarations("UENUM", header))


def test_every_handler_of_a_dynamic_delegate_is_reflected():
    bound = re.findall(r"AddDynamic\(this, &\w+::(\w+)\)", "".join(path.read_text() for path in SOURCES))
    reflected = {type_and_name(each)[1] for header in REFLECTED for _, each in declarations("UFUNCTION", header)}
    assert bound
    assert set(bound) <= reflected


@pytest.mark.slow
@pytest.mark.parametrize("source", [path for path in SOURCES if path.suffix == ".cpp"], ids=lambda path: path.name)
def test_each_source_compiles_outside_a_unity_build_with_no_other_library(source, tmp_path):
    run(program("g++"), *AS_A_MODULE, "-fsyntax-only", "-MD", "-MF", tmp_path / "headers", source)
    assert re.findall(r"(?i)\S*(?:windows\.h|msgpack|boost/)\S*", (tmp_path / "headers").read_text()) == []
