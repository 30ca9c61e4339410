"""Copies of the default bundle, changed as a deploy might change them."""

import hashlib
import json
import shutil

from sparring.aim.bundle import BUNDLED


def copy_bundle(folder, **manifest):
    shutil.copytree(BUNDLED / "compact", folder, dirs_exist_ok=True)
    edit_manifest(folder, **manifest)
    return folder


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def replace_file(folder, name, content):
    """With a hash to match, so that only running the model can show what is wrong."""
    (folder / name).write_bytes(content)
    hashes = json.loads((folder / "manifest.json").read_text())["sha256"]
    edit_manifest(folder, sha256=hashes | {name: hashlib.sha256(content).hexdigest()})
