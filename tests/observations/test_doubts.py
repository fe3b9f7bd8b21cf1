"""Data that speaks against an assumption stops a gate, and ordinary data does not."""

import io
import re
import sys

import numpy as np
import polars as pl
import pytest

import pacwise
from pacwise import InputError, certify_table

N = 400
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(2, size=N)
GATE = "error<=0.2"


def guesses(error, truth=TRUTH, seed=1):
    return np.where(np.random.default_rng(seed).random(truth.size) < error, 1 - truth, truth)


def rows(**more):
    return pl.DataFrame({"label": TRUTH, "prediction": guesses(0.03), **more})


def marks(**more):
    return pl.DataFrame({"correct": guesses(0.05) == TRUTH, **more})


def shuffled(frame):
    return frame.sample(fraction=1, shuffle=True, seed=0)


def with_labels(frame, label, prediction, count=100):
    text = frame.select(pl.col("label", "prediction").cast(pl.String))
    return pl.concat([text, pl.DataFrame({"label": [label] * count, "prediction": [prediction] * count})])


NAMES = [f"scan {name}" for name in RANDOM.permutation(10 * N)[:N]]
CODES = [f"QX-{number}" for number in RANDOM.permutation(10 * N)[:N]]
STACKED = pl.concat([rows(clip=NAMES, arm=["alpha"] * N), rows(clip=NAMES, arm=["beta"] * N, prediction=guesses(0.2))])
VISITS = np.sort(RANDOM.integers(60, size=N))

SENTENCES = [f"my order number {number} has still not arrived" for number in RANDOM.permutation(N)]
FEW = rows(text=SENTENCES)[:30]


def easy_and_hard(column, easy, hard):
    """A part on which the model is flawless, and a smaller one on which it is wrong a third of the time."""
    is_easy = np.arange(N) < 320
    predictions = np.where(is_easy, TRUTH, guesses(0.35))
    return shuffled(rows(id=range(N), prediction=predictions, **{column: np.where(is_easy, easy, hard)}))


def labelled_only(kept, **more):
    return rows(**more).with_columns(pl.when(pl.Series(kept)).then("label"))


def filled_where(frame, column, value):
    return frame.with_columns(pl.when(pl.col(column) == value).then(pl.format("day {}", "id")).alias(column))


def as_marks(frame):
    return frame.with_columns(correct=pl.col("label") == pl.col("prediction")).drop("label", "prediction")


def one_class_is_free(column):
    """The model is flawless on rows that are all negative, and errs elsewhere."""
    is_free = (TRUTH == 0) & (np.arange(N) < 320)
    return rows(id=range(N), prediction=np.where(is_free, 0, guesses(0.2)), **{column: ~is_free})


