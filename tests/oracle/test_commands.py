import json
import shutil
import subprocess
import sys

import pytest

import functree as ft
from functree import oracle
from functree.cli import run
from functree.oracle.hunting.protocol import Program, tree_in


@pytest.fixture
def functree(capsys):
    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return command


def python(code):
    return [sys.executable, "-S", "-c", code]


def test_audit_reads_saved_trees_nested_objects_and_wekas_text(functree, examples, tmp_path):
    loans, path = examples / "loans.csv", tmp_path / "tree"
    tree = ft.grow(ft.read(loans), ft.ID3())
    weka = "Id3\n\n有自己的房子 = 0\n|  有工作 = 0: no\n|  有工作 = 1: yes\n有自己的房子 = 1: yes\n"
    for text in (ft.to_json(tree), json.dumps(ft.to_dict(tree)), weka):
        path.write_text(text, encoding="utf-8")
        assert functree("audit", path, loans, "-a", "id3") == (0, "0 findings in 5 nodes\n")
    status, said = functree("audit", path, loans, "--alpha", 7.5, "--json")
    assert status == 1 and json.loads(said)["findings"][0]["kind"] == "pruning"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"a": {"b"',
        b"\xff\xfe",
        b"[" * 100_000,
        b"[1]",
        b'{"format": "functree"}',
        b"x <= 1: a",
        b'{"x": {"p": 1, "p": 2}}',
    ],
    ids=lambda content: repr(content[:20]),
)
def test_a_damaged_tree_file_gets_one_line(functree, examples, tmp_path, content):
    (path := tmp_path / "tree").write_bytes(content)
    status, said = functree("audit", path, examples / "loans.csv", "-a", "id3")
    assert status == 1 and said.startswith("functree: ") and said.count("\n") == 1


def test_audit_does_not_guess_the_algorithm(functree, examples, tmp_path):
    (path := tmp_path / "tree").write_text('"yes"')
    assert functree("audit", path, examples / "loans.csv")[0] == 2


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_javascript_example_is_id3_and_not_c45(functree, examples):
    program = ["--", "node", examples / "id3.js"]
    assert functree("check", "--missing", "--examples", 4, *program)[0] == 0
    status, said = functree("check", "-a", "c45", "--no-numbers", "--keep-alive", *program)
    again = subprocess.check_output(said.splitlines()[-1], shell=True, text=True)
    assert status == 1 and f"Its tree:     {json.loads(again)}" in said


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("raise SystemExit('broken')", "exit status 1, after 'broken'"),
        ("print('{')", "not valid JSON"),
        ("pass", "the output ''"),
        ("while True: print('x' * 9999)", "MiB of output"),
    ],
)
def test_a_program_that_misbehaves_is_a_finding(functree, code, says):
    status, said = functree("check", "--", *python(code))
    assert status == 1 and says in said


def test_a_program_that_hangs_is_stopped():
    program = Program(python("import time; time.sleep(600)"), ft.ID3(), 0.05)
    with pytest.raises(oracle.Counterexample, match=r"no answer within 0\.05 s"):
        oracle.check(program, ft.ID3())


def test_a_program_that_does_not_exist_is_an_error_and_not_a_finding(functree):
    status, said = functree("check", "--", "./no-such-program")
    assert status == 1 and said.startswith("functree: no program")


def test_the_vectors_agree_with_the_measures_and_their_trees_pass_the_audit(functree, tmp_path):
    path = tmp_path / "vectors.json"
    assert functree("vectors", "--count", 12, "-o", path)[0] == 0
    cases, compared = json.loads(path.read_text())["cases"], 0
    assert len(cases) == 60 and functree("vectors", "--count", 12)[1] == path.read_text()
    for case in cases:
        asked, root = case["request"], case["nodes"][0]
        sample = oracle.Sample(asked["names"], asked["rows"], asked["numeric"], asked["weights"])
        name, data = asked["algorithm"]["name"], sample.dataset()
        algorithm = getattr(ft, name)(
            **({"criterion": asked["algorithm"]["criterion"]} if name == "CART" else {})
        )
        full = tree_in(json.dumps(case["tree"]))
        for step in case["pruned"]:
            tree = tree_in(json.dumps(step["tree"]))
            assert oracle.audit(tree, data, algorithm, alpha=step["alpha"], full=full).ok
        gains = {split.feature: split.gain for split in ft.splits(data, algorithm)}
        assert {test["feature"]: test["gain"] for test in root["features"]} == pytest.approx(gains)
        if isinstance(full, dict):
            compared += 1
            assert next(iter(full)) in [test["feature"] for test in root["acceptable"]]
    assert compared > 30


