from sigdesk import bugs
from sigdesk.cli.main import main


def test_a_bug_is_logged_without_its_message_and_the_file_rotates(tmp_path, monkeypatch, capsys):
    name = "Harbour" + " Mills"

    def broken(*_, **__):
        raise KeyError(name)

    monkeypatch.setattr(bugs, "log_path", lambda: tmp_path / "logs" / "sigdesk.log")
    monkeypatch.setattr(bugs, "_FILE_BYTES", 1000)
    monkeypatch.setattr("sigdesk.desk.desk.Store", broken)
    for _ in range(8):
        assert main(["customers", "list"]) == 70
    assert f"The details are in {bugs.log_path()}" in capsys.readouterr().err
    logged = [path.read_text("utf-8") for path in bugs.log_path().parent.iterdir()]
    assert len(logged) == 3 and all("KeyError" in text and "in broken" in text for text in logged)
    assert name not in "".join(logged)
