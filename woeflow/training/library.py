"""The keys of a model's entry that go to its library, each with one name and one meaning."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from woeflow._utils.errors import SettingError, did_you_mean

# scikit-learn reads these as a count if they are written 1, and as a share if 1.0.
_COUNT_OR_SHARE = ("max_features", "max_samples")
_LARGEST_COUNT = 2**31
# Each with the value at which it does nothing.
_CLASS_WEIGHTS = {
    "class_weight": None,
    "is_unbalance": False,
    "scale_pos_weight": 1,
    "pos_bagging_fraction": 1,
    "neg_bagging_fraction": 1,
}


def check_keys(section: str, given: Collection[str], known: Collection[str], also: Collection[str] = ()) -> None:
    for key in given:
        if key not in known:
            hint = did_you_mean(key, [*known, *also]) or " Take it out, or look it up in the library's documentation."
            raise SettingError(f"{section}: unknown key '{key}'.{hint}")


def _whole_as_int(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_whole_as_int, value))
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_COUNT else value


@dataclass(frozen=True, kw_only=True)
class Library:
    """The settings that a library takes."""

    known: Collection[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The name in `known` of each other spelling."""
    flags: Collection[str] = ()
    """Those that take true or false."""
    untyped: Collection[str] = ()
    """Those of which it is not known whether they do."""
    shares: Collection[str] = ()
    """Those that must be floats."""
    weighs_classes: bool = False
    """Whether weights on the classes change more than the level, which calibration sets anyway."""

    @classmethod
    def of(cls, estimator: Any, without: Collection[str] = (), **traits: Any) -> Self:
        """For a scikit-learn estimator at its defaults."""
        defaults = {key: value for key, value in estimator.get_params().items() if key not in without}
        flags = {key for key, value in defaults.items() if isinstance(value, bool)}
        return cls(known=defaults, flags=flags, untyped=("dual", "verbose"), **traits)

    def by_name(self, section: str, given: Mapping[str, Any], also: Collection[str] = ()) -> dict[str, Any]:
        """Under the names of our defaults, so that an alias replaces the default and does not stand beside it."""
        check_keys(section, [key for key in given if key not in self.aliases], self.known, also)
        written: dict[str, str] = {}
        for key in given:
            if (other := written.setdefault(self.aliases.get(key, key), key)) != key:
                raise SettingError(f"{section}: '{other}' and '{key}' are the same setting. Keep one.")
        return {name: given[key] for name, key in written.items()}

    def value(self, section: str, key: str, given: Any) -> Any:
        """DVC takes 1, 1.0 and true for equal, and reruns nothing between them. So they must not differ here."""
        path = f"{section}.{key}"
        if key in _CLASS_WEIGHTS and not self.weighs_classes and given not in (None, _CLASS_WEIGHTS[key]):
            raise SettingError(
                f"{path} would skew the PDs that the model is tuned on, and calibration would then undo it. Take it "
                "out. To decline more, lower train.cutoff; if bads were sampled, set train.population_bad_rate."
            )
        if not isinstance(given, int | float):
            return _whole_as_int(given)
        if key not in self.untyped and isinstance(given, bool) != (key in self.flags):
            remedy = "true or false" if key in self.flags else "a number or a name, as its library documents"
            raise SettingError(f"{path} is {str(given).lower()}. Write {remedy}.")
        if key in self.shares:
            return float(given)
        if key in _COUNT_OR_SHARE and given == 1:
            raise SettingError(
                f"{path} is {given}, which could mean one or all, since DVC does not tell 1 from 1.0. Write null for "
                "all, or a small share such as 0.001 for one."
            )
        return _whole_as_int(given)

    def settings(self, section: str, given: Mapping[str, Any], also: Collection[str] = ()) -> dict[str, Any]:
        return {key: self.value(section, key, value) for key, value in self.by_name(section, given, also).items()}
