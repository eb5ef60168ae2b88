"""One host's memory of the text that it repeats on most of its pages."""

from typing import Any, Self


class RepeatedText:
    def to_data(self) -> dict[str, Any]:
        return {"format": 1}

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls()
