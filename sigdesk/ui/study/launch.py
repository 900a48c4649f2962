"""Opens the rating window by itself: on a desk, or on a package where there is no desk."""

import signal
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from sigdesk.desk.desk import Desk
from sigdesk.language import tr
from sigdesk.study.booklet import Booklet, spell_code
from sigdesk.study.package import answers_path, open_package
from sigdesk.study.raters import open_booklet
from sigdesk.study.settings import StudyError
from sigdesk.ui.app import create_application
from sigdesk.ui.study.rating_window import RatingWindow


def desk_window(desk: Desk) -> RatingWindow:
    return RatingWindow(partial(open_booklet, desk))


def package_window(path: Path) -> RatingWindow:
    code = open_package(path).code  # a damaged file is refused before any window opens

    def sign_in(typed: str) -> Booklet:
        if spell_code(typed) != code:
            raise StudyError(tr("{} is for a rater with another code").format(path.name))
        return open_package(path)

    farewell = tr("Please send this file to the evaluator:")
    return RatingWindow(sign_in, f"{farewell}\n{answers_path(path).resolve()}")


def rate(package: Path | None, location: str | None) -> int:
    application = create_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # each answer is saved as it is given
    with ExitStack() as stack:
        window = package_window(package) if package else desk_window(stack.enter_context(Desk(location)))
        window.show()
        return application.exec()
