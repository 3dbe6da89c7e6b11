"""numba's cache of compiled code, made safe to share between processes and to damage."""

from __future__ import annotations

import hashlib
import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, dispatcher

from algorithms.compute.kernel_home import SHIPPED, cache_folder

stamps: dict[str, str] = {}
"""The name of each kernel module's folder in the cache."""


def _stamp(function: Any) -> str:
    """Hash the kernel's module, those whose kernels it imports, and the numbers that it imports.
    All are built into its code, and numba's own stamp would miss a change in another file."""
    if function.__module__ not in stamps:
        callees = {
            stamps[value.py_func.__module__]
            for value in function.__globals__.values()
            if isinstance(value, dispatcher.Dispatcher)
        }
        numbers = [
            f"{name}={value!r}"
            for name, value in function.__globals__.items()
            if isinstance(value, int | float)
        ]
        source = Path(function.__globals__["__file__"]).read_bytes()
        stamps[function.__module__] = _digest(
            source + "".join(sorted([*callees, *numbers])).encode()
        )
    return stamps[function.__module__]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, function: Any, py_file: str) -> None:
        self._py_file = py_file
        self._stamp = _stamp(function)

    def get_cache_path(self) -> str:
        return str(cache_folder() / self._stamp)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return "0"

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> _Locator:
        return cls(py_func, py_file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Files(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Code is filed under its own hash. With numba's running numbers, two processes can write
    different versions to one name; and a flipped bit would be run as machine code."""

    def save(self, key: Any, data: Any) -> None:
        content = self._dump(data)
        name = f"{Path(self._index_name).stem}.{_digest(content)}.nbc"
        with self._open_for_write(self._data_path(name)) as file:
            file.write(zlib.compress(content))
        self._save_index({**self._load_index(), key: name})

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:
            return {}

    def _content(self, name: str) -> bytes:
        return zlib.decompress(Path(self._data_path(name)).read_bytes())

    def _load_data(self, name: str) -> Any:
        return pickle.loads(self._content(name))

    def holds(self, key: Any) -> bool:
        with suppress(KeyError, OSError, zlib.error):
            name: str = self._load_index()[key]
            return name.endswith(f".{_digest(self._content(name))}.nbc")
        return False


class HealingCache(caching.FunctionCache):  # type: ignore[misc]
    """A damaged or unwritable cache costs a compilation, never a run."""

    _impl_class = _Storage

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp, name = _stamp(function), self._impl.filename_base
        self._cache_file = _Files(self.cache_path, name, stamp)
        self._shipped = _Files(str(SHIPPED / stamp), name, stamp)

    def holds(self, sig: Any, target_context: Any) -> bool:
        key = self._index_key(sig, target_context.codegen())
        return self._shipped.holds(key) or bool(self._cache_file.holds(key))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        key = self._index_key(sig, target_context.codegen())
        for files in (self._shipped, self._cache_file):
            with suppress(Exception):
                if files.holds(key):
                    return self._impl.rebuild(target_context, files.load(key))
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)
