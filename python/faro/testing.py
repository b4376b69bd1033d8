"""Fixtures for pytest. An installed package offers them itself; otherwise put
`pytest_plugins = ["faro.testing"]` in conftest.py."""

from __future__ import annotations

from collections.abc import Iterator

import pytest  # type: ignore[import]

from faro import Cluster


@pytest.fixture  # type: ignore[misc]
def faro_cluster() -> Iterator[Cluster]:
    """A cluster of two workers, which runs the test's jobs."""
    with Cluster(workers=2) as cluster:
        yield cluster
