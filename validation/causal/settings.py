from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from airproof.runtime.errors import InputError
from airproof.runtime.settings import Settings

Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    AfterValidator(lambda names: tuple(dict.fromkeys(names))),
]
Dimensions = Annotated[
    tuple[Annotated[int, Field(ge=1, le=20)], ...], AfterValidator(lambda values: tuple(sorted(set(values))))
]


class CausalOptions(Settings):
    surrogates: int | None = Field(None, ge=1, le=100_000)
    """By default 1,000, or as many more as false-discovery control needs."""
    alpha: float = Field(0.05, ge=0.001, le=0.5)
    dimensions: Dimensions = Field((2, 3, 4, 5, 6, 7, 8), min_length=1)
    """Simplex projection chooses E among these."""
    sensitivity: Dimensions = (2, 3, 4, 5, 6)
    """The causes are ranked again at each of these E."""
    exclusion_steps: int | None = Field(None, ge=0)
    """No neighbour is this near in time. By default a day, and at least 7 steps."""
    lag_steps: int = Field(12, ge=1, le=200)
    library_sizes: int = Field(5, ge=2, le=50)
    library_samples: int = Field(10, ge=1, le=1000)
    published: bool = True
    """Whether to run the paper's method beside the calibrated one."""
    check_pyedm: bool = True


class CausalSettings(CausalOptions):
    causes: Names
    effects: Names
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _has_a_pair(self) -> Self:
        if not self.pairs:
            raise ValueError("name at least one cause, and one effect that differs from it")
        return self

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(self.causes + self.effects))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """(cause, effect), as named."""
        return [(cause, effect) for effect in self.effects for cause in self.causes if cause != effect]

    @property
    def links(self) -> list[tuple[str, str]]:
        """Each pair, followed by its reverse."""
        return list(dict.fromkeys(link for pair in self.pairs for link in (pair, pair[::-1])))


def checked_settings(**values: Any) -> CausalSettings:
    try:
        return CausalSettings(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"{problem['loc'][0]} is {problem['input']!r}" if problem["loc"] else "Nothing to test"
        raise InputError(f"{where}: {problem['msg'].removeprefix('Value error, ')}.") from None
