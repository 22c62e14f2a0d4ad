"""What `model` holds in model.json, in format 2. The classes that score are free to change; these are not.

A change here is a new format: raise `FORMAT`, add a step to migrations.py, and keep a model of each kind in
tests/saved_models/. Where a class comes to differ from its record, give the record an alias and its own `build`.
"""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Tag, ValidationInfo, field_validator

from woeflow._utils.messages import Message
from woeflow.binning.bins import Bins
from woeflow.dataset.formulas.tree import Formula, Node
from woeflow.dataset.schema import Feature, Origin, Target
from woeflow.models.additive import Additive, Card, Term
from woeflow.models.baseline import Baseline
from woeflow.models.blend import Blend
from woeflow.models.model import Coefficient, Model, Training
from woeflow.models.nodes import Nodes
from woeflow.models.policy import Policy, Rule
from woeflow.models.scaling import Scaling
from woeflow.models.trees import Member, TreeInput, Trees
from woeflow.models.wording import BinWording

FORMAT = 2

Arrays = Mapping[str, Any]
Numbers = tuple[float, ...]
Texts = tuple[str, ...]


class Record(BaseModel):
    """Is filled from the JSON, or from the attributes of the object that it `builds`."""

    model_config = ConfigDict(extra="forbid", from_attributes=True, defer_build=True)
    builds: ClassVar[type]

    def build(self, arrays: Arrays) -> Any:
        return self.builds(**{name: _built(value, arrays) for name, value in self if name != "predicts_by"})


def _built(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, dict):
        return {key: _built(each, arrays) for key, each in value.items()}
    if isinstance(value, tuple) and value and isinstance(value[0], Record):
        return tuple(each.build(arrays) for each in value)
    return value.build(arrays) if isinstance(value, Record) else value


class TargetRecord(Record):
    builds = Target
    name: str
    bad: Texts
    good: Texts
    others: Texts


class OriginRecord(Record):
    builds = Origin
    target: TargetRecord
    id: str | None
    weight: str | None
    encoding: str | None
    separator: str | None
    weight_kind: Literal["sampling", "count"]


class NodeRecord(Record):
    builds = Node
    op: str
    args: "tuple[NodeRecord, ...]"
    value: float | str | None


class FormulaRecord(Record):
    builds = Formula
    text: str
    kind: Literal["number", "category", "date", "boolean"]
    tree: NodeRecord


class RuleRecord(Record):
    builds = Rule
    when: FormulaRecord
    decision: Literal["decline", "refer"]
    reason: str


class PolicyRecord(Record):
    builds = Policy
    refer_within: float
    rules: tuple[RuleRecord, ...]


class BinWordingRecord(Record):
    builds = BinWording
    feature: str
    value: float | str | None
    text: str


class FeatureRecord(Record):
    builds = Feature
    name: str
    kind: Literal["number", "category", "date"]
    decimal: Literal[".", ","]
    percent: Literal["whole", "fraction", "unclear"]
    special_values: tuple[float | str, ...]
    words: Texts
    whole: bool
    usual: tuple[float | None, float | None] | None
    date_layout: str | None
    formula: FormulaRecord | None
    blank_share: float | None
    fraction_share: float | None
    zero_share: float | None


class ScalingRecord(Record):
    builds = Scaling
    base_score: float
    base_odds: float
    pdo: float


class BaselineRecord(Record):
    builds = Baseline
    band_edges: Numbers
    band_shares: Numbers
    effective_rows: float
    auc: float
    auc_error: float
    band_bad_rates: Numbers


class CoefficientRecord(Record):
    builds = Coefficient
    feature: str
    estimate: float
    standard_error: float
    p_value: float
    vif: float | None


class TrainingRecord(Record):
    builds = Training
    family: str
    rows: int
    settings: dict[str, Any]
    coefficients: tuple[CoefficientRecord, ...]
    left_out: dict[str, str]
    shapes: dict[str, str]
    calibration_slope: float
    inferred_rows: int
    population_shift: float


