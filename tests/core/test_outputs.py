import pytest

from bisub import InputError
from bisub.core.outputs import check_outputs, write_outputs


def test_a_failed_writer_leaves_every_file_as_it_was(tmp_path):
    def disk_full(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    paths = [tmp_path / "plan.csv", tmp_path / "plan.png"]
    for path in paths:
        path.write_text("old")
    with pytest.raises(InputError, match=r"plan\.png: No space"):
        write_outputs(paths, {".csv": lambda path: path.write_text("new"), ".png": disk_full})
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


def test_a_link_is_written_through_and_keeps_its_mode(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.CSV"
    real.touch(0o600)
    link.symlink_to(real)
    write_outputs([link], {".csv": lambda path: path.write_text("new")})
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [("no/plan.csv", "does not exist"), ("plan.doc", r"end in \.csv"), ("in.csv", "also an input")],
)
def test_paths_are_refused_before_the_work(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    with pytest.raises(InputError, match=message):
        check_outputs([tmp_path / name], [".csv"], [tmp_path / "in.csv"])


@pytest.mark.parametrize("other", ["plan.csv", "PLAN.csv", "sub/../plan.csv", "link.csv"])
def test_two_outputs_cannot_name_one_file(tmp_path, other):
    (tmp_path / "sub").mkdir()
    (tmp_path / "link.csv").symlink_to(tmp_path / "plan.csv")
    with pytest.raises(InputError, match="same file as another output"):
        check_outputs([tmp_path / "plan.csv", tmp_path / other], [".csv"])


def test_a_draft_is_an_ordinary_file_beside_its_destination(tmp_path):
    drafts = []
    write_outputs([tmp_path / "new.csv"], {".csv": drafts.append})
    (tmp_path / "usual").touch()
    assert drafts[0].parent == tmp_path.resolve()
    assert (tmp_path / "new.csv").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_an_interrupt_leaves_no_draft(tmp_path):
    def interrupted(path):
        path.write_text("half")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_outputs([tmp_path / "plan.csv"], {".csv": interrupted})
    assert not list(tmp_path.iterdir())
