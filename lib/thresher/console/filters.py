"""The filters that an address may put on a list of the library's articles."""

from typing import Annotated, Any

from fastapi import Depends, Query

from thresher.library.labels import Label, labels_asked


def _filter(description: str) -> Any:
    return Query(
        description=f"{description} An article must have all that are given.", max_length=5, default_factory=list
    )


async def _labels(
    category: Annotated[list[str], _filter("FACET:CATEGORY.")],
    tag: Annotated[list[str], _filter("A tag.")],
    field: Annotated[list[str], _filter("NAME:VALUE, such as 状态:现行.")],
    number: Annotated[list[str], _filter("A standard's or a document's number.")],
) -> tuple[Label, ...]:
    return labels_asked(category=category, tag=tag, field=field, number=number)


Labels = Annotated[tuple[Label, ...], Depends(_labels)]
