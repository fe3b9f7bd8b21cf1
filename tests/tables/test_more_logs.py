"""lighteval, HELM, SWE-bench, Label Studio and promptfoo's CSV, each read with no options."""

import csv
import json
from pathlib import Path

import polars as pl
import pytest
from log_samples import DATE, read, save

from pacwise import InputError, certify_table
from pacwise.tables import open_table


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def details(model, task, scores):
    (folder := Path("out/details/org", model, DATE)).mkdir(parents=True, exist_ok=True)
    rows = [
        {
            "doc": {"id": str(n), "query": f"{task} {n}"},
            "metric": {"acc": score, "ppl": 0.5},
            "model_response": {"a": 1},
        }
        for n, score in enumerate(scores)
    ]
    pl.DataFrame(rows).write_parquet(folder / f"details_{task}_{DATE}.parquet")


def test_lighteval_has_a_folder_for_each_model_and_a_file_for_each_task():
    (
        details("a", "x|0", [1, 0]),
        details("a", "y|0", [None, 1]),
        details("b", "x|0", [1, 1]),
        details("b", "y|0", [0, 0]),
    )
    save(f"out/results/org/a/results_{DATE}.json", {"results": {"x|0": {"acc": 0.5}, "y|0": {"acc": 1.0}}})
    scores, notes = read("out")
    assert {name: values for name, (values, _) in scores.items()} == {"a": [1, 0, 0, 1], "b": [1, 1, 0, 0]}
    assert notes.count("lighteval reported") == notes.count("gives 50.00%") == 1


def helm(instance, trial, perturbation=None, **stats):
    stats = [{"name": {"name": name, "split": "test"}, "count": 1, "mean": mean} for name, mean in stats.items()]
    return {"instance_id": instance, "train_trial_index": trial, "perturbation": perturbation, "stats": stats}


def test_helm_gives_an_instance_one_score_whatever_its_entries():
    entries = [helm("a", 0, exact_match=1), helm("a", 0, finish_reason_stop=1), helm("a", 1, exact_match=0)]
    entries += [helm("a", 0, {"name": "typos"}, exact_match=1), helm("b", 0, finish_reason_stop=1)]
    save("runs/boolq:model=org_m/per_instance_stats.json", entries), save("runs/boolq:model=org_m/stats.json", [])
    assert [(claim.model, claim.n, claim.estimate) for claim in certify_table("runs").claims] == [("org_m", 2, 0.25)]


REPORT = {"total_instances": 4, "resolved_instances": 1, "resolved_ids": ["o__a-1"], "unresolved_ids": ["o__a-2"]}


def test_swe_bench_counts_the_instances_that_got_no_patch():
    report = REPORT | {"error_ids": ["o__b-1"], "incomplete_ids": ["o__b-2"], "submitted_ids": ["other-9"]}
    scores, notes = read(save("agent.run1.json", report))
    assert scores == {"agent.run1": ([1, 0, 0, 0], True)}
    assert "2 instances had no patch" in notes
    assert {claim.group for claim in certify_table("agent.run1.json", by="repo").claims} == {None, "o/a", "o/b"}
    with pytest.raises(InputError, match="2 of 4"):
        open_table(save("a.json", REPORT))


def chosen(*choices, **about):
    return {"result": [{"type": "choices", "from_name": "c", "value": {"choices": choices}}] if choices else []} | about


def test_label_studio_sets_annotations_against_predictions():
    tasks = [
        ([chosen("a", "b")], [chosen("b", "a")]),
        ([chosen("b", was_cancelled=True), chosen("a")], [chosen("b")]),
        ([chosen("b", id=1), chosen("a", id=2, ground_truth=True)], [chosen("a")]),
        ([chosen()], [chosen("a")]),
        ([chosen("b")], []),
        ([], [chosen("a")]),
    ]
    export = [{"id": n, "data": {}, "annotations": one, "predictions": other} for n, (one, other) in enumerate(tasks)]
    certificate = certify_table(save("a.json", export))
    assert (certificate.claims[0].count, certificate.claims[0].n, certificate.data.rows_skipped) == (3, 5, 1)


def test_each_model_version_in_label_studio_is_a_model():
    guesses = [chosen("a", model_version="v1"), chosen("b", model_version="v2")]
    export = [{"data": {}, "annotations": [chosen(label)], "predictions": guesses} for label in "aab"]
    claims = certify_table(save("a.json", export)).claims
    assert {claim.model: claim.count for claim in claims} == {"prediction v1": 1, "prediction v2": 2}
    with pytest.raises(InputError, match="only the ids"):
        open_table(save("a.json", [task | {"predictions": [7]} for task in export]))


