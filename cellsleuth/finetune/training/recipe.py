"""The settings of a training run, from a TOML file and the command line."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from cellsleuth.errors import InputError, first_problem
from cellsleuth.files import read_text

Share = Annotated[float, Field(ge=0, lt=1)]


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Literal[1] = 1
    model: str | None = None
    """A hub name, a model folder or an adapter to continue. None is the shipped adapter's base."""
    rank: PositiveInt = 16
    alpha: PositiveInt | None = None
    """None is twice the rank."""
    dropout: Share = 0
    learning_rate: PositiveFloat = 1e-3
    epochs: PositiveInt = 1
    batch_size: PositiveInt = 4
    validation: Share = 0.02
    """The share of the cases that is kept out of training, to measure the loss on."""
    max_traces: PositiveInt | None = None
    response_only: bool = True
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"


def read_recipe(path: Path | None, options: Mapping[str, object]) -> Recipe:
    """An option that is not None overrules the file."""
    given = {name: options[name] for name in Recipe.model_fields if options.get(name) is not None}
    try:
        stated = tomllib.loads(read_text(path, limit_mb=1)) if path else {}
        return Recipe.model_validate(stated | given)
    except ValidationError as error:
        raise InputError(f"In the training settings, {first_problem(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a TOML file: {error}.") from None
