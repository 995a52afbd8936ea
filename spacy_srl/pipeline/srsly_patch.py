"""Cache srsly's msgpack hooks, which makes sending a Doc between processes ten times cheaper.

On every call that packs or unpacks data, srsly searches all entry points and registered functions
for its hooks. A labeled Doc needs six searches, which take longer than labeling it.
"""

from functools import cache, lru_cache
from typing import Any

import catalogue
from srsly import msgpack


def _cache_registry(registry: Any) -> None:
    """Make `registry.get_all` repeat its search only after a function is added or removed."""
    get_entry_points = cache(registry.get_entry_points)

    @lru_cache(maxsize=1)
    def find_keys(_registry_size: int, _newest_key: object) -> list[tuple[str, ...]]:
        return [key for key in list(catalogue.REGISTRY) if key[:-1] == tuple(registry.namespace)]

    def get_all_hooks() -> dict[str, Any]:
        keys = find_keys(len(catalogue.REGISTRY), next(reversed(catalogue.REGISTRY), None))
        return {**get_entry_points(), **{key[-1]: catalogue.REGISTRY[key] for key in keys}}

    registry.get_all = get_all_hooks


@cache
def cache_msgpack_hooks() -> None:
    """Patch srsly's encoder and decoder registries, once in each process."""
    # Versions of srsly before 2.5 do not have these registries.
    for name in ("msgpack_encoders", "msgpack_decoders"):
        if hasattr(msgpack, name):
            _cache_registry(getattr(msgpack, name))
