"""Signs that the sizes of a sample's classes were set by design."""

import re
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from pacwise._printing import listed
from pacwise.certificate import Doubt
from pacwise.metrics import METRICS, Confusion, Difference, Form, Macro, Mean, Rate, Spread, underlying_form
from pacwise.observations._columns import _names as names
from pacwise.observations._doubts._roles import Roles
from pacwise.observations._doubts._scores import numbering_with_gaps
from pacwise.observations._doubts._spread import spread_rows
from pacwise.observations._doubts._stated_sizes import belied_prevalence, uneven_classes
from pacwise.observations._doubts._weights import is_told_of_the_draw
from pacwise.tables import as_text, words

_OF_RESAMPLING = re.compile(r"(^|_)((re)?balanced|(under|down|over|up)_?sampled|50_50)(_|$)")
_A_DAY = r"^([0-9]{4}-[0-9]{2}-[0-9]{2})"
_NO_CLASS = {"other", "unknown", "none", "abstain", "unsure", "background"}
_OF_A_SURVEYS_WEIGHT = re.compile(r"^(?!(birth|body|net|gross|mol|class)_?w)(wt|.*wgt|.*wt$)")
_FEWEST_OF_A_CLASS = 30


def depend_on_prevalence(metrics: Collection[str]) -> bool:
    """Whether any would change with the classes' shares, even for a model that errs equally often in each class."""
    return any(_depends_on_prevalence(METRICS[name].form) for name in metrics if name in METRICS)


def _depends_on_prevalence(form: Form) -> bool:
    match underlying_form(form):
        case Rate() as rate:
            return rate.model_picks_rows
        case Macro(of=averaged):
            return averaged != "recall"
        case Spread(of=metric):
            return _depends_on_prevalence(metric.form)
        case Difference(of=name):
            return depend_on_prevalence([name])
    return isinstance(form, Confusion)


def rebalanced_classes(roles: Roles, metrics: Collection[str]) -> Iterator[Doubt]:
    """The first sign. A rate within one class, such as recall, does not depend on the sizes of the classes."""
    signs = list(_equal_classes(roles, metrics))
    is_sensitive = depend_on_prevalence(metrics)
    if not signs and not is_told_of_the_draw(roles) and (is_sensitive or not metrics or any(map(_is_a_mean, metrics))):
        signs = [*_thinned_class(roles), *_dropped_class(roles)]
        signs += belied_prevalence(roles, is_sensitive=is_sensitive or not metrics)
        signs += _heavier_class(roles) if is_sensitive or not metrics else ()
        signs += [*uneven_classes(roles), *(_longer_window(roles) if is_sensitive else ())]
    yield from signs[:1]