class MessageRecord(Record):
    builds = Message
    code: str
    values: "dict[str, int | float | str | MessageRecord]"


class BinsRecord(Record):
    builds = Bins
    feature: str
    kind: Literal["number", "category"]
    good: Numbers
    bad: Numbers
    cuts: Numbers
    groups: tuple[Texts, ...]
    rare: Texts
    rare_bin: int
    are_unlisted: bool
    new_are_rare: bool
    ordered: bool
    specials: tuple[float | str, ...]
    routes: tuple[int, ...]
    thin: tuple[int, ...]
    unseen: Literal["average", "riskiest"]
    scales: tuple[float, float]
    remarks: tuple[MessageRecord, ...]


class TermRecord(Record):
    builds = Term
    bins: BinsRecord
    values: Numbers
    by_hand: tuple[int, ...]


class AdditiveRecord(Record):
    builds = Additive
    predicts_by: Literal["additive"] = "additive"
    intercept: float
    terms: tuple[TermRecord, ...]


class CardRecord(Record):
    builds = Card
    predicts_by: Literal["card"] = "card"
    base: int
    terms: tuple[TermRecord, ...]
    scaling: ScalingRecord


class NodesRecord(Record):
    table: str
    """The name of the file, beside model.json, that holds an array of `nodes.NODE`."""
    roots: tuple[int, ...]
    offset: float

    @field_validator("table", mode="before")
    @classmethod
    def _name_array(cls, table: Any, info: ValidationInfo) -> Any:
        """When a model is written, the context collects its arrays."""
        if info.context is None:
            return table
        name = f"trees-{len(info.context)}.npy"
        info.context[name] = table
        return name

    def build(self, arrays: Arrays) -> Nodes:
        return Nodes(arrays[self.table], self.roots, self.offset)


class MemberRecord(Record):
    builds = Member
    nodes: NodesRecord
    category_risk: dict[int, Numbers]


class TreeInputRecord(Record):
    builds = TreeInput
    bins: BinsRecord
    stand_in: float
    categories: Texts
    specials_as_blank: bool
    merges: tuple[tuple[float | str | None, float | str], ...]


class TreesRecord(Record):
    builds = Trees
    predicts_by: Literal["trees"] = "trees"
    inputs: tuple[TreeInputRecord, ...]
    members: tuple[MemberRecord, ...]
    gives: Literal["log_odds", "probability"]
    average_credit: Numbers
    slope: float
    shift: float


class BlendRecord(Record):
    builds = Blend
    predicts_by: Literal["blend"] = "blend"
    members: "dict[str, PredictorRecord]"
    weights: Numbers
    shift: float


_PREDICTS_BY = {Additive: "additive", Card: "card", Trees: "trees", Blend: "blend"}
PredictorRecord = Annotated[
    Annotated[AdditiveRecord, Tag("additive")]
    | Annotated[CardRecord, Tag("card")]
    | Annotated[TreesRecord, Tag("trees")]
    | Annotated[BlendRecord, Tag("blend")],
    Discriminator(
        lambda value: (
            value.get("predicts_by")
            if isinstance(value, dict)
            else _PREDICTS_BY.get(getattr(value, "builds", type(value)))
        )
    ),
]


class ModelRecord(Record):
    builds = Model
    name: str
    origin: OriginRecord
    features: tuple[FeatureRecord, ...]
    sources: tuple[FeatureRecord, ...]
    scaling: ScalingRecord
    cutoff: float
    wording: dict[str, str]
    bin_wording: tuple[BinWordingRecord, ...]
    policy: PolicyRecord
    most_blanks: int | None
    baseline: BaselineRecord
    training: TrainingRecord
    predictor: PredictorRecord


def can_be_saved(model: Model) -> bool:
    return type(model.predictor) in _PREDICTS_BY
