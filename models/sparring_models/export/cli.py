"""`sparring export`. It imports its heavy dependencies only when it runs."""

from pathlib import Path
from typing import Literal

import click

from sparring.errors import SparringError, needs_extra
from sparring_models.options import EXISTING, FOLDER

commands = click.Group()


@commands.command()
@click.argument("run", type=EXISTING)
@click.option("--out", type=FOLDER, help="The bundle's folder.  [default: RUN/bundle]")
@click.option("--name", help="What a hello calls the model.  [default: the name of RUN]")
@click.option("--precision", type=click.Choice(["int8", "fp32"]), default="int8")
@click.option("--weights/--no-weights", default=True, help="Include fp16 weights, for `train --from`.")
@click.option(
    "--bundled-identities/--no-bundled-identities",
    default=True,
    help="Keep the identities that came with the bundled model. Without them it still needs its credit.",
)
@click.option("--default-identity", metavar="NAME", help="Who plays when a spawn names nobody.  [default: the first]")
def export(
    run: Path,
    out: Path | None,
    name: str | None,
    precision: Literal["int8", "fp32"],
    weights: bool,
    bundled_identities: bool = True,
    default_identity: str | None = None,
) -> None:
    """Write a run's latest checkpoint as a bundle that the server loads."""
    with needs_extra("train"):
        from sparring.aim import bundle as aim_bundle
        from sparring.navigation.walker import bundle as walker_bundle
        from sparring_models.export.bundle import export_run
        from sparring_models.walking import run as walk_run
        from sparring_models.walking.export import export_walker

    out = out or run / "bundle"
    walks = (run / walk_run.SETTINGS).exists() or (run / walker_bundle.HABITS).exists()
    if (out / (aim_bundle.MANIFEST if walks else walker_bundle.MANIFEST)).exists():
        raise SparringError(f"{out} holds another kind of model, whose weights this would replace: pass another --out")
    if walks and (default_identity is not None or not bundled_identities):
        raise click.UsageError("--default-identity and --no-bundled-identities are for a model that aims")
    if walks:
        walker = export_walker(run, out, name or run.resolve().name, precision == "int8", weights)
        click.echo(f"{out}: walker {walker.name}, after {walker.steps} steps, {precision}")
        click.echo(f"next: sparring serve --walker {out} --map MAP")
        return
    name = name or run.resolve().name
    manifest = export_run(run, out, name, precision, weights, bundled_identities, default_identity)
    click.echo(f"{out}: model {manifest.name}, version {manifest.version}, {precision}")
    click.echo(f"identities, the default first: {[identity.name for identity in manifest.identities]}")
    if manifest.quantisation:
        click.echo(f"int8 outputs are {manifest.quantisation.relative_error:.1%} from the float network's")
    click.echo(f"next: sparring serve --model {out}")
