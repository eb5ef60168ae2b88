import pytest

from thresher.crawler.checkpoints import Checkpoints


def test_work_that_was_cut_short_is_done_for_neither_the_old_inputs_nor_the_new(tmp_path):
    with (notes := Checkpoints(path := tmp_path / "ledger.json", "tables")).doing("judging", "old"):
        pass
    assert Checkpoints(path, "tables").is_done("judging", "old")
    assert not Checkpoints(path, "other tables").is_done("judging", "old")
    with pytest.raises(KeyboardInterrupt), notes.doing("judging", "new"):
        raise KeyboardInterrupt
    assert not any(Checkpoints(path, "tables").is_done("judging", it) for it in ("old", "new"))


@pytest.mark.parametrize(("commits", "kept"), [(6, None), (7, "seeds"), (8, "seeds")])
def test_notes_are_forgotten_for_good_when_older_tables_are_put_back(tmp_path, commits, kept):
    Checkpoints(path := tmp_path / "ledger.json", "tables", lambda: 7).note("injected", "seeds")
    Checkpoints(path, "tables", lambda: commits).forget_if_ahead()
    assert Checkpoints(path, "tables", lambda: 9).get("injected") == kept
