import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from sigdesk import DocumentError
from sigdesk.documents import content, open_document
from sigdesk.documents.renderer import Renderer


@pytest.fixture
def started():
    """A renderer and its worker process."""
    before = set(multiprocessing.active_children())
    with Renderer(patience=3) as renderer:
        renderer.start()
        (worker,) = set(multiprocessing.active_children()) - before
        yield renderer, worker
    assert set(multiprocessing.active_children()) <= before


def test_threads_get_the_pages_of_their_own_documents(started, make):
    files = [make.save(make.picture(shade=200 + number), "PNG") for number in range(8)] + [make.pdf(2)]
    documents = [started[0].open(data) for data in files]
    with ThreadPoolExecutor(4) as threads:
        pages = list(threads.map(lambda document: document.page(0), documents * 2))
    assert all(
        np.array_equal(page, open_document(data).page(0)) for page, data in zip(pages, files * 2, strict=True)
    )
    assert documents[-1].text(1)[0].text == "Page 2"
    with pytest.raises(DocumentError, match=r"^empty\.pdf: the file is empty$"):
        started[0].open(b"", name="empty.pdf")


def test_a_document_outlives_a_crash(started, make):
    renderer, worker = started
    document = renderer.open(make.pdf())
    worker.kill()
    worker.join()
    assert document.page(0).shape == (600, 400)


def test_a_slow_start_does_not_count_against_the_first_page(make):
    before = set(multiprocessing.active_children())
    with Renderer(patience=3) as renderer:
        renderer.start()
        (worker,) = (psutil.Process(child.pid) for child in set(multiprocessing.active_children()) - before)
        worker.suspend()
        threading.Timer(3.5, worker.resume).start()
        assert renderer.open(make.pdf()).page(0).shape == (600, 400)


def test_a_hang_ends_in_an_error_and_a_new_worker(started, make):
    renderer, worker = started
    document = renderer.open(make.pdf())
    psutil.Process(worker.pid).suspend()
    with pytest.raises(DocumentError, match="more than 3 seconds"):
        document.page(0)
    assert document.page(0).shape == (600, 400)


def test_a_large_file_stays_on_the_disk_and_reads_the_same(started, make, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "LARGE_BYTES", 100)
    files = {"a.pdf": make.pdf(2), "a.tif": make.noise("TIFF", 2), "photo.pdf": make.noise("JPEG")}
    for name, data in files.items():
        (path := tmp_path / name).write_bytes(data)
        assert content.content_of(path) == path
        with open_document(path) as here, started[0].open(path) as there, open_document(data) as whole:
            for document in here, there:
                assert np.array_equal(document.page(len(document) - 1), whole.page(len(whole) - 1))
        path.write_bytes(data[: len(data) * 2 // 3])
        with pytest.raises(DocumentError, match="truncated"):
            open_document(path)


def test_the_worker_lets_go_of_a_file_once_it_is_closed_or_refused(started, make, tmp_path):
    def held():
        return str(path) in [file.path for file in psutil.Process(started[1].pid).open_files()]

    path = tmp_path / "large.tif"
    path.write_bytes(data := make.noise("TIFF", 2) + bytes(content.LARGE_BYTES))
    with started[0].open(path):
        assert held()
    assert not held()
    for refused in data[:8] + bytes(len(data)), make.pdf(encryption=4, user_pw="pw") + b" " * len(data):
        path.write_bytes(refused)
        with pytest.raises(DocumentError):
            started[0].open(path)
        assert not held()
