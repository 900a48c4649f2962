from tests.desk.conftest import location  # noqa: F401