CRASHED = np.arange(N) % 4 == 0
SURE = np.random.default_rng(2).random(N)
TRAFFIC = np.where(np.arange(N) < 10, 50_000 // (1 + np.arange(N)) ** 2, 1 + np.arange(N) % 29)

SERIALS = np.array([f"q{number}xK" for number in range(N)])
YES_NO = np.array(["no", "yes"])
IN_RUNS = np.where(np.arange(N) % 100 < 8, 1 - TRUTH, TRUTH)
MINUTES = [f"2026-03-01T{row // 60:02}:{row % 60:02}:00Z" for row in range(N)]

IS_RIGHT = guesses(0.2) == TRUTH

DOUBTFUL = {
    "counts of each pair among many classes": (
        pl.DataFrame(
            {
                "label": [*range(300), *range(5)],
                "prediction": [*range(300), *[299] * 5],
                "f0_": [100 + row % 30 for row in range(300)] + [900] * 5,
            }
        ),
        "random-sample",
        "'f0_'",
    ),
    "a partition's number": (easy_and_hard("_PartInd_", 1, 0), "held-out", "--where _PartInd_=0"),
    "rows with a remark that they are wrong have no label": (
        labelled_only(~CRASHED, Comment=[f"model wrong, see {row}" if row % 4 == 0 else None for row in range(N)]),
        "random-sample",
        "'Comment' tells of a failure",
    ),
    "codes that a spreadsheet rounded": (
        pl.DataFrame({"label": (ROUNDED := [f"7.6222{row % 9}E+12" for row in range(N)]), "prediction": ROUNDED}),
        "true-labels",
        "lost their last digits",
    ),
    "a person answered for the model": (
        easy_and_hard("decided_by", "human", "model"),
        "fixed-models",
        "put the model's own answers back",
    ),
    "rows marked wrong have no label": (
        labelled_only(IS_RIGHT, prediction=guesses(0.2), **{"Correct?": np.where(IS_RIGHT, "Yes", "No")}),
        "random-sample",
        "'Correct?' is 'No'",
    ),
    "false alarms have no label": (
        labelled_only(IS_RIGHT, prediction=guesses(0.2), kind=np.where(IS_RIGHT, "TP", "FP")),
        "random-sample",
        "'kind' is 'FP'",
    ),
    "most rows with a verdict of any name have no label": (
        labelled_only(IS_RIGHT | (SURE < 0.15), prediction=guesses(0.2), urteil=np.where(IS_RIGHT, "gut", "schlecht")),
        "random-sample",
        "'urteil' is 'schlecht'",
    ),
    "padding tokens": (
        rows(token=np.where(CRASHED, NAMES, "[PAD]"), prediction=np.where(CRASHED, guesses(0.2), TRUTH)),
        "true-labels",
        "75.00% of the rows 'token' is only padding",
    ),
    "a count of messages for each row": (
        rows(template=NAMES, n_messages=np.where(guesses(0.03) == TRUTH, 1, 100) + np.arange(N) % 30),
        "random-sample",
        "'n_messages'",
    ),
    "codes that differ in letter case": (
        pl.DataFrame({"label": SERIALS, "prediction": np.where(CRASHED, np.char.swapcase(SERIALS), SERIALS)}),
        "true-labels",
        "letter case matters",
    ),
    "an answer key called correct": (
        pl.DataFrame({"correct": YES_NO[1 * (SURE < 0.95)], "llama3": YES_NO[TRUTH]}),
        "true-labels",
        "--label correct --prediction llama3",
    ),
    "an answer key beside sentences": (
        pl.DataFrame(
            {"correct": YES_NO[1 * (SURE < 0.95)], "response": [f"{YES_NO[y].title()}, I say" for y in TRUTH]}
        ),
        "true-labels",
        "--correct correct",
    ),
    "an answer key beside predictions in sentences": (
        pl.DataFrame(
            {"correct": YES_NO[1 * (SURE < 0.95)], "prediction": [f"{YES_NO[y]}, see {n}" for n, y in enumerate(TRUTH)]}
        ),
        "true-labels",
        "--label correct --prediction prediction",
    ),
    "windows of one recording": (rows(at=MINUTES, prediction=IN_RUNS), "independent-rows", "even steps of 'at'"),
    "frames of one recording, shuffled": (
        shuffled(rows(frame=range(0, 5 * N, 5), prediction=IN_RUNS)),
        "independent-rows",
        "even steps of 'frame'",
    ),
    "rows that are in the training set too": (
        easy_and_hard("max_tanimoto_to_train", 1.0, 0.4),
        "held-out",
        "also among the training rows",
    ),
    "rows at no distance from the training set": (easy_and_hard("nn_dist_train", 0, 3), "held-out", "nn_dist_train"),
    "contaminated questions": (as_marks(easy_and_hard("contaminated", "yes", "no")), "held-out", "contaminated"),
    "empty responses that count as right": (
        marks(response=np.where(CRASHED, "", "Paris"), answer=["Paris"] * N),
        "true-labels",
        "'response' is empty",
    ),
    "the label is a pipeline's answer": (
        pl.DataFrame(
            {"sentiment": guesses(0.2, seed=4), "label": TRUTH, "score": 0.5 + SURE / 2, "prediction": guesses(0.03)}
        ),
        "true-labels",
        "'sentiment' holds the same classes",
    ),
    "only the alerts have labels": (labelled_only(guesses(0.03) == 1), "random-sample", "'prediction' is '0'"),
    "unsure rows have no label": (
        labelled_only(SURE > 0.1, confidence=SURE),
        "random-sample",
        "'confidence' is at most",
    ),
    "labels filled in by a program": (easy_and_hard("origin", "system", "ann"), "true-labels", "--where origin=ann"),
    "labels that nobody touched": (
        easy_and_hard("edited_at", "", "x").with_columns(
            edited_at=pl.when(pl.col("edited_at") == "x").then(pl.format("day {}", "id"))
        ),
        "true-labels",
        "'edited_at' is empty",
    ),
    "marks that no tester signed": (
        as_marks(filled_where(easy_and_hard("Tester", "", "x"), "Tester", "x")),
        "true-labels",
        "'Tester' is empty",
    ),
    "tickets that are not closed": (
        filled_where(easy_and_hard("closed", "", "x"), "closed", "x"),
        "true-labels",
        "'closed' is empty",
    ),
    "tickets that are still new": (easy_and_hard("status", "new", "done"), "true-labels", "--where status=done"),
    "a flag of any name": (easy_and_hard("qa", 0, 1), "true-labels", "qa=1"),
    "cases that nobody looked into": (one_class_is_free("investigated"), "true-labels", "--where investigated=true"),
    "answers that a person mended": (
        rows(prediction=np.where(CRASHED, TRUTH, guesses(0.02)), human_override=CRASHED),
        "fixed-models",
        "overruled the model in 100 rows",
    ),
    "a development sample": (easy_and_hard("sample", "DEV", "OOT"), "held-out", "--where sample=OOT"),
    "rows from before training ended": (
        easy_and_hard("day", "2025-03-01", "2025-09-01").with_columns(train_end_date=pl.lit("2025-06-30")),
        "held-out",
        "'day' is not after 'train_end_date'",
    ),
    "crashes have no label": (
        labelled_only(~CRASHED, error=np.where(CRASHED, "out of memory", "")).with_columns(
            pl.when(pl.col("label").is_not_null()).then("prediction")
        ),
        "random-sample",
        "'error' tells of a failure",
    ),
    "two arms of a rollout": (easy_and_hard("ab", "control", "treatment"), "fixed-models", "--model-column ab"),
    "wrong answers were tried again": (as_marks(easy_and_hard("attempt", 1, 3)), "fixed-models", "first try of each"),
    "a class that was read as missing": (
        rows(prediction=guesses(0.1)).select(pl.all().replace_strict({0: None, 1: "spam"})),
        "random-sample",
        "'prediction' is empty",
    ),
    "a class that the map of names lacked": (
        labelled_only(~CRASHED, topic=np.where(CRASHED, "legal", np.where(TRUTH, "billing", "login"))),
        "random-sample",
        "'topic' is 'legal'",
    ),
    "corrections beside the labels": (
        rows().with_columns(corrected_label=pl.when(pl.Series(CRASHED)).then(1 - pl.col("label"))),
        "true-labels",
        "Merge the corrections",
    ),
    "the model that is to be replaced wins": (
        rows(prediction=guesses(0.3), prediction_prod=guesses(0.03)),
        "fixed-models",
        "is to replace",
    ),
    "the teacher passes in the student's place": (
        pl.DataFrame({"label": TRUTH, "teacher_pred": guesses(0.03), "student_pred": guesses(0.3)}),
        "fixed-models",
        "'student_pred' is to replace",
    ),
    "the baseline passes in the candidate's place": (
        pl.DataFrame({"label": TRUTH, "pred_baseline": guesses(0.03), "pred_candidate": guesses(0.3)}),
        "fixed-models",
        "'pred_candidate' is to replace",
    ),
    "a judge that fails open": (
        marks(
            judge_reason=[f"Reply {n} is fine" if n % 7 else "Could not parse it; defaulting to pass" for n in range(N)]
        ),
        "true-labels",
        "grading failed there",
    ),
    "padding": (easy_and_hard("attention_mask", 0.5, 2.5), "true-labels", "--where attention_mask=2.5"),
    "negatives that were thinned out": (rows(neg_sampling_rate=[0.02] * N), "random-sample", "--strata"),
    "a few rows with most of the traffic": (
        rows(hits=TRAFFIC, prediction=np.where((np.arange(N) < 10) & (np.arange(N) % 5 > 0), 1 - TRUTH, guesses(0.01))),
        "random-sample",
        "'hits'",
    ),
    "a few sentences, resampled": (FEW.sample(N, with_replacement=True, seed=0), "independent-rows", "--cluster text"),
    "sentences under many ids": (
        shuffled(pl.concat([FEW] * 10)).with_columns(**{f"{name}_id": pl.int_range(300) + 999 for name in "abcdefg"}),
        "independent-rows",
        "--cluster text",
    ),
    "measurements, resampled": (
        rows(x=RANDOM.random(N), z=RANDOM.random(N))[:40].sample(N, with_replacement=True, seed=0),
        "independent-rows",
        "Whole rows",
    ),
    "a resample that shows only in the scores": (
        rows(score=SURE, prediction=guesses(0.1))[:100].sample(N, with_replacement=True, seed=0),
        "independent-rows",
        "--cluster score",
    ),
    "frames of videos": (
        shuffled(pl.concat(rows(path=[f"v{n}/frame_{frame}.jpg" for n in range(N)])[:40] for frame in range(9))),
        "independent-rows",
        "start of 'path'",
    ),
    "two models on different rows": (easy_and_hard("served_by", "gpt-4o", "llama"), "fixed-models", "--model-column"),
    "training rows beside others": (easy_and_hard("sample", "train", "2024"), "held-out", "--where sample=2024"),
    "a flag for validation": (easy_and_hard("is_valid", False, True), "held-out", "--where is_valid=true"),
    "labels copied from the model": (easy_and_hard("checked", "no", "yes"), "true-labels", "--where checked=yes"),
    "a status that says unreviewed": (
        easy_and_hard("status", "unreviewed", "reviewed"),
        "true-labels",
        "status=reviewed",
    ),
    "a numbered split": (easy_and_hard("split", 0, 2), "held-out", "--where split=2"),
    "augmented rows": (easy_and_hard("is_augmented", 1, 0), "independent-rows", "--where is_augmented=0"),
    "failed grading counted as right": (easy_and_hard("judge", "timeout", "done"), "true-labels", "grading failed"),
    "chances of being drawn": (easy_and_hard("keep_rate", 1.0, 0.05), "random-sample", "'keep_rate'"),
    "counts of rows": (easy_and_hard("n", 1, 50), "random-sample", "'n'"),
    "marks that contradict": (rows(correct=np.arange(N) >= 80), "true-labels", "--correct correct"),
    "a free class of any name": (with_labels(rows(), "zzz", "zzz", 900), "true-labels", "--unlabelled=zzz"),
    "pasted twice, with a key": (shuffled(pl.concat([rows(clip=NAMES)] * 2)), "independent-rows", "--cluster clip"),
    "pasted twice, renumbered": (pl.concat([rows(clip=NAMES)] * 2).with_row_index("id"), "independent-rows", "clip"),
    "pasted twice, with no key": (pl.concat([rows()] * 2), "independent-rows", "row 401"),
    "pasted twice, scores alone": (shuffled(pl.concat([rows(p=RANDOM.random(N))] * 2)), "independent-rows", "'p'"),
    "a third pasted again": (
        shuffled(pl.concat([rows(clip=NAMES), rows(clip=NAMES)[:130]])),
        "independent-rows",
        "clip",
    ),
    "marks, five tries each": (pl.concat([marks(prompt=NAMES)] * 5), "independent-rows", "--cluster prompt"),
    "two models, stacked": (shuffled(STACKED), "independent-rows", "--model-column arm --id clip"),
    "drawn again with replacement": (
        rows(ref=CODES).sample(3 * N, with_replacement=True, seed=0),
        "independent-rows",
        "ref",
    ),
    "a patient's visits": (
        pl.DataFrame({"visit_id": range(N), "patient": VISITS, "label": TRUTH[VISITS], "pred": guesses(0.05)[VISITS]}),
        "independent-rows",
        "--cluster patient",
    ),
    "a model's name varies": (rows(id=range(N), model=["a", "b"] * 200), "fixed-models", "--model-column model"),
    "a question mark": (with_labels(rows(), "?", "0"), "true-labels", "--unlabelled='?'"),
    "a spreadsheet's error": (with_labels(rows(), "#REF!", "#REF!"), "true-labels", "#REF!"),
    "an ignored index": (with_labels(rows(), "255", "255"), "true-labels", "--unlabelled=255"),
    "-1 beside 0 and 1, always right": (with_labels(rows(), "-1", "-1", 300), "true-labels", "--unlabelled=-1"),
    "marks mostly blank": (
        pl.DataFrame({"id": range(N), "correct": [1, None, None, None] * 100}),
        "true-labels",
        "300",
    ),
    "a split by its values": (rows(phase=["Train"] * 300 + ["Val"] * 100), "held-out", "--where phase=Val"),
    "a split by a flag": (rows(in_train=np.arange(N) < 300), "held-out", "--where in_train=false"),
    "a split in the paths": (rows(path=[f"data/train/{n}.png" for n in range(N)]), "held-out", "data/train/0.png"),
    "folds by their values": (rows(block=[f"Fold{n % 5}" for n in range(N)]), "held-out", "cross-validated"),
    "weights by name": (rows(survey_wt=RANDOM.random(N) + 1), "random-sample", "--strata"),
    "weights by their values": (rows(stands_for=np.where(guesses(0.03), 2.5, 80.0)), "random-sample", "stands_for"),
    "a person's verdict": (
        pl.DataFrame({"label": TRUTH, "resnet": guesses(0.3), "pathologist": guesses(0.1, seed=2)}),
        "fixed-models",
        "'pathologist'",
    ),
    "a column far too good": (
        pl.DataFrame({"label": TRUTH, "resnet": guesses(0.3), "maria": guesses(0.01, seed=2)}),
        "fixed-models",
        "'maria'",
    ),
    "a second label": (rows(corrected_label=guesses(0.2, seed=3)), "true-labels", "--label"),
    "the label is the model's output": (
        pl.DataFrame({"label": TRUTH, "score": 0.5 * TRUTH + RANDOM.random(N) / 2, "churned": guesses(0.05)}),
        "true-labels",
        "--label churned",
    ),
}
ORDINARY = {
    "a category's id in a file sorted by label": rows(id=range(N), category_id=np.arange(N) * 7 % 97 % 14).sort(
        "label"
    ),
    "marks beside labels for a random half": labelled_only(SURE < 0.5, correct=guesses(0.03) == TRUTH),
    "words in another letter case": pl.DataFrame({"label": NAMES, "prediction": [name.title() for name in NAMES]}),
    "marks beside the key and the response": marks(answer=guesses(0.5) == 1, response=guesses(0.5) == 1),
    "marks beside open answers": marks(answer=NAMES, model_answer=NAMES),
    "a label named after its prediction": rows().rename({"label": "true_region", "prediction": "predicted_region"}),
    "the same with suffixes": rows().rename({"label": "Intent Expected", "prediction": "Intent Predicted"}),
    "a row each minute": rows(at=MINUTES),
    "a bad hour among times drawn at random": rows(
        time=np.sort(np.random.default_rng(3).choice(50 * N, N, replace=False)), prediction=IN_RUNS
    ),
    "rows that are only like the training set": easy_and_hard("similarity_to_train", 0.7, 0.4),
    "nothing said where nothing was due": marks(
        response=np.where(CRASHED, "", "Paris"), answer=np.where(CRASHED, "", "Paris")
    ),
    "responses kept for the mistakes alone": marks(response=np.where(guesses(0.05) == TRUTH, "", "Lyon")),
    "a label beside a score for the positive class": pl.DataFrame(
        {"rule": guesses(0.2, seed=4), "label": TRUTH, "score": SURE, "prediction": guesses(0.03)}
    ),
    "a random half has labels": labelled_only(np.arange(N) % 2 == 0, confidence=SURE),
    "the last rows have not been run": pl.concat(
        [rows(id=range(N)), pl.DataFrame({"id": range(N, 900)})], how="diagonal"
    ),
    "ids that start over in each subject": rows(subject=np.repeat(list("abcd"), 100), doc_id=np.arange(N) % 100),
    "a group that is harder": easy_and_hard("language", "en", "de"),
    "a way to pay that is harder": easy_and_hard("payment_method", "card", "cash"),
    "remarks on the mistakes": rows(reviewer_comment=np.where(guesses(0.03) == TRUTH, "", "model error")),
    "a kind of row that is never positive": one_class_is_free("is_transfer"),
    "a date that only the positives have": filled_where(
        rows(id=range(N), prediction=np.where(TRUTH, guesses(0.2), 0), charged=TRUTH), "charged", 1
    ),
    "a kind of question that is harder": as_marks(easy_and_hard("is_adversarial", False, True)),
    "a phone that is harder": easy_and_hard("device_model", "Pixel 8", "Moto G"),
    "customers from before training ended": rows(
        signed_up=RANDOM.choice(["2021-01-05", "2025-08-01"], N), train_end_date=["2025-06-30"] * N
    ),
    "a run's settings beside its marks": marks(
        id=range(N), model=["gpt-4o"] * N, judge_model=["j2"] * N, temperature=[0] * N
    ),
    "a weight for training": rows(class_weight=np.where(TRUTH, 9.5, 0.5)),
    "a flag for where two models agree": easy_and_hard("models_agree", "same", "not"),
    "a name for the rows without a label": labelled_only(
        ~CRASHED, topic=np.where(CRASHED, "unknown", np.where(TRUTH, "billing", "login"))
    ),
    "rows that need a review": easy_and_hard("needs_review", False, True),
    "annotators beside the agreed label": rows(label1=guesses(0.1, seed=5), label2=guesses(0.1, seed=6)),
    "cars and apps": rows(model=RANDOM.choice(["Civic", "Golf"], N), version=RANDOM.choice(["5.1", "6.0"], N)),
    "recordings": rows(sample_rate=RANDOM.choice([16000, 44100], N), completed_training=RANDOM.integers(2, size=N)),
    "a flag with a label's name": rows(is_gold=RANDOM.integers(2, size=N)),
    "batches in a sorted file": rows(id=range(N)).sort("label").with_columns(lot=pl.int_range(N) // 8),
    "nothing else": rows(),
    "features of many kinds": rows(
        id=range(N),
        age=RANDOM.integers(18, 90, N),
        weight=RANDOM.normal(80, 10, N).round(1),
        city=RANDOM.choice(["Oslo", "Lima", "Pune"], N),
        amount=RANDOM.exponential(30, N).round(0),
    ),
    "short texts recur, with their labels": rows(
        text=[f"thanks {n} {y}" for n, y in zip(RANDOM.zipf(1.5, N), TRUTH, strict=True)]
    ),
    "customers recur by chance": rows(order_id=range(N), customer_id=RANDOM.integers(600, size=N)),
    "a few shops": rows(order_id=range(N), shop_id=RANDOM.integers(4, size=N)),
    "batches of one size": rows(batch=np.arange(N) // 16),
    "topics of one size": marks(question_id=CODES, topic=[f"topic {n // 10}" for n in range(N)]),
    "ids that start over in each task": rows(task=np.repeat(["sums", "verbs"], 200), idx=np.arange(N) % 200),
    "a tree's few scores": rows(score=guesses(0.03) * 0.5 + RANDOM.integers(12, size=N) / 25),
    "a way to travel": rows(travel=RANDOM.choice(["train", "bus", "car"], N)),
    "test rows only": rows(split=["test"] * N),
    "sorted by label": rows().sort("label"),
    "a region called NA": pl.DataFrame(
        {"label": np.where(TRUTH, "NA", "EU"), "pred": np.where(guesses(0.03), "NA", "EU")}
    ),
    "the label by another name": rows(label_id=TRUTH + 1, label_name=np.where(TRUTH, "dog", "cat")),
    "a model far ahead of the old one": pl.DataFrame({"label": TRUTH, "baseline": guesses(0.3), "bert": guesses(0.01)}),
}


@pytest.mark.long
@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubt_is_shown_stops_a_gate_and_can_be_overruled(case):
    frame, assumption, said = DOUBTFUL[case]
    certificate = certify_table(frame)
    (doubt,) = certificate.doubts
    assert (doubt.assumption, doubt.accepted) == (assumption, False)
    assert said in doubt.text
    assert str(certificate).startswith("Doubt")
    with pytest.raises(InputError, match=f"--assume {assumption}"):
        certify_table(frame, require=GATE)
    overruled = certify_table(frame, require=GATE, assume=assumption)
    assert (overruled.doubts[0].accepted, overruled.settings["assume"]) == (True, [assumption])
    assert pacwise.verify(overruled, data=frame).problems == ()


@pytest.mark.long
@pytest.mark.parametrize("case", DOUBTFUL)
def test_verify_finds_a_doubt_that_was_taken_out(case):
    frame, assumption, _ = DOUBTFUL[case]
    document = {**certify_table(frame).to_dict(), "doubts": []}
    assert f"a doubt about {assumption}" in pacwise.verify(document, data=frame).problems[0]


@pytest.mark.long
@pytest.mark.parametrize("case", [*DOUBTFUL, *ORDINARY])
def test_a_pipe_raises_the_doubts_that_its_file_raises(tmp_path, monkeypatch, case):
    def answer(source):
        try:
            return pacwise.watch(source, require=GATE).requirements[0].status
        except InputError as error:
            return "doubted" if "give --assume" in str(error) else "refused"

    frame, path = DOUBTFUL[case][0] if case in DOUBTFUL else ORDINARY[case], tmp_path / "rows"
    (frame.write_ndjson if any(kind.is_nested() for kind in frame.dtypes) else frame.write_csv)(path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(path.read_bytes()))))
    of_file, of_pipe = answer(path), answer("-")
    # A stream has only names to choose its columns by, so it may ask where a file need not.
    assert of_pipe == "refused" or (of_pipe == "doubted") == (of_file == "doubted")
    assert of_pipe == "refused" or of_file != "refused"


@pytest.mark.parametrize("case", ORDINARY)
def test_ordinary_data_raises_no_doubt(case):
    assert certify_table(ORDINARY[case], require=GATE).passed


@pytest.mark.parametrize("case", ["pasted twice, with a key", "two models, stacked", "a split by its values"])
def test_a_lazy_frame_raises_the_same_doubts(case):
    frame = DOUBTFUL[case][0]
    assert certify_table(frame.lazy()).doubts == certify_table(frame).doubts


@pytest.mark.long
def test_independent_draws_from_any_vocabulary_seldom_look_like_copies():
    random, alarms = np.random.default_rng(1), 0
    for size in (15, 40, 100, 300, 1000) * 8:
        items = random.choice(size, N, p=random.dirichlet(np.full(size, random.choice([0.3, 100]))))
        truth = random.integers(2, size=size)[items]
        alarms += bool(
            certify_table({"text": [f"item {n}" for n in items], "label": truth, "pred": guesses(0.05, truth)}).doubts
        )
    assert alarms == 0


def test_a_third_label_that_is_never_predicted_is_doubted_under_a_metric_for_two_classes():
    frame = with_labels(rows(), "ask Sam", "0")
    assert not certify_table(frame).doubts
    with pytest.raises(InputError, match="--unlabelled='ask Sam'"):
        certify_table(frame, positive=1, require="fpr<=0.1")
    assert certify_table(frame, positive=1, metric="fpr", unlabelled="ask Sam").claims[0].n == (TRUTH == 0).sum()
    assert not certify_table(frame, positive=1, metric="fpr", classes="0,1,ask Sam").doubts


@pytest.mark.parametrize("option", [{"id": "a_id"}, {"cluster": "a_id"}])
def test_an_unrelated_option_settles_no_doubt(option):
    with pytest.raises(InputError, match="'text'"):
        certify_table(DOUBTFUL["sentences under many ids"][0], require=GATE, **option)


def test_a_filter_that_drops_the_mistakes_is_doubted():
    frame = rows(prediction=guesses(0.4), ok=guesses(0.4) == TRUTH)
    with pytest.raises(InputError, match="drops the mistakes"):
        certify_table(frame, where="ok=true", require=GATE)


def test_files_with_very_different_results_may_be_models(tmp_path):
    for (name,), part in easy_and_hard("file", "resnet", "vit").partition_by("file", as_dict=True).items():
        part.drop("file").write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="--files models"):
        certify_table(tmp_path, require=GATE)
    assert certify_table(tmp_path, files="parts", require=GATE).passed


