import zipfile

import numpy as np

from sigdesk.documents import open_document
from sigdesk.intake.enrolment.cards import read_card
from sigdesk.intake.reading.ocr import Ocr
from sigdesk.samples import files
from sigdesk.samples.cards import make_card
from sigdesk.samples.handwriting import Hand


def signature_card(captions):
    rows = {
        caption: Hand(caption.split(",")[0].split(" (")[0], seed) for seed, caption in enumerate(captions)
    }
    return make_card("Card Ltd", "", rows, np.random.default_rng(1), channel="digital")


def test_the_command_lists_a_card_and_enrols_it_only_when_told(command, put, desk):
    page = signature_card(["Ada Ashford, class A", "Ben Berg (B)", "Witnessed by the bank"])
    card = ("customers", "card", "0071", put("card.pdf", files.digital_pdf([page])))
    command("customers", "add", "0071", "Card Ltd")
    customer, before = desk.customers.by_account("0071"), desk.store.head()
    assert "left out" in command(*card)[1]
    assert "no row 9" in command(*card, "--skip", "9")[1]
    assert "same name as row 1" in command(*card, "--yes", "--name", "2", "ada ashford")[1]
    assert desk.store.head() == before
    command(*card, "--yes", "--name", "2", "Benno Berg", "--class", "1", "c")
    enrolled = [(known.name, known.signing_class) for known in desk.customers.signatories(customer.id)]
    assert enrolled == [("Ada Ashford", "C"), ("Benno Berg", "B")]
    assert (len(desk.specimens.in_use(customer.id)), len(desk.customers.cards(customer.id))) == (6, 1)
    assert "row 2 may be Benno Berg" in command(*card, "--yes", "--skip", "1")[1]


def test_the_command_names_a_part_of_the_card_that_does_not_open(command, tmp_path):
    with zipfile.ZipFile(tmp_path / "card.zip", "w") as archive:
        archive.writestr("card.pdf", files.digital_pdf([signature_card(["Ada Ashford, class A"])]))
        archive.writestr("overleaf.pdf", b"")
    command("customers", "add", "0071", "Card Ltd")
    assert "overleaf.pdf is not shown" in command("customers", "card", "0071", tmp_path / "card.zip")[1]


def test_a_scanned_card_gives_its_names_and_classes(verifier, public_data):
    with open_document(public_data / "morning" / "card.pdf") as document:
        entries = read_card(verifier, document, Ocr())
    wanted = [(entry.name, entry.signing_class, len(entry.signatures)) for entry in entries if entry.wanted]
    names = "J. Pas", "D. Dekkers", "G. Owen", "S. Mulder", "E. Dias", "Y. Grant"
    assert wanted == [(name, signing_class, 3) for name, signing_class in zip(names, "AAABBB", strict=True)]
