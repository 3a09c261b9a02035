"""Progress in a file, where a bar cannot move."""

from hrg_training.display.progress import counted


def test_redirected_progress_is_printed_while_the_work_goes_on(capsys):
    with counted("Tuning", 40, show=True) as count:
        for _ in range(9):
            count()
        assert capsys.readouterr().err.splitlines() == [
            f"Tuning: {done} of 40 done" for done in (0, 4, 8)
        ]
    with counted("Tuning", 1, show=False) as count:
        count()
    assert capsys.readouterr() == ("", "")