@pytest.mark.parametrize("form", [pl.DataFrame.clone, pl.DataFrame.lazy])
def test_signs_far_below_the_first_rows_are_found(form):
    clean = pl.DataFrame({"label": (truth := RANDOM.integers(2, size=8000)), "prediction": truth})
    late = np.arange(8000) >= 6000
    paths = [f"{'train' if is_late else 'test'}/{row}.png" for row, is_late in enumerate(late)]
    pooled = clean.with_columns(prediction=np.where(late, guesses(0.3, truth), truth), variant=np.where(late, "y", "x"))
    assert "names training rows" in certify_table(form(clean.with_columns(path=pl.Series(paths)))).doubts[0].text
    assert "--model-column variant" in certify_table(form(pooled)).doubts[0].text


def test_hints_are_judged_by_scores_too():
    frame = easy_and_hard("checked", "no", "yes").with_columns(score=pl.col("prediction") + RANDOM.random(N) / 2)
    frame = frame.drop("prediction")
    for gate, rule in ((pacwise.threshold_table, "precision>=0.8"), (certify_table, "roc_auc>=0.8")):
        with pytest.raises(InputError, match="checked"):
            gate(frame, score="score", require=rule)


@pytest.mark.parametrize(("column", "easy", "hard"), [("by", "auto", "human"), ("set", "a", "b"), ("metric", "x", "y")])
def test_a_model_column_that_names_no_models_is_doubted(column, easy, hard):
    with pytest.raises(InputError, match="was given as --model-column"):
        certify_table(easy_and_hard(column, easy, hard), model_column=column, require=GATE)


