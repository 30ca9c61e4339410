"""A run's network as the server would play it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.aim.bundle import Bundle, load_bundle
from sparring_models.export.bundle import export_network
from sparring_models.network import Network
from sparring_models.training import checkpoint


def playable(folder: Path, weights: str) -> Bundle:
    """From the run's CHECKPOINT, or from its BASE."""
    run = checkpoint.read_run(folder)
    network = Network(run.architecture, len(run.identities))
    if weights == checkpoint.CHECKPOINT:
        checkpoint.load_checkpoint(folder, network)
    else:
        network.load_state_dict(checkpoint.read_tensors(folder / weights))
    clips = checkpoint.read_tensors(folder / checkpoint.CALIBRATION)
    with TemporaryDirectory() as bundle:
        export_network(network, run, clips, Path(bundle), folder.name, "int8", weights=False).write(Path(bundle))
        return load_bundle(bundle)
