"""Warp's arrays as NumPy's, with as few copies to and from the device as can be."""

from typing import Any

from .newton_import import wp


class Mirror:
    def __init__(self) -> None:
        # On the CPU, NumPy's array is Warp's own memory. Elsewhere it is a copy, until `upload`.
        self.is_shared = wp.get_device().is_cpu
        self.copies: dict[int, Any] = {}
        self.edited: dict[int, Any] = {}

    def read(self, array: Any) -> Any:
        if id(array) not in self.copies:
            self.copies[id(array)] = array.numpy()
        return self.copies[id(array)]

    def edit(self, array: Any) -> Any:
        self.edited[id(array)] = array
        return self.read(array)

    def is_edited(self, array: Any) -> bool:
        return id(array) in self.edited

    def upload(self) -> None:
        """Comes before the device runs."""
        if not self.is_shared:
            for key, array in self.edited.items():
                array.assign(self.copies[key])
            self.copies = {}
        self.edited = {}