ID3_BY_LINE = """
import json, sys
from collections import Counter
print("started", file=open(sys.argv[1], "a"), flush=True)
for line in sys.stdin:
    rows = json.loads(line)["rows"]
    if len(rows) == 1:
        {}
    else:
        print(json.dumps(Counter(row[-1] for row in rows).most_common(1)[0][0]), flush=True)
"""


def test_one_process_may_answer_every_table_and_decline_some(functree, tmp_path):
    code = ID3_BY_LINE.format("""print('{"declined": "one row"}', flush=True)""")
    options = "--keep-alive", "--max-depth", 0, "--examples", 30
    status, said = functree("check", *options, "--", *python(code), tmp_path / "log")
    assert status == 0 and "more declined" in said
    assert (tmp_path / "log").read_text() == "started\n"


def test_a_survey_starts_a_process_again_after_it_dies(functree, tmp_path):
    program = *python(ID3_BY_LINE.format("raise SystemExit(3)")), tmp_path / "log"
    status, said = functree("survey", "--keep-alive", "--examples", 40, "--", *program)
    assert status == 1 and "a leaf of 2 rows" in said and "exit status 3" in said


def test_probes_and_compare_go_through_csv(functree, examples, tmp_path):
    model, rows, answers = (tmp_path / name for name in ("model.json", "probes.csv", "answers.csv"))
    ft.save(ft.grow(ft.read(examples / "orders.csv"), ft.CART()), model)
    assert functree("probes", model, "-o", rows)[0] == 0
    for options in (["-p"], []):
        functree("predict", model, rows, "-o", answers, *options)
        status, said = functree("compare", model, answers)
        assert status == 0 and said.startswith("0 findings in")
    header, first, *others = answers.read_text().splitlines()
    answers.write_text("\n".join([header, {"no": "yes", "yes": "no"}[first], *others]))
    status, said = functree("compare", model, answers, "--json")
    assert status == 1 and len(json.loads(said)["findings"]) == 1
    answers.write_text("\n".join([header, *others]))
    assert "give one each" in functree("compare", model, answers)[1]


def test_probes_leave_out_what_a_spreadsheet_would_run(functree, tmp_path):
    ft.save(oracle.from_dict({"x": {"=1+1": "a", "q": "b"}}), model := tmp_path / "model.json")
    said = functree("probes", model, "--no-missing", "--no-unseen")[1]
    assert said == "x\nq\nNote: no probe has '=1+1', which looks like a formula\n"


def test_diff_gives_the_row_on_which_two_saved_trees_part(functree, tmp_path):
    paths = [tmp_path / name for name in "ab"]
    for path, cut in zip(paths, (16, 20), strict=True):
        ft.save(oracle.from_dict({"age": {f"<= {cut}": "no", f"> {cut}": "yes"}}), path)
    status, said = functree("diff", *paths, "--json")
    assert (status, json.loads(said)) == (1, {"row": {"age": 18}, "predictions": ["yes", "no"]})
    assert "age = 18.0" in functree("diff", *paths)[1]
    assert functree("diff", paths[0], paths[0])[0] == 0


def test_audit_knows_a_feature_with_a_sign_in_its_name(functree, tmp_path):
    (table := tmp_path / "table.csv").write_text("size = big,y\n" + "p,a\nq,b\n" * 3)
    (tree := tmp_path / "tree").write_text("Id3\n\nsize = big = p: a\nsize = big = q: b\n")
    assert functree("audit", tree, table) == (0, "0 findings in 3 nodes\n")
