"""The .NET SDK's C# compiler, aimed at other class libraries than its own, as Unity aims it."""

from pathlib import Path

from tests.clients.golden import CLIENTS
from tests.clients.processes import run
from tests.support.tools import program

PACKAGE = CLIENTS / "csharp" / "com.sparring.client"
RUNTIME = sorted((PACKAGE / "Runtime").glob("*.cs"))


def in_dotnet(pattern):
    return max(Path(program("dotnet")).resolve().parent.glob(pattern))


def compile_csharp(output, sources, references, *options):
    command = [program("dotnet"), in_dotnet("sdk/*/Roslyn/bincore/csc.dll"), "-nologo", "-nostdlib", "-warnaserror"]
    command += [*options, *(f"-reference:{path}" for path in references), f"-out:{output}", *sources]
    run(*command, DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")
