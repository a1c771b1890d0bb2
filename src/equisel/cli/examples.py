"""``equisel examples``"""

import json
from typing import Annotated

import typer

from equisel.cli import options


def examples(
    name: Annotated[str | None, typer.Argument(help="The example to print.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the examples, or print one as a scenario file to start from."""
    from equisel.io.catalogue import example_document, example_names, example_text

    if name is not None:
        print(json.dumps(example_document(name)) if as_json else example_text(name).rstrip())
        return
    listed = {name: example_document(name)["description"] for name in example_names()}
    if as_json:
        print(json.dumps({"examples": listed}))
        return
    width = max(map(len, listed))
    for name, description in listed.items():
        print(f"{name:<{width}}  {description}")
    print("\nRun one with: equisel compare NAME. Copy one with: equisel examples NAME > mine.toml")
