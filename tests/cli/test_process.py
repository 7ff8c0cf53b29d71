"""Pipes, locales, terminals and interruptions."""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

import functree as ft
from functree.cli import terminal

COMMAND = [sys.executable, "-m", "functree"]
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes and terminals as POSIX has them")


def test_commands_join_in_a_pipe_and_speak_utf8_in_an_ascii_locale(examples):
    def piped(content, *arguments):
        options = {"capture_output": True, "check": True, "env": os.environ | ASCII}
        return subprocess.run([*COMMAND, *arguments], input=content, **options).stdout

    model = piped((examples / "loans.csv").read_bytes(), "fit", "-t", "类别", "-s", "-")
    assert "有自己的房子" in piped(model, "rules", "-").decode()


@posix
def test_a_closed_pipe_ends_the_command_quietly(examples):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "gains", examples / "loans.csv"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@posix
def test_a_terminal_gets_colour_unless_it_declines(examples):
    def seen(**variables):
        ours, theirs = os.openpty()
        command = [*COMMAND, "fit", examples / "loans.csv"]
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
        with (
            subprocess.Popen(command, stdout=theirs, env=environment),
            open(ours, "rb", 0) as screen,
        ):
            os.close(theirs)
            shown = b""
            with suppress(OSError):  # how Linux ends a terminal
                while part := screen.read(4096):
                    shown += part
        return shown.decode()

    assert "\x1b[36m有自己的房子\x1b[0m" in seen()
    assert "─ 有自己的房子" in seen(NO_COLOR="1")


def test_an_interruption_is_one_line_and_saves_nothing(functree, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(ft, "tune", interrupt)
    assert functree("fit loans.csv -s m.json") == (130, "", "functree: interrupted\n")
    assert not os.path.exists("m.json")


def test_wide_characters_line_up():
    assert terminal.aligned(["名", "n"], [["abc", "10"], ["e\u0301", "2"]]) == [
        "名    n",
        "abc  10",
        "e\u0301     2",
    ]


def test_slow_work_shows_progress_and_wipes_it(monkeypatch):
    written, halfway = [], threading.Event()

    def echo(text, **options):
        written.append((text, options["err"]))
        if "50%" in text:
            halfway.set()

    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(terminal.click, "echo", echo)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with terminal.progress("fitting") as advance:
        advance(0.5)
        assert halfway.wait(60)
    assert written[-1] == ("\r\x1b[K", True)
