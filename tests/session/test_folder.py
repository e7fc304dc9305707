"""No finished result is lost, unless the same check replaces it."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import emcheck as ec
from emcheck.judge.options import Options
from emcheck.results.merging import Entry
from emcheck.session.folder import Folder, runs_in
from emcheck.session.publishing import Publisher

MIXTURE = """
from sklearn.mixture import GaussianMixture

class Shifted(GaussianMixture):
    def _m_step(self, *arguments, **keywords):
        super()._m_step(*arguments, **keywords)
        self.means_ += {}
"""


def test_a_later_selection_keeps_the_other_results(cli, write, saved, verdicts):
    write("mine.py", holds=3, fails=2)
    cli("verify", "mine.py", "--jobs=1")
    write("mine.py", holds=1, fails=2)
    assert cli("verify", "mine.py", "holds", "--jobs=1", "--resume")[0] == 1
    assert verdicts() == {"holds": "refuted", "fails": "refuted"}
    assert (list(saved("reports")["carried"]), saved("reports")["planned"]) == (["fails"], 2)
    assert cli("replay", "reports", "fails")[0] == 0


def test_the_exit_status_is_of_this_command_alone(cli, write, verdicts):
    cli("verify", write("a.py", fails=2), "--jobs=1")
    assert cli("verify", write("b.py", holds=3), "--jobs=1")[0] == 0
    assert verdicts() == {"holds": "supported", "fails": "refuted"}


def test_other_seeds_budgets_and_papers_lie_beside_the_latest(cli, write, saved, tmp_path):
    write("mine.py", fails=2)
    for options in (["mine.py"], ["mine.py", "--seed=2"], ["mine.py", "--max-replicates=1"]):
        cli("verify", *options, "--jobs=1")
    cli("verify", "display-a.2", "--jobs=1")
    names = [run.name for run in runs_in(tmp_path / "reports")]
    assert names == [
        "wu2016.seed-1",
        "claims.seed-1.1-replicates",
        "claims.seed-1",
        "claims.seed-2",
    ]
    pages = [other["page"] for other in saved("reports")["others"]]
    assert pages == [f"index.{name}.html" for name in names[1:]]
    assert all("fails" in (tmp_path / "reports" / page).read_text("utf-8") for page in pages)
    status, output, _ = cli("replay", "reports", "fails")
    assert (status, output.count("the witness reproduces")) == (0, 2)
    assert "seed 2" in output
    assert cli("replay", "reports", "fails", "--seed=2")[1].count("the witness") == 1
    assert ", 1 kept" in cli("verify", "mine.py", "--jobs=1", "--resume")[1]
    assert len(runs_in(tmp_path / "reports")) == 4


def test_two_files_may_share_an_id(cli, write, verdicts):
    cli("verify", write("a.py", bound=2), "--jobs=1")
    output = cli("verify", write("b.py", bound=1), "--jobs=1")[1]
    assert verdicts() == {"bound": "refuted", "bound (a.py)": "refuted"}
    assert "emcheck replay reports bound --from b.py" in output
    assert "3 > 2" in cli("replay", "reports", "bound (a.py)")[1]
    assert "3 > 2" not in cli("replay", "reports", "bound", "--from", "b.py")[1]
    assert cli("verify", write("a.py", bound=3), "b.py", "--jobs=1")[0] == 1
    assert verdicts() == {"bound": "refuted", "bound (a.py)": "supported"}


def test_two_folders_with_one_helper_name_are_refused(cli, write):
    for folder in ("a", "b"):
        write(f"{folder}/twin_helper.py")
        write(f"{folder}/{folder}_claims.py", "import twin_helper\n", holds=3)
    status, _, errors = cli("verify", "a/a_claims.py", "b/b_claims.py")
    assert (status, "each have a module twin_helper" in errors) == (2, True)


def test_audits_of_two_targets_both_replay(cli, tmp_path):
    for name, shift in (("first_shifted", 0.1), ("second_shifted", 0.2)):
        (tmp_path / f"{name}.py").write_text(MIXTURE.format(shift))
        assert cli("audit", f"{name}:Shifted", "--law=m-step", "--jobs=1")[0] == 1
    status, output, _ = cli("replay", "reports", "m-step", "--model=diag")
    assert (status, "first_shifted" in output, "second_shifted" in output) == (0, True, True)


def test_pytest_adds_to_the_folder(cli, run, write, verdicts):
    cli("verify", write("test_mine.py", holds=3, fails=2), "--jobs=1")
    assert "1 passed" in run("pytest", "-k", "holds", "--emcheck-report=reports").stdout
    assert verdicts() == {"holds": "supported", "fails": "refuted"}


def test_two_commands_at_once_keep_both_sets(write, verdicts, tmp_path):
    # Neither command finishes a claim until both have begun.
    meet = "import os, time\ndef met():\n    open(__name__, 'w').close()\n"
    meet += (
        "    while not all(map(os.path.exists, 'ab')):\n        time.sleep(0.02)\n    return 3\n"
    )
    files = [write(f"{n}.py", meet, **{f"{n}{i}": "met()" for i in range(3)}) for n in "ab"]
    commands = [[sys.executable, "-m", "emcheck", "verify", file, "--jobs=1"] for file in files]
    processes = [subprocess.Popen(command, cwd=tmp_path) for command in commands]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert sorted(verdicts()) == ["a0", "a1", "a2", "b0", "b1", "b2"]


def test_writers_that_race_lose_nothing(tmp_path):
    result = ec.check(ec.always(x=ec.among(1))(lambda x: ec.at_most(x, 2)))

    def add_twenty(writer):
        publisher = Publisher(Folder(tmp_path), Options(seed=writer % 2), "claims", "claims")
        for place in range(20):
            publisher.add(Entry(replace(result, id=f"{writer}-{place}"), "mine.py"), None)
            publisher.save()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_twenty, range(4)))
    assert [len(run.results) for run in runs_in(tmp_path)] == [40, 40]
