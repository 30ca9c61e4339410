"""Copies of the default bundle, changed as a deploy might change them."""

import hashlib
import json
import shutil

from sparring.aim.bundle import BUNDLED
from sparring.aim.manifest import PRESS_AGES


def copy_bundle(folder, **manifest):
    shutil.copytree(BUNDLED / "compact", folder, dirs_exist_ok=True)
    edit_manifest(folder, **manifest)
    return folder


def with_buttons(folder):
    """Everyone presses `reload` and `dash` about once a second, for a quarter of a second."""
    manifest = json.loads((BUNDLED / "compact" / "manifest.json").read_text())
    habit = {"press": {"by_age": [0.3] * PRESS_AGES}, "release": {"by_age": [1.4] * PRESS_AGES}}
    identities = [identity | {"presses": {"reload": habit, "dash": habit}} for identity in manifest["identities"]]
    return copy_bundle(folder, format=4, buttons=[*manifest["buttons"], "reload", "dash"], identities=identities)


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def replace_file(folder, name, content):
    """With a hash to match, so that only running the model can show what is wrong."""
    (folder / name).write_bytes(content)
    hashes = json.loads((folder / "manifest.json").read_text())["sha256"]
    edit_manifest(folder, sha256=hashes | {name: hashlib.sha256(content).hexdigest()})
