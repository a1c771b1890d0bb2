"""Progress bars on a terminal."""

import sys
from contextlib import suppress

from equisel.cli import output


def test_jobs_share_one_display_that_ends_with_the_last_of_them(capsys, monkeypatch):
    monkeypatch.setattr(output, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    display = output._display()
    for name in ("first", "second"):
        with suppress(KeyboardInterrupt), output.progress_bars(name, 3) as advance:
            advance(1)
            with output.progress_bars("inner", None) as advance_inner:
                advance_inner(1)
                assert [task.description for task in display.tasks] == [name, "inner"]
            assert display.live.is_started
            raise KeyboardInterrupt
        assert not display.tasks
        assert not display.live.is_started
    assert not capsys.readouterr().out
