"""A page with several requirements and groups."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import pacwise
from pacwise import report
from pacwise.report._view import Grid, Picture, view_of

GATES = ["recall>=0.8", "precision>=0.8", "error<=0.2"]


def certify(groups, **options):
    """Recall falls from each group to the next, and precision rises."""
    group, place = np.divmod(np.arange(200 * groups), 200)
    label = place < 100
    wrong = np.where(label, place < 2 * group, place - 100 < 2 * (groups - group))
    return pacwise.certify(label, label != wrong, by=[f"g{number:02}" for number in group], positive=True, **options)


def blocks(certificate, kind):
    return [block for block in view_of(certificate).evidence if isinstance(block, kind)]


def rows_of(picture):
    picture.draw(axes := Figure().subplots())
    return [text.get_text() for text in axes.get_yticklabels()]


def test_one_column_has_the_worst_verdict_on_each_claim():
    (grid,) = blocks(certify(2, require=["recall>=0.5", "recall>=0.98", "error<=0.2"], metric="precision"), Grid)
    assert grid.header[-2:] == ["at most", "verdict"]
    verdicts = {row[1]: row[-1] for row in grid.rows if row[0] == "(all rows)"}
    assert verdicts == {"recall": "undecided", "error": "proven", "precision": ""}


def test_no_sentence_of_a_caption_is_repeated():
    captions = re.findall("<figcaption>(.*?)</figcaption>", report.to_html(certify(2, require=GATES)))
    assert "A dot is the estimate" in captions[0]
    assert captions[1:] == ["Precision, by group.", "Error, by group."]


@pytest.mark.parametrize("groups", [5, 30])
def test_every_picture_has_the_groups_in_the_tables_order_and_keeps_its_own_worst(groups):
    certificate = certify(groups, require=GATES[:2])
    in_table = list(dict.fromkeys(row[0] for row in blocks(certificate, Grid)[0].rows))
    recall, precision = (rows_of(picture)[1:] for picture in blocks(certificate, Picture))
    for shown in (recall, precision):
        assert len(shown) == min(groups, 24)
        assert shown == [group for group in in_table if group in shown]
    assert f"g{groups - 1:02}" in recall
    assert "g00" in precision
    assert recall == precision


def test_a_verdict_only_page_does_not_say_that_its_bounds_hold_together():
    assert "any of these bounds fails" in report.to_html(certify(2, require=GATES))
    assert "any of these bounds fails" not in report.to_html(certify(2, require=GATES, verdict_only=True))


def compare(groups, **options):
    """The second model misses more from each group to the next, and raises fewer false alarms."""
    group, place = np.divmod(np.arange(200 * groups), 200)
    label = place < 100
    wrong = np.where(label, place < group, place - 100 < groups - group)
    rows = {"label": label, "a": label, "b": label != wrong, "site": [f"g{number:02}" for number in group]}
    metrics = ["recall", "specificity"]
    return pacwise.compare_table(rows, models=["a", "b"], by="site", positive=True, metric=metrics, **options)


def test_a_comparison_explains_its_pictures_once():
    first, second = re.findall("<figcaption>(.*?)</figcaption>", report.to_html(compare(2)))
    assert "clear of 0" in first
    assert second == "The difference in specificity, by group."


@pytest.mark.long
def test_a_comparison_draws_its_groups_in_the_tables_order_and_keeps_those_that_stop_the_gate():
    certificate = compare(30, require="recall_difference>=-0.05")
    (grid,) = blocks(certificate, Grid)
    in_table = list(dict.fromkeys(row[0] for row in grid.rows))
    recall, specificity = (rows_of(picture)[1:] for picture in blocks(certificate, Picture))
    for shown in (recall, specificity):
        assert len(shown) == 24
        assert shown == [group for group in in_table if group in shown]
    unproven = {row[0] for row in grid.rows if row[-1] == "undecided"}
    assert "g00" in unproven
    assert unproven <= set(recall)


def test_several_groups_are_named_in_the_plural():
    assert "(groups g00, g01)" in report.to_text(certify(2, require="precision>=0.97"))


def test_a_judged_model_is_not_named_for_who_marked_it_and_the_judge_is_quoted_in_the_same_metric():
    rows = {"human": [1, 1, 1, 0] * 20 + [None] * 320, "judge": [1, 1, 1, 0] * 100}
    certificate = pacwise.certify_table(rows, correct="human", judge="judge", metric="accuracy")
    assert rows_of(*blocks(certificate, Picture)) == ["the model"]
    assert "would have put the accuracy at 75.00%" in report.to_text(certificate)


def test_an_option_in_a_note_stays_on_one_line_and_the_rest_is_escaped():
    page = report.to_html(replace(certify(2, metric="recall"), notes=("<b> needs --candidates 2.",)))
    assert '&lt;b&gt; needs <span class="option">--candidates</span> 2.' in page


def test_our_commands_in_a_note_are_code_and_a_users_backticks_stay():
    note = "Took 'a `b`', '`pacwise x`' and `pacwise <b>`. Use `pacwise plan test`."
    page = report.to_html(replace(certify(2, metric="recall"), notes=(note,)))
    assert "`b`&#39;, &#39;`pacwise x`&#39; and `pacwise &lt;b&gt;`. Use <code>pacwise plan test</code>." in page


def test_an_option_in_a_command_stays_on_one_line():
    page = report.to_html(pacwise.planning.plan_test(epsilon=0.05))
    assert '<pre>pacwise certify FILE <span class="option">--require</span> ' in page


def test_the_caption_is_true_when_no_bound_meets_the_requirement():
    (picture,) = blocks(pacwise.certify_counts(9, 100, require="error<=0.1"), Picture)
    assert picture.key[-1].endswith("Bounds that meet it are green, and the others grey.")


def test_two_measures_of_one_model_are_not_called_two_models(tmp_path):
    rows = [{"doc_id": n, "metrics": ["acc", "acc_norm"], "acc": n % 2, "acc_norm": int(n % 3 == 0)} for n in range(60)]
    rows = [{"doc": {}, "target": "0", "resps": [], "filtered_resps": [], "filter": "none", **row} for row in rows]
    (tmp_path / "samples_task.jsonl").write_text("\n".join(map(json.dumps, rows)))
    certificate = pacwise.certify_table(tmp_path / "samples_task.jsonl")
    assert "the best of 2 measures of one model." in str(certificate)
    assert blocks(certificate, Grid)[0].header[0] == "measure"
    assert blocks(certificate, Picture)[0].caption == "Accuracy, by measure."


def many_models(**options):
    right = np.random.default_rng(0).random((45, 300)) < np.linspace(0.9, 0.3, 45)[:, None]
    marks = {f"20240620_some_agent_with_a_long_name_{number}": row for number, row in enumerate(right)}
    return pacwise.compare_table(marks, correct="*", **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda: compare(2),
        many_models,
        lambda: many_models(ranks=True),
        lambda: pacwise.simulation.simulate("coin", trials=50),
    ],
    ids=["comparison", "best", "ranks", "simulation"],
)
def test_a_pictures_type_is_legible_on_a_phone_and_on_paper(make):
    for picture in blocks(make(), Picture):
        picture.draw((figure := Figure()).subplots())
        points = min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text())
        width, height = picture.size
        assert points / 72 * 358 / width >= 9  # pixels, on a screen 390 wide
        assert points * 175 / (25.4 * height) >= 8.5  # a printed picture is at most 175 mm high


@pytest.mark.parametrize("limit", [0.5, 0.9])
def test_a_gate_that_a_group_fails_stands_out_and_the_headline_says_what_it_is_about(limit):
    certificate = certify(5, require=f"recall>={limit}")
    page = report.to_html(certificate)
    assert certificate.passed == (limit == 0.5)
    for text in ("over all groups together.</strong>", "<strong>undecided</strong>", ", from all groups together,"):
        assert (text in page) != certificate.passed
    assert "<strong>proven" not in page
