"""The base of every settings class, and its errors in plain words."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, field_validator, model_validator

from woeflow._utils.errors import SettingError, did_you_mean

T = TypeVar("T")


def _as_tuple(value: Any) -> Any:
    if value is None:
        return ()
    single = isinstance(value, str | Mapping) or not hasattr(value, "__iter__")
    return (value,) if single else tuple(value)


Many = Annotated[tuple[T, ...], BeforeValidator(_as_tuple)]
"""A list, for which a single value or null may stand."""

Value = bool | int | float | str
"""A cell's value as YAML gives it."""


def _check_flags(given: Any, read: Any) -> None:
    """Python counts true as 1, so pydantic would take either for the other."""
    if isinstance(read, tuple | list):
        for pair in zip(_as_tuple(given), read, strict=False):
            _check_flags(*pair)
    elif isinstance(read, bool) and isinstance(given, Real) and not isinstance(given, bool):
        raise ValueError(f"{given} is a number. Write true or false.")
    elif isinstance(given, bool) and isinstance(read, int | float) and not isinstance(read, bool):
        raise ValueError(f"{str(given).lower()} is no number. Write a number.")


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and cls.model_config["extra"] == "forbid":
            for key in given:
                if key not in cls.model_fields:
                    hint = did_you_mean(str(key), cls.model_fields)
                    known = f" The keys are: {', '.join(cls.model_fields)}."
                    raise ValueError(f"unknown key '{key}'.{hint or known}")
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_flags_from_numbers(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        read = validate(given)
        _check_flags(given, read)
        return read

    @classmethod
    def parse(cls, given: Any, section: str = "") -> Self:
        """Check `given`, naming a faulty key by its path under `section`."""
        try:
            return cls.model_validate({} if given is None else given)
        except ValidationError as error:
            raise SettingError(_explain(error, given, section)) from None


def _explain(error: ValidationError, given: Any, section: str) -> str:
    faults = error.errors()
    fault = next((each for each in faults if each["type"] == "value_error"), faults[0])
    path = section
    for step in fault["loc"]:  # Steps that are not in the input name members of a union.
        if isinstance(step, int) and isinstance(given, list | tuple):
            path, given = f"{path}[{step}]", given[step]
        elif isinstance(given, Mapping) and (step in given or fault["type"] == "missing"):
            path, given = f"{path}.{step}", given.get(step)
    path = path.lstrip(".")
    if fault["type"] == "missing":
        return f"{path} is missing. Set it."
    if fault["type"] == "value_error":
        return f"{path or 'settings'}: {fault['msg'].removeprefix('Value error, ')}"
    wanted = dict.fromkeys(
        each["msg"].replace("Input should ", "") for each in faults if each["input"] is fault["input"]
    )
    return f"{path} is {fault['input']!r}, but should {' or '.join(wanted)}."
