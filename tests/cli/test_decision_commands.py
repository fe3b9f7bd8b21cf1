import pytest

NAMES = ["<script>", "$x$", "[bold]"]


@pytest.fixture
def table(tmp_path):
    lines = [",".join(["label", *NAMES, "score"])]
    for row in range(400):
        label = row % 2
        guesses = (label ^ (row < wrong) for wrong in (40, 8, 10))
        lines.append(",".join(map(str, [label, *guesses, label + row / 300])))
    (tmp_path / "table.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "table.csv"


@pytest.mark.long
@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["compare", "--models", *NAMES[:2]], 0, "$x$ is better than <script>"),
        (["compare", "--models", *NAMES[1:], "--require", "error_difference>=-0.1%"], 1, "is undecided"),
        (
            ["compare", "--prediction", NAMES[0], "--prediction", NAMES[1], "--prediction", NAMES[2]],
            0,
            "provably worse",
        ),
        (["threshold", "--require", "precision>=0.9"], 0, "flagging score > "),
        (["threshold", "--score", "score", "--require", "fpr<=0.1%"], 1, "would have passed"),
        (["watch", "--prediction", NAMES[1], "--require", "error<=10%"], 0, "Proven"),
        (["watch", "--prediction", NAMES[0], "--require", "error<=2%"], 1, "Refuted"),
        (["watch", "--prediction", NAMES[0], "--require", "error<=10%"], 1, "Still undecided"),
    ],
)
def test_each_answer_has_its_exit_status_and_verifies(cli, table, tmp_path, arguments, status, words):
    run = cli(*arguments, table, "--out", tmp_path / "certificate.json")
    assert (run.status, words in run.out) == (status, True)
    assert cli("verify", tmp_path / "certificate.json", "--data", table).status == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "--models", *NAMES[:2], "--require", "error_difference>=0"],
        ["compare", "--correct", NAMES[0], "--correct", NAMES[1], "--correct", NAMES[2]],
        ["threshold", "--require", "specificity>=0.8", "--require", "recall>=0.8"],
    ],
)
def test_the_page_has_a_picture_and_names_stay_text(cli, table, tmp_path, arguments):
    assert cli(*arguments, table, "--report", tmp_path / "page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert "<figure" in page
    assert "<script>" not in page


def test_json_holds_a_null_threshold_when_nothing_is_proven(cli, table):
    run = cli("threshold", table, "--require", "recall>=1", "--json")
    assert (run.status, run.json["threshold"], run.json["requirements"][0]["status"]) == (1, None, "undecided")


def test_watch_reads_standard_input_up_to_max_labels(cli):
    run = cli("watch", "--require", "error<=5%", "--max-labels", 20, stdin="right\n" * 100)
    assert (run.status, "Undecided" in run.out, "20 labels" in run.out) == (1, True, True)


def test_the_state_is_never_written_over_another_file(cli, table, tmp_path):
    before, state = table.read_bytes(), tmp_path / "state.json"
    for options in (["--state", table], [table, "--state", table], ["--state", state, "--out", state]):
        assert cli("watch", "--require", "error<=5%", *options, stdin="right\n").status == 2
    assert (table.read_bytes(), state.exists()) == (before, False)