def _heavier_class(roles: Roles) -> Iterator[Doubt]:
    """A survey's weights, such as 'PERWT', that are several times as large in one class as in another."""
    for column in (name for name in roles.examined if roles.label and _OF_A_SURVEYS_WEIGHT.search(words(name))):
        if (weights := roles.table.try_numbers(roles.glance[column])) is None or (weights < 0).any():
            continue
        rows = pl.DataFrame({"label": as_text(roles.glance[str(roles.label)]), "weight": weights}).drop_nans()
        classes = rows.drop_nulls().group_by("label").agg(pl.mean("weight"), pl.len())
        means = classes.filter(pl.col("len") >= _FEWEST_OF_A_CLASS)["weight"].to_numpy()
        if means.size > 1 and means.max() > 3 * means.min():
            text = (
                f"{listed([column])} is named like a survey's weights, and is far larger in one class, so the classes "
                "were drawn at different rates. Precision then differs on new examples: give their --prevalence to "
                "`pacwise certify`, or use a sample of all the rows."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _is_a_mean(metric: str) -> bool:
    """Over all rows, as the error is, or a difference of such means."""
    form = underlying_form(METRICS[metric].form) if metric in METRICS else None
    return _is_a_mean(form.of) if isinstance(form, Difference) else isinstance(form, Mean)


def _equal_classes(roles: Roles, metrics: Collection[str]) -> Iterator[Doubt]:
    """Equal classes are common, so it takes a file's name too, or an index that shows them drawn one by one."""
    is_drawn_plainly = not roles.settings.to_dict().keys() & {"strata", "prevalence"}
    if roles.label is None or not is_drawn_plainly or not depend_on_prevalence(metrics):
        return
    named = [source.path.name for source in roles.table.sources if _OF_RESAMPLING.search(words(source.path.name))]
    indices = roles.table.index_columns[:1]
    if not (named or indices):
        return
    rows = spread_rows(roles.table, [roles.label, *indices]).drop_nulls(roles.label)
    labels = as_text(rows[roles.label])
    sizes = labels.unique_counts().to_numpy()
    if sizes.size != 2 or sizes.min() < max(_FEWEST_OF_A_CLASS, 0.98 * sizes.max()):
        return
    if named or (sizes[0] == sizes[1] and _are_drawn_apart(labels, roles.table.try_numbers(rows[indices[0]]))):
        text = (
            f"The two classes are equally large, and {f'the name {listed(named[:1])}' if named else 'the index'} "
            "says that they were made so. Precision then differs on new examples: give their --prevalence to "
            "`pacwise certify`, or use a sample of all the rows."
        )
        yield Doubt(assumption="random-sample", text=text)


def _are_drawn_apart(labels: pl.Series, places: np.ndarray | None) -> bool:
    """One class after the other, each from all over a far longer table."""
    if places is None or labels.rle().len() != 2:
        return False
    return all(np.ptp(half) > 3 * places.size for half in np.split(places, 2))


def _thinned_class(roles: Roles) -> Iterator[Doubt]:
    """The ids of one class lie at even steps, and those of the others anywhere."""
    if roles.label not in roles.few_values:
        return
    labels = as_text(roles.glance[str(roles.label)])
    for column in [name for name in roles.examined if names.is_id(name) or name in roles.index][:2]:
        ids = as_text(roles.glance[column]).str.extract(r"([0-9]{1,15})$").cast(pl.Int64)
        rows = pl.DataFrame({"label": labels, "id": ids}).drop_nulls().unique().sort("label")
        classes = {label: own["id"].to_numpy() for (label,), own in rows.group_by("label", maintain_order=True)}
        classes = {label: own for label, own in classes.items() if own.size >= _FEWEST_OF_A_CLASS}
        steps = {label: int(np.gcd.reduce(own - own[0])) for label, own in classes.items()}
        if 1 not in steps.values() or steps[label := max(steps, key=steps.__getitem__)] == 1:
            continue
        others = rows.filter(pl.col("label") != label)["id"].to_numpy()
        take_turns = others.size >= 10 * steps[label] and ((others - classes[label][0]) % steps[label]).all()
        if not take_turns:
            text = (
                f"In the class {listed([label])}, {listed([column])} goes in steps of {steps[label]:,}, and not in the "
                "others. If only some of its rows were kept, give all the rows, or give the classes' --prevalence to "
                "`pacwise certify`."
            )
            yield Doubt(assumption="random-sample", text=text)
            return


def _dropped_class(roles: Roles) -> Iterator[Doubt]:
    """The model predicts a class that has a column such as 'prob_fraud' but no rows, and their numbering has gaps."""
    labels, model = roles.few_values.get(str(roles.label)), roles.results[0]
    if not (labels and roles.settings.prediction):
        return
    chances = [f"_{words(name)}_" for name in roles.examined if names.is_score(name)]
    absent = sorted(roles.few_values.get(model, set()) - labels - _NO_CLASS)
    absent = [value for value in absent if value and any(f"_{value}_" in name for name in chances)]
    if absent and (numbering := numbering_with_gaps(roles, least=0.02)):
        text = (
            f"{listed([model])} knows a class {listed(absent[:1])} that no row has for its label, and {numbering} has "
            "gaps. If the rows of that class were dropped, give all the rows."
        )
        yield Doubt(assumption="random-sample", text=text)


def _longer_window(roles: Roles) -> Iterator[Doubt]:
    """The earliest or the latest days have rows of one class only, and those are a large part of that class."""
    if len(roles.few_values.get(str(roles.label), ())) != 2:
        return
    labels = as_text(roles.glance[str(roles.label)])
    for column in roles.examined:
        if not re.match(_A_DAY, as_text(roles.glance[column][:1])[0] or ""):
            continue
        rows = pl.DataFrame({"day": as_text(roles.glance[column]).str.extract(_A_DAY), "label": labels}).drop_nulls()
        for label in rows["label"].unique().sort():
            own, others = (rows.filter((pl.col("label") == label) == is_own)["day"] for is_own in (True, False))
            if min(own.len(), others.len()) < _FEWEST_OF_A_CLASS:
                continue
            outside = int((~own.is_between(pl.lit(others.min()), pl.lit(others.max()))).sum())
            is_rarer = 2 * (own.len() - outside) < others.len()  # the rare class may well come in bursts
            if is_rarer and outside >= max(_FEWEST_OF_A_CLASS, own.len() / 3):
                text = (
                    f"By {listed([column])}, many rows of the class {listed([label])} are from days that have no other "
                    "rows. If it was gathered for longer, keep the days that both classes share."
                )
                yield Doubt(assumption="random-sample", text=text)
                return
