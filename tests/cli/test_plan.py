import pytest

KINDS = ["test", "rare", "coin", "finite --size 2^100", "boxes --dim 3", "vc --vc-dim 3", "finite --size 9 --agnostic"]


def test_the_answer_comes_first_and_the_textbook_beside_it(cli):
    lines = cli("plan", "test", "--epsilon", "5%", "--expected", "3%").out.splitlines()
    assert lines[0] == "Label 832 random examples; ship if at most 31 are wrong."
    assert "Hoeffding's inequality asks for 13,189 examples." in lines
    assert "  pacwise certify FILE --require 'error<=0.05'" in lines


@pytest.mark.parametrize("kind", KINDS)
def test_any_two_give_the_third(cli, kind):
    command = "plan", *kind.split(), "--json"
    sized = cli(*command, "--epsilon", "10%", "--confidence", "99%").json
    assert (sized["epsilon"], sized["delta"], sized["solved_for"]) == (0.1, 0.01, "n")
    assert sized["n"] <= sized["textbook_n"]
    assert 0.09 < cli(*command, "--n", sized["n"], "--delta", 0.01).json["epsilon"] <= 0.1
    assert 0.007 < cli(*command, "--n", sized["n"], "--epsilon", 0.1).json["delta"] <= 0.01
    assert cli(*command, "--n", sized["n"], "--epsilon", 0.1, "--delta", 0.01).status == 2


def test_an_answer_is_rounded_up_in_print(cli):
    assert cli("plan", "finite", "--size", 100, "--n", 1000).out.startswith("ε is 0.76%. ")
    assert cli("plan", "finite", "--size", 100, "--n", 1000, "--epsilon", 0.02).out.startswith("δ is 0.000000169. ")
    assert "is vacuous here" in cli("plan", "vc", "--vc-dim", 10, "--n", 300, "--agnostic").out


def test_compare_takes_the_difference_under_either_name(cli):
    command = "plan", "compare", "--disagreement", "30%", "--json"
    assert cli(*command, "--difference", "20%").json == cli(*command, "--epsilon", "20%").json


def test_a_plan_makes_a_page(cli, tmp_path):
    assert cli("plan", "rare", "--epsilon", "5%", "--report", tmp_path / "plan.html").status == 0
    assert "Observe 59 trials" in (tmp_path / "plan.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rare --epsilon 5% --expected 3%", "--expected does not apply to `plan rare`"),
        ("test --epsilon 5% --agnostic", "--agnostic does not apply"),
        ("test --difference 5%", "plan compare"),
        ("finite --epsilon 5%", "needs --size"),
        ("vc --epsilon 5%", "needs --vc-dim"),
        ("dice --epsilon 5%", "dice"),
        ("test --epsilon 0", "above 0"),
    ],
)
def test_bad_usage_is_explained(cli, arguments, cause):
    run = cli("plan", *arguments.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_a_plan_for_a_requirement_speaks_of_the_bad_model_and_the_good_one(cli):
    out = cli("plan", "test", "--require", "recall>=90%", "--expected", "95%").out
    assert "A model whose recall is below 90% passes with a chance of at most 5%." in out
    assert "One whose recall is 95% passes with a chance of 90.69%." in out


def test_the_advice_for_two_requirements_does_not_divide_delta_twice(cli):
    run = cli("plan", "test", "--require", "recall>=90%", "--require", "precision>=60%")
    assert run.status == 2
    assert "run the gate with the undivided delta" in run.err


@pytest.mark.parametrize("metric", ["recall --share 2%", "accuracy"])
def test_an_expected_value_that_looks_like_the_metric_is_queried_before_the_answer(cli, metric):
    command, name = f"plan test --n 3000 --delta 5% --metric {metric} --expected".split(), metric.split()[0]
    first = cli(*command, "95%").out.splitlines()[0]
    assert first.endswith(f"95% was taken for {name} of only 5%. For {name} of 95%, give --expected 5%.")
    run = cli(*command, "95%", "--json")
    assert (run.status, run.json["details"]["expected"], run.json["warnings"]) == (0, 0.95, [first])
    assert first in run.err
    assert cli(*command, "5%", "--json").json["warnings"] == []
    refused = cli(*f"plan test --epsilon 10% --metric {metric} --expected 95%".split())
    assert refused.status == 2
    assert f"For {name} of 95%, give --expected 5%." in refused.err


@pytest.mark.parametrize("arguments", ["--require recall>=20% --expected 30%", "--epsilon 70% --expected 60%"])
def test_an_expected_value_with_one_reading_is_not_queried(cli, arguments):
    assert cli("plan", "test", *arguments.split(), "--json").json["warnings"] == []


def test_the_textbook_size_says_what_it_counts(cli):
    command = "plan", "test", "--require", "recall>=85%", "--expected", "95%"
    assert "asks for 528 actual positives." in cli(*command).out
    assert "asks for 5,280 examples." in cli(*command, "--share", "10%").out


@pytest.mark.long
def test_the_size_that_no_learner_can_beat_is_an_aside_and_is_left_out_when_trivial(cli):
    command = "plan", "vc", "--epsilon", "10%", "--vc-dim"
    assert "That many examples are enough. A size that is too few for every learner" in cli(*command, 3).out
    assert "learner" not in cli(*command, 3, "--delta", "1%").out
    assert cli(*command, 3, "--delta", "1%", "--json").json["n_lower"] == 1
    assert "with fewer than 10 examples." in cli(*command, 33, "--delta", "1%").out


def test_the_command_that_draws_for_a_judge_is_set_as_a_command(cli):
    run = cli("plan", "test", "--epsilon", "15%", "--expected", "5%", "--judge-accuracy", "95%", "--markdown")
    assert "```text\npacwise sample POOL --judge JUDGE --n " in run.out
