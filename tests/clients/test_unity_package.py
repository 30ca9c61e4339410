"""The Unity package against the rules of Unity's manual for a package from git. Unity itself is not run."""

import json
import re
from pathlib import Path

from tests.clients.roslyn import PACKAGE, RUNTIME, compile_csharp, in_dotnet

ROOT = Path(__file__).parents[2]
MANIFEST = json.loads((PACKAGE / "package.json").read_text())
METAS = sorted(PACKAGE.rglob("*.meta"))


def imported(path):
    """Unity passes over these names, and all that is under them."""
    return not any(part.startswith(".") or part.endswith("~") for part in path.relative_to(PACKAGE).parts)


def test_every_asset_and_folder_has_a_meta_file_and_none_is_left_over():
    assets = {path for path in PACKAGE.rglob("*") if imported(path) and path.suffix != ".meta"}
    described = {meta.with_suffix("") for meta in METAS}
    assert assets - described == set(), "Unity ignores these in a package from git"
    assert [path for path in described if not path.exists()] == []


def test_each_meta_file_has_a_guid_of_its_own_and_says_whether_it_is_a_folders():
    guids = set()
    for meta in METAS:
        header = re.match(r"fileFormatVersion: 2\nguid: ([0-9a-f]{32})\n(folderAsset: yes\n)?", meta.read_text())
        assert header, meta
        assert bool(header[2]) == meta.with_suffix("").is_dir(), meta
        guids.add(header[1])
    assert len(guids) == len(METAS)


def test_the_manifest_has_what_unity_requires_and_recommends():
    name = MANIFEST["name"]
    assert re.fullmatch(r"com(\.[a-z0-9_-]+){2,}", name)
    assert len(name) <= 50
    assert "unity" not in name
    assert re.fullmatch(r"\d+\.\d+\.\d+", MANIFEST["version"])
    assert re.fullmatch(r"\d{4}\.\d", MANIFEST["unity"])
    assert MANIFEST["displayName"]
    assert MANIFEST["description"]
    assert "dependencies" not in MANIFEST
    assert (PACKAGE / "LICENSE.md").read_text() == (ROOT / "LICENSE").read_text()
    assert (PACKAGE / "README.md").is_file()


def test_the_manifest_lists_each_sample():
    assert {PACKAGE / sample["path"] for sample in MANIFEST["samples"]} == set((PACKAGE / "Samples~").iterdir())
    assert all(sample["displayName"] and sample["description"] for sample in MANIFEST["samples"])


def test_every_script_belongs_to_an_assembly_that_a_game_can_see():
    [definition] = PACKAGE.rglob("*.asmdef")
    assert all(definition.parent in script.parents for script in PACKAGE.rglob("*.cs") if imported(script))
    settings = json.loads(definition.read_text())
    assert settings["name"] == definition.stem
    assert settings.get("autoReferenced", True)


def test_the_manuals_git_url_leads_to_the_package():
    [path] = re.findall(r"\.git\?path=/([\w./]+)", (ROOT / "docs" / "clients" / "csharp.md").read_text())
    assert ROOT / path == PACKAGE


def test_the_package_its_sample_and_a_game_with_int_ids_compile_as_unity_would_have_them(tmp_path):
    games = [*(PACKAGE / "Samples~").rglob("*.cs"), *(Path(__file__).parent / "drivers" / "unity").glob("*.cs")]
    standard = in_dotnet("packs/NETStandard.Library.Ref/2.1.*/ref/netstandard2.1/netstandard.dll")
    compile_csharp(tmp_path / "Game.dll", [*RUNTIME, *games], [standard], "-target:library", "-langversion:9.0")
