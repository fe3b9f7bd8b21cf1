import base64
import hashlib
import re
import shlex
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

import pacwise
from pacwise import report

NAMES = [
    "<script>alert(1)</script>",
    "[bold]x[/bold]",
    "$x$ $\\oops$",
    "a|b *c* `d` _e_",
    "![i](http://x.y)",
    "猫",
    "&lt;",
]


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def commands_on(page):
    return ["".join(Parsed(listing).texts) for listing in re.findall("<pre>.*?</pre>", page, re.DOTALL)]


@pytest.fixture(scope="module")
def certificate():
    rows = np.arange(100)
    marks = {name: rows >= wrong for wrong, name in enumerate([*NAMES, "\x1b[2Jwipe\n"])}
    return pacwise.certify(correct=marks, require="error<=0.1")


def test_names_stay_text_in_the_terminal(certificate):
    text = str(certificate)
    assert all(name in text for name in NAMES)
    assert "\x1b" not in text
    assert "\\x1b[2Jwipe\\n" in text


@pytest.mark.parametrize("medium", ["page", "notebook", "markdown"])
def test_names_stay_text_in_html_and_markdown(certificate, medium):
    render = {
        "page": report.to_html,
        "notebook": lambda result: result._repr_html_(),
        "markdown": lambda result: MarkdownIt().enable("table").render(report.to_markdown(result)),
    }
    parsed = Parsed(render[medium](certificate))
    assert set(NAMES) <= set(parsed.texts)
    assert "table" in parsed.tags
    assert not parsed.tags & {"script", "em"}
    assert all(address.startswith("data:") for address in parsed.addresses)


def test_the_page_holds_the_hash_the_command_and_a_certificate_that_verifies(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my rows.csv").write_text("label,pred\n" + "1,1\n0,0\n" * 20)
    document = cli("certify", "my rows.csv", "--report", "page.html", "--json").json
    parsed = Parsed((tmp_path / "page.html").read_text())
    assert document["data"]["files"][0]["sha256"] in parsed.texts
    assert commands_on((tmp_path / "page.html").read_text()) == ["pacwise verify certificate.json --data 'my rows.csv'"]
    picture, saved = (base64.b64decode(re.sub("^.*,", "", address)) for address in parsed.addresses)
    assert b"<svg" in picture
    (tmp_path / "certificate.json").write_bytes(saved)
    assert cli("verify", "certificate.json", "--data", "my rows.csv").status == 0


def test_the_same_result_gives_the_same_page(certificate):
    assert report.to_html(certificate) == report.to_html(certificate)


def test_the_link_saves_the_file_that_the_command_names(certificate):
    page = report.to_html(certificate, saved_as="out/<gate>.json")
    assert commands_on(page) == ["pacwise verify 'out/<gate>.json'"]
    assert 'download="&lt;gate&gt;.json">save it as out/&lt;gate&gt;.json</a>' in page


@pytest.mark.long
@pytest.mark.parametrize(
    "command",
    [
        "certify --prediction new --judge judge",
        "certify --prediction new --strata new --positive 1 --metric recall",
        "compare --models old new",
    ],
)
def test_the_page_of_a_pool_holds_its_hash_and_a_command_that_finds_it(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    label, *wrong = np.random.default_rng(0).random((4, 2000)) < [[0.5], [0.2], [0.1], [0.05]]
    marks = {name: label != errs for name, errs in zip(["old", "new", "judge"], wrong, strict=True)}
    rows = pl.DataFrame({"id": range(2000), "label": label, **marks}).cast(pl.Int64)
    rows.drop("label").write_csv("the pool.csv")
    rows.filter(pl.col("old") != pl.col("new") if "compare" in command else True).sample(200, seed=1).write_csv("a.csv")
    options = "--label", "label", "--pool", "the pool.csv", "--out", "gate.json", "--report", "page.html"
    run = cli(command.split()[0], "a.csv", *command.split()[1:], *options)
    assert run.status == 0, run.err
    page = (tmp_path / "page.html").read_text()
    assert hashlib.sha256((tmp_path / "the pool.csv").read_bytes()).hexdigest() in Parsed(page).texts
    assert commands_on(page) == ["pacwise verify gate.json --data a.csv --pool 'the pool.csv'"]
    assert cli(*shlex.split(commands_on(page)[0])[1:]).status == 0
