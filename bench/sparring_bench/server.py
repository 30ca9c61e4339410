"""The names under which `sparring.local` was first released."""

from sparring.local import http_get, local_server, read_metrics

__all__ = ["http_get", "local_server", "read_metrics"]
