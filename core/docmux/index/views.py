"""The views that searches use, kept from one call to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from docmux.errors import DocmuxError
from docmux.index.storage import StoreInUse
from docmux.index.stores import Packs
from docmux.index.view import DamagedError, Slice, View


class Views:
    def __init__(self, storage: StoreInUse) -> None:
        self._storage = storage
        self._kept = lru_cache(maxsize=16)(self.new)

    def new(self, slices: tuple[Slice, ...]) -> View:
        return View(self._storage.store, slices)

    def open(self, slices: tuple[Slice, ...]) -> View:
        """Raises `DamagedError` if it cannot be trusted."""
        store = self._storage.store
        try:
            view = self._kept(slices)
        except DamagedError:
            raise
        except BaseException as error:
            self._storage.give_up(store, error)
            raise DamagedError({}) from None
        view.check()
        return view

    @contextmanager
    def guarded(self, view: View) -> Iterator[None]:
        """If using `view` fails because it is damaged, say so with a `DamagedError`."""
        try:
            yield
        except (DocmuxError, DamagedError):
            raise
        except BaseException:  # Tantivy's panics are not `Exception`s.
            view.check(thorough=True)
            raise

    def remove(self, packs: Packs) -> None:
        self._storage.store.remove(packs)
        self.forget()

    def forget(self) -> None:
        """A view keeps files mapped that may have been removed."""
        self._kept.cache_clear()
