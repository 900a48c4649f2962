from tests.ui.qa.conftest import hands, scripted, team  # noqa: F401
