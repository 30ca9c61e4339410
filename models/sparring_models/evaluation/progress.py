"""A progress bar, on a terminal only."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], name: str) -> Iterable[T]:
    bar: Iterable[T] = tqdm(items, desc=name, leave=False, disable=None)
    return bar