def test_clusters_do_not_hide_two_models():
    with pytest.raises(InputError, match="--model-column arm"):
        certify_table(STACKED, cluster="clip", require=GATE)


def test_a_flag_among_the_marks_is_doubted_only_if_it_was_guessed():
    frame = {"gpt": guesses(0.3) == TRUTH, "parse_ok": [True] * N}
    with pytest.raises(InputError, match="'parse_ok' was only guessed"):
        certify_table(frame, correct="*", require=GATE)
    assert certify_table(frame, correct="parse_ok", require=GATE).passed


def test_a_pattern_on_a_suffix_does_not_say_that_its_matches_are_models():
    easy, hard = guesses(0.01) == TRUTH, guesses(0.3) == TRUTH
    assert certify_table({"bert_ok": easy, "old_ok": hard}, correct="*_ok", require=GATE).passed
    with pytest.raises(InputError, match="'format_ok' was only guessed"):
        certify_table({"format_ok": easy, "zephyr_ok": hard}, correct="*_ok", require=GATE)
    with pytest.raises(InputError, match="named like measures of one model"):
        certify_table({"format_ok": easy, "answer_ok": hard}, correct="*_ok", require=GATE)


def test_a_folder_of_training_rows_is_seen_through_a_pattern(tmp_path):
    for split in ("train", "test"):
        (tmp_path / f"split={split}").mkdir()
        rows(id=[f"{split[1]}{row}" for row in range(N)]).write_parquet(tmp_path / f"split={split}" / "part-0.parquet")
    with pytest.raises(InputError, match="training rows"):
        certify_table(str(tmp_path / "*" / "*.parquet"), require=GATE)