def test_label_studios_usual_export_has_each_prediction_inside_the_annotation():
    annotations = [[chosen(label, prediction=chosen("a", id=n))] for n, label in enumerate("aab")] + [[]]
    export = [{"data": {}, "annotations": each, "predictions": [n]} for n, each in enumerate(annotations)]
    (claim,) = certify_table(save("a.json", export)).claims
    assert (claim.count, claim.n) == (1, 3)
    export[0]["predictions"].append(99)
    with pytest.raises(InputError, match="only the ids"):
        open_table(save("a.json", export))


def test_label_studio_may_give_a_skipped_task_no_result_and_a_rejected_annotation_is_no_label():
    skipped = {"data": {}, "annotations": [{"result": None, "was_cancelled": True}], "predictions": [{"result": {}}]}
    redone = [chosen("a", id=1, last_action="rejected"), chosen("b", id=2)]
    export = [
        skipped,
        *({"data": {}, "annotations": each, "predictions": [chosen("a")]} for each in (redone, redone[:1])),
    ]
    assert open_table(save("a.json", export)).collect(["label"])["label"].to_list() == [None, "b", None]


@pytest.mark.parametrize("parent", ["parent_prediction", "parent_annotation"])
def test_labels_that_label_studio_copied_in_bulk_prove_nothing(parent):
    def export(lead_time):
        labels = [chosen("ab"[n % 3 % 2], lead_time=lead_time if n > 20 else 3.5, **{parent: n}) for n in range(90)]
        tasks = [{"data": {"n": n}, "annotations": [each], "predictions": [each]} for n, each in enumerate(labels)]
        return save("a.json", tasks)

    assert certify_table(export(2.5), require="error<=5%").passed
    with pytest.raises(InputError, match=r"69 tasks .* copied in bulk"):
        certify_table(export(None), require="error<=5%")


@pytest.mark.parametrize("suffix", ["json", "jsonl", "csv"])
def test_gaps_in_the_rows_of_a_sheet_of_tests_show_a_promptfoo_rerun(suffix):
    def run(rows):
        cases = [{"vars": {"q": f"q{row}"}, "description": f"Row #{row}"} for row in rows]
        about = {"promptIdx": 0, "success": True, "provider": {"id": "echo"}}
        results = [{"testIdx": place, "testCase": case, **about} for place, case in enumerate(cases)]
        Path("a.json").write_text(json.dumps({"results": {"results": results}, "config": {"tests": "file://t.csv"}}))
        Path("a.jsonl").write_text("".join(json.dumps(result) + "\n" for result in results))
        lines = [f"Row #{row},q{row},ok,PASS,1.00,\n" for row in rows]
        Path("a.csv").write_text("".join(["Description,q,[echo] {{q}},Status,Score,Named Scores\n", *lines]))
        return certify_table(f"a.{suffix}", require="accuracy>=50%")

    assert run(range(1, 9)).passed
    with pytest.raises(InputError, match=r"8 of the first 24 rows"):
        run(range(3, 25, 3))


def results_csv(*rows, providers="ab", separator=","):
    more = ["Status", "Score", "Named Scores", "Grader Reason", "Comment"]
    with Path("a.csv").open("w", newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerow(["q", *(name for provider in providers for name in [f"[{provider}] {{{{q}}}}, please", *more])])
        for question, *statuses in rows:
            named = {"PASS": '{"safe":1}', "FAIL": '{"safe":0.5}'}
            cells = (["two\nlines", status, "", named.get(status, ""), "", ""] for status in statuses)
            writer.writerow([question, *(cell for each in cells for cell in each)])
    return "a.csv"


@pytest.mark.parametrize("separator", ",;")
def test_promptfoos_csv_is_read_like_its_json(separator):
    scores, _ = read(results_csv(("x", "PASS", ""), ("x", "FAIL", ""), ("y", "ERROR", "PASS"), separator=separator))
    assert {name: values for name, (values, _) in scores.items()} == {
        "a": [0.5, 0],
        "a/safe": [0.75, 0],
        "b": [None, 1],
        "b/safe": [None, 1],
    }
    assert certify_table("a.csv", correct="Status").settings["correct"] == ["a", "b"]


@pytest.mark.parametrize(
    ("rows", "providers", "message"),
    [
        ([("x", "PASS")], "ab", "Row 1 .* 7 cells"),
        ([("x", "OK")], "a", "status 'OK'"),
        ([("x", "", "PASS")], "aa", "own label"),
        ([("[REDACTED]", "PASS"), ("[REDACTED]", "FAIL")], "a", "redacted"),
    ],
)
def test_a_csv_that_cannot_be_told_apart_is_refused(rows, providers, message):
    with pytest.raises(InputError, match=message):
        open_table(results_csv(*rows, providers=providers))
