"""What a certificate of `certify` says about classes and about gaps between groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pacwise._printing import counted, listed, percent
from pacwise.certificate import Certificate, Claim, Settings
from pacwise.metrics import METRICS, Dice, Macro, Spread
from pacwise.report._claims import bound_in_words
from pacwise.report._view import Grid

_MOST_GROUPS_SHOWN = 50


def extent(claim: Claim, settings: Settings) -> str:
    """The classes or groups that a claim runs over. Those that no row fell in are no part of it, and it says so."""
    form = METRICS[claim.metric].form
    if isinstance(form, Macro):
        return f" (over the {_classes(len(claim.parameters['sizes']), claim.parameters['declared'])})"
    if isinstance(form, Spread):
        column = settings.groupings[0] if claim.group is None else claim.group
        return f" (between the {len(claim.parameters['groups']):,} groups seen in {column})"
    return ""


def _classes(count: int, declared: bool) -> str:
    return counted(count, "class", "classes") + ("" if declared else " seen")


def is_of_a_class(claim: Claim, settings: Settings) -> bool:
    return bool(settings.per_class) and claim.group is not None


def each_class(claims: Sequence[Claim], settings: Settings) -> str:
    return f"each of the {_classes(len(claims), settings.classes is not None)}"


def facts(leading: Sequence[Claim], settings: Settings) -> list[str]:
    """One model's bounds in words: those on all rows, and for a metric of single classes the worst of them."""
    found = []
    for name in dict.fromkeys(claim.metric for claim in leading):
        own, metric = [claim for claim in leading if claim.metric == name], METRICS[name]
        if is_of_a_class(own[0], settings):
            lower, upper = min(claim.lower for claim in own), max(claim.upper for claim in own)
            worst = replace(own[0], lower=lower, upper=upper)
            found.append(f"{metric.words} (in {each_class(own, settings)}) {bound_in_words(worst)}")
        else:
            shown = own if isinstance(metric.form, Spread) else own[:1]
            found += [f"{metric.words}{extent(claim, settings)} {bound_in_words(claim)}" for claim in shown]
    return found


def group_rates(leading: Sequence[Claim]) -> Iterator[Grid]:
    """The observed rates behind each gap or ratio."""
    shown = set()
    for claim in leading:
        form = METRICS[claim.metric].form
        if not isinstance(form, Spread) or (form.of, claim.group) in shown:
            continue
        shown.add((form.of, claim.group))
        groups = list(zip(*(claim.parameters[key] for key in ("groups", "hits", "sizes")), strict=True))
        # A long list is cut to its highest and lowest rates, but every table has its groups in the same order.
        by_rate = sorted(groups, key=lambda group: -group[1] / group[2] if group[2] else 1)
        hidden = set(by_rate[_MOST_GROUPS_SHOWN // 2 : -_MOST_GROUPS_SHOWN // 2])
        rows = [
            [name, f"{k:,}", f"{n:,}", _observed(k, n, form)] for name, k, n in groups if (name, k, n) not in hidden
        ]
        if hidden:
            rows.append([f"({len(hidden):,} more, in between)", "", "", ""])
        yield Grid(["group", "count", "out of", f"observed {form.of.words}"], rows)


def _observed(k: int, n: int, form: Spread) -> str:
    if not n:
        return "-"
    return percent(2 * k / (n + k) if isinstance(form.of.form, Dice) else k / n, "nearest")


def confusion_table(certificate: Certificate) -> Iterator[str | Grid]:
    if (confusion := certificate.details.get("confusion")) is None:
        return
    has_others = any(row[-1] for row in confusion["counts"])
    caption = (
        f"The confusion table of {listed([confusion['model']])}: a row for each label, a column for each prediction."
    )
    if confusion["left_out"]:
        caption += f" It leaves out the {confusion['left_out']:,} classes that are missed least."
    yield caption
    yield Grid(
        ["label", *confusion["classes"], *(["(other)"] if has_others else [])],
        [
            [name, *(f"{count:,}" for count in (row if has_others else row[:-1]))]
            for name, row in zip(confusion["classes"], confusion["counts"], strict=True)
        ],
        is_matrix=True,
    )
