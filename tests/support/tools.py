"""Tests that need a program which not every machine has."""

import os
import shutil
import subprocess

import pytest


def lacking(reason):
    """Skip the test, except in CI, which installs everything and so must run everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    """The program's path."""
    return shutil.which(name) or lacking(f"{name} is not on PATH")


def loopback_certificate(cert, key):
    """Write a self-signed certificate for 127.0.0.1 and its key, to two files or to one."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
