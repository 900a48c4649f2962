import numpy as np
import pytest
from stdnum import iban

from sigdesk import open_document
from sigdesk.samples import files
from sigdesk.samples.layouts import LAYOUTS
from sigdesk.samples.pages import make_declaration, make_order
from sigdesk.samples.people import make_customer, make_customers, make_payment
from sigdesk.vision.image import to_grey


def order(seed=0, **options):
    rng = np.random.default_rng(seed)
    payment = make_payment(rng, make_customer(rng))
    return payment, make_order(payment, rng, **options)


def test_customers_have_their_own_accounts_and_valid_ibans():
    customers = make_customers(np.random.default_rng(0), 300)
    assert len({customer.account for customer in customers}) == 300
    assert all(iban.is_valid(one.iban) and one.iban.endswith(one.account) for one in customers)


def test_the_same_seed_gives_the_same_page():
    assert np.array_equal(order(1, stamped=True)[1].image, order(1, stamped=True)[1].image)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_box_holds_all_of_the_signature_and_little_more(layout):
    page = order(2, layout=layout, channel="digital")[1]
    rows, columns = np.nonzero(to_grey(page.sheet.render()).astype(int) - to_grey(page.image) > 80)
    (box,) = page.boxes
    margins = (
        columns.min() - box.x,
        rows.min() - box.y,
        box.x + box.width - columns.max(),
        box.y + box.height - rows.max(),
    )
    assert all(0 < margin < 20 for margin in margins), margins


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_digital_order_names_both_accounts_in_its_text(layout):
    payment, page = order(3, layout=layout, channel="digital", signatures=[])
    with open_document(files.digital_pdf([page])) as document:
        text = "".join(phrase.text for phrase in document.text(0)).replace(" ", "")
    assert payment.payer.account in text and payment.payee.account in text
    assert page.boxes == ()


def test_every_kind_of_file_shows_the_signatures_in_their_boxes():
    rng = np.random.default_rng(4)
    customer = make_customer(rng)
    page = make_declaration(customer, rng, channel="digital")
    scanned = files.scanned_pdf([page.image])
    mailed = files.email(make_payment(rng, customer), {"declaration.pdf": scanned})
    faxes = [files.fax_tiff([page.image], fine) for fine in (True, False)]
    for data in (scanned, mailed, *faxes, files.jpeg(page.image), files.digital_pdf([page])):
        with open_document(data) as document:
            opened = document.page(0)
        assert len(page.boxes) == 3
        for box in page.boxes:
            crops = (to_grey(box.cut(image)).ravel() for image in (opened, page.image))
            assert np.corrcoef(*crops)[0, 1] > 0.5
