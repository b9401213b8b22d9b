"""The base of everything that a study file can set."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Frozen, and strict about keys: a mistyped one is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