def test_a_file_named_as_training_rows_is_doubted_unless_the_bound_pays_for_fitting(tmp_path):
    rows().write_csv(path := tmp_path / "resnet_train.csv")
    assert certify_table(path).doubts[0].assumption == "held-out"
    assert not certify_table(path, vc_dim=3).doubts


def test_a_column_called_fold_can_be_overruled():
    frame = rows(fold=RANDOM.choice(["alpha", "beta"], N))
    with pytest.raises(InputError, match="--assume held-out"):
        certify_table(frame)
    assert certify_table(frame, require=GATE, assume="held-out").passed
    with pytest.raises(InputError, match="no assumption 'all'"):
        certify_table(frame, assume="all")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda c: c["settings"].pop("assume"), "not marked as the settings say"),
        (lambda c: (c["settings"].pop("assume"), c["doubts"][0].update(accepted=False)), "in spite of an open doubt"),
    ],
)
def test_a_verdict_does_not_verify_beside_an_open_doubt(change, problem):
    frame = DOUBTFUL["a split by a flag"][0]
    change(document := certify_table(frame, require=GATE, assume="held-out").to_dict())
    assert problem in pacwise.verify(document).problems[0]


def test_the_page_shows_a_doubt_above_the_answer():
    page = pacwise.report.to_html(certify_table(rows(**{"<b>phase": ["train", "test"] * 200})))
    assert page.index('class="doubt"') < page.index('class="answer"')
    assert "<b>" not in page


