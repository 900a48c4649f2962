"""Writes bugs to a small, rotating log file. Errors that the user can mend are `SigdeskError`s instead."""

import logging
import platform
import traceback
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from sigdesk import __version__
from sigdesk.language import tr

_FILE_BYTES, _OLD_FILES = 500_000, 2


def log_path() -> Path:
    return platformdirs.user_log_path("sigdesk", appauthor=False) / "sigdesk.log"


def report_bug(error: BaseException) -> str:
    """Logs where it happened, and returns a sentence for the user.

    An exception's message can quote a customer's data, so the file gets only types and lines of code.
    """
    lines = [f"sigdesk {__version__}, Python {platform.python_version()}, {platform.platform()}\n"]
    cause = error
    seen: list[BaseException] = []
    while cause not in seen:
        seen.append(cause)
        lines += [f"{type(cause).__qualname__}\n", *traceback.format_tb(cause.__traceback__)]
        cause = cause.__cause__ or cause.__context__ or cause
    words = tr("That failed because of a bug in sigdesk ({}: {}).").format(type(error).__name__, error)
    try:
        log_path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(RotatingFileHandler(log_path(), "a", _FILE_BYTES, _OLD_FILES, "utf-8")) as file:
            file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            file.emit(logging.makeLogRecord({"msg": "".join(lines)}))
    except OSError:
        return words
    return words + " " + tr("The details are in {}.").format(log_path())
