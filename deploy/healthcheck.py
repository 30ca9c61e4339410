#!/usr/bin/env python3
"""The image's `healthcheck [ROUTE]`: exits 0 if the server that the SPARRING_ variables describe answers 200."""

import os
import ssl
import sys
from http.client import HTTPConnection, HTTPException, HTTPSConnection

LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}
TIMEOUT_S = 4


def connect() -> HTTPConnection:
    host, port = os.environ["SPARRING_HOST"], int(os.environ["SPARRING_PORT"])
    host = LOOPBACK.get(host, host)
    if not os.environ.get("SPARRING_TLS_CERT"):
        return HTTPConnection(host, port, timeout=TIMEOUT_S)
    # The certificate is for the name that games use, and this request carries no secret.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return HTTPSConnection(host, port, timeout=TIMEOUT_S, context=context)


def check(route: str = "/readyz") -> None:
    server = connect()
    try:
        server.request("GET", route)
        status = server.getresponse().status
    except (OSError, HTTPException) as error:
        sys.exit(f"{server.host} port {server.port} did not answer: {error}")
    if status != 200:
        sys.exit(f"{route} answered {status}")


if __name__ == "__main__":
    check(*sys.argv[1:])