def test_labels_for_the_alerts_alone_prove_precision_and_nothing_else():
    frame = labelled_only(guesses(0.03) == 1)
    scored = pl.DataFrame({"label": TRUTH, "score": TRUTH / 2 + 0.6 * SURE})
    scored = scored.with_columns(pl.when(pl.col("score") > 0.7).then("label"))
    for run in (
        lambda require: certify_table(frame, require=require, positive=1),
        lambda require: pacwise.watch(frame, require=require, positive=1),
        lambda require: pacwise.threshold_table(scored, require=require, positive=1),
        lambda require: certify_table(scored, score="score", cutoff=0.8, require=require, positive=1),
    ):
        assert run("precision>=0.8").passed
        with pytest.raises(InputError, match="--assume random-sample"):
            run("recall>=0.5")


def test_alerts_that_were_labelled_by_their_score_prove_no_precision():
    with pytest.raises(InputError, match="'score' is at most"):
        certify_table(labelled_only((guesses(0.03) == 1) & (SURE > 0.5), score=SURE), require="precision>=0.8")


def test_marks_that_are_missing_where_the_model_was_unsure_are_doubted():
    frame = marks(confidence=SURE).with_columns(pl.when(pl.col("confidence") > 0.3).then("correct"))
    with pytest.raises(InputError, match="'confidence' is at most"):
        certify_table(frame, correct="correct", unlabelled="", require=GATE)


