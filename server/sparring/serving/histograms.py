"""Histograms that are cheap enough to observe several times a tick, as prometheus-client's own are not."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from sparring.serving.counts import SharedCounts


class Histogram:
    """Each worker has a cell for each bucket, one for all that is larger, and one for the sum."""

    def __init__(self, edges: Sequence[float], counts: SharedCounts) -> None:
        self._edges, self._rows = edges, counts.allot(len(edges) + 2)
        self._own = self._rows[counts.own]

    def observe(self, value: float) -> None:
        self._own[bisect_left(self._edges, value)] += 1
        self._own[-1] += value

    def read(self) -> tuple[list[tuple[str, float]], float]:
        """All workers' running counts by edge, and their sum."""
        *buckets, total = map(sum, zip(*self._rows, strict=True))
        edges = [floatToGoString(edge) for edge in (*self._edges, float("inf"))]  # type: ignore[no-untyped-call]
        return list(zip(edges, accumulate(buckets), strict=True)), total


class Histograms(Collector):
    def __init__(self, counts: SharedCounts) -> None:
        self._counts = counts
        self._families: dict[tuple[str, str], list[tuple[dict[str, str], Histogram]]] = {}

    def add(self, name: str, meaning: str, edges: Sequence[float], **labels: str) -> Histogram:
        histogram = Histogram(edges, self._counts)
        self._families.setdefault((name, meaning), []).append((labels, histogram))
        return histogram

    def collect(self) -> Iterator[Metric]:
        for (name, meaning), series in self._families.items():
            family = HistogramMetricFamily(name, meaning, labels=list(series[0][0]))
            for labels, histogram in series:
                family.add_metric(list(labels.values()), *histogram.read())
                family.add_sample(f"{name}_created", labels, self._counts.created_s)
            yield family