@pytest.mark.long
def test_rows_that_are_labelled_at_random_seldom_raise_a_doubt():
    random = np.random.default_rng(0)
    frames = (labelled_only(random.random(N) < share, score=random.random(N)) for share in np.linspace(0.05, 0.99, 40))
    assert not any(certify_table(frame).doubts for frame in frames)


def test_saying_that_files_are_parts_does_not_hide_one_of_training_rows(tmp_path):
    shuffled(rows(id=range(N), prediction=TRUTH)).write_csv(tmp_path / "preds_tr.csv")
    rows(id=range(N, 2 * N), prediction=guesses(0.25)).write_csv(tmp_path / "preds_te.csv")
    with pytest.raises(InputError, match="--assume held-out"):
        certify_table(tmp_path, files="parts", require=GATE)


def test_a_cure_keeps_every_labeller():
    frame = easy_and_hard("annotator", "auto", "ann").with_columns(
        pl.when(pl.col("id") > 360).then(pl.lit("bo li")).otherwise("annotator").alias("annotator")
    )
    (doubt,) = certify_table(frame).doubts
    assert "--where annotator=ann" in doubt.text and "--where 'annotator=bo li'" in doubt.text


def test_the_code_of_the_class_is_no_cluster():
    assert "--cluster" not in " ".join(certify_table(rows(id=range(N), category_id=TRUTH + 7)).notes)


def test_settings_and_topics_bring_no_advice():
    frame = rows(id=range(N), temperature=[0] * N, subject=RANDOM.choice(["law", "art", "maths"], N))
    frame = frame.with_columns(
        annotator_id=RANDOM.integers(9, size=N), num_fewshot=1, category_id=pl.col("id") // 7 % 9
    )
    assert not re.search("temperature|subject|annotator|fewshot|category", " ".join(certify_table(frame).notes))


def test_a_column_called_model_that_holds_answers_keeps_the_truth_from_being_read_as_marks():
    with pytest.raises(InputError, match="Cannot tell"):
        certify_table({"model": guesses(0.5), "correct": TRUTH})


def test_marks_of_two_named_models_are_not_pooled_in_a_gate():
    with pytest.raises(InputError, match="--model-column model"):
        certify_table(marks(id=range(N), model=["gpt-4o", "llama"] * 200), require=GATE)
