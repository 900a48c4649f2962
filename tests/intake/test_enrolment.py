import zipfile

import numpy as np
import openpyxl
import pytest

from sigdesk.desk.actions.customers import add_customer, revoke_signatory, set_mandate, set_phones
from sigdesk.desk.actions.enrol import revoke_specimens
from sigdesk.desk.rules.customers import Phone
from sigdesk.desk.rules.mandates import Mandate
from sigdesk.desk.rules.signatories import Terms
from sigdesk.documents import read_image
from sigdesk.intake.enrolment.importing import import_customers
from sigdesk.intake.enrolment.mandate_text import mandate_text
from sigdesk.samples import files, pages
from sigdesk.tables import TableError

LIST = """Account number;Customer name;Signatory;Specimen 1;Specimen 2;Signatures needed
0012345678;Müller & Söhne;Zoë Müller;a1.png;a2.png|a3.png;2,0
0012345678;Müller & Söhne;Bo Müller;b1.png;b2.png;
0034;Ada Ashford;;;;
"""


def results(desk, path, **options):
    return [(one.result, one.specimens) for one in import_customers(desk, path, **options)]


def test_a_dry_run_tells_what_the_import_then_does_and_a_repeat_does_nothing(desk, put, specimen_files):
    path, start = put("customers.csv", LIST), desk.store.head()
    expected = [("added", 3), ("updated", 2), ("added", 0)]
    assert results(desk, path, dry_run=True) == expected and desk.store.head() == start
    assert results(desk, path) == expected
    firm = desk.customers.by_account("0012345678")
    assert (firm.name, firm.account) == ("Müller & Söhne", "0012345678")
    assert desk.mandates.in_force(firm.id)[0].mandate == Mandate.of_any(2)
    assert [one.name for one in desk.customers.signatories(firm.id)] == ["Zoë Müller", "Bo Müller"]
    revoke_specimens(desk, firm.id, [desk.specimens.in_use(firm.id)[0].id])
    revoked = desk.store.head()
    assert results(desk, path) == [("unchanged", 0)] * 3 and desk.store.head() == revoked


def test_an_import_adds_an_iban_to_a_known_customer(desk, put, command):
    ada, ben = add_customer(desk, "Ada", "0532013000"), add_customer(desk, "Ben", "0077")
    path = put("list.csv", "account,iban,name\n0532013000,DE89 3704 0044 0532 0130 00,Ada")
    assert results(desk, path, dry_run=True) == results(desk, path) == [("updated", 0)]
    assert results(desk, path) == [("unchanged", 0)]
    assert desk.customers.search("DE89 3704") == [ada]
    assert "belongs to Ada" in command("customers", "add", "0077", "--iban", "DE89370400440532013000")[1]
    assert command("customers", "add", "0077", "--iban", "GB82WEST12345698765432")[0] == 0
    assert desk.customers.by_account("GB82 WEST 1234 5698 7654 32") == ben


def test_a_bad_file_in_a_zip_of_specimens_is_named(desk, put, command, specimen_files):
    path = put("list.csv", "account,name,specimen\n0001,Ada,ada.zip")
    with zipfile.ZipFile(path.with_name("ada.zip"), "w") as archive:
        archive.write(specimen_files[0][0], "first.png")
        archive.writestr("second.png", b"not a picture")
    assert results(desk, path, dry_run=True) == [("added", 1)]
    assert "second.png" in command("customers", "import", path, "--dry-run")[1]
    status, words = command("customers", "add", "0001", "Ada", "--specimen", path.with_name("ada.zip"))
    assert status == 0 and "New specimens: 1" in words and "second.png" in words


def test_a_damaged_specimen_is_named(desk, put, command, specimen_files):
    jpeg = files.jpeg(read_image(specimen_files[0][0]))
    torn = put("torn.jpg", jpeg[: len(jpeg) * 3 // 4] + jpeg[-200:])
    listing = put("list.csv", "account,name,specimen\n0001,Ada,torn.jpg")
    for arguments in (
        ("customers", "import", listing, "--dry-run"),
        ("customers", "add", "0001", "Ada", "--specimen", torn),
    ):
        assert "torn.jpg: Page 1: the picture is damaged" in command(*arguments)[1]


def test_each_bad_row_is_refused_whole_with_its_cause(desk, put, specimen_files):
    put("blank.jpg", files.jpeg(np.full((150, 400, 3), 255, np.uint8)))
    causes = {
        "8.6E+14,Ada,a1.png": "'8.6E+14' was turned into a rounded number",
        "0001,Ben,missing.png": "missing.png: the file does not exist",
        "0002,Cy,a1.png;blank.jpg": "specimen 2 is unscorable",
        "0003,,a1.png": '"name" is empty',
        "0004,Dee,a1.png": "",
        "00-04,Eve,b1.png": "belongs to Dee",
        "0005,Fay, Ltd,a1.png": "more cells than the header",
    }
    reports = list(import_customers(desk, put("list.csv", "\n".join(["account,name,specimens", *causes]))))
    assert [one.row for one in reports] == list(range(2, 9))
    assert all(cause in one.note for cause, one in zip(causes.values(), reports, strict=True))
    assert [one.name for one in desk.customers.search("")] == ["Dee"]


def test_a_workbook_keeps_zeros_and_names_the_numbers_that_it_spoilt(desk, folder):
    workbook = openpyxl.Workbook()
    for row in (["name", "account"], ["Ada", "00123456"], ["Ben", 123457], ["Cy", 860012345678901234]):
        workbook.active.append(row)
    workbook.save(folder / "list.xlsx")
    ada, ben, cy = import_customers(desk, folder / "list.xlsx")
    assert (ada.account, ada.result) == ("00123456", "added")
    assert "leading zeros" in ben.note and "rounded number" in cy.note


def test_a_declaration_gives_its_three_specimens(desk, put, customers):
    page = pages.make_declaration(customers[0], np.random.default_rng(1))
    put("card.pdf", files.scanned_pdf([page.image]))
    assert results(desk, put("list.csv", "account,name,declaration\n0012,Ada,card.pdf")) == [("added", 3)]


def test_each_new_specimen_is_described_once_and_a_repeat_describes_none(
    desk, put, specimen_files, monkeypatch
):
    described, describe_many = [], desk.verifier.describe_many
    monkeypatch.setattr(
        desk.verifier, "describe_many", lambda crops: described.extend(crops) or describe_many(crops)
    )
    path = put(
        "list.csv", "account,name,specimen\n11,Ada,a1.png;a1.png;a2.png\n12,Ben,b1.png\n13,Cy,none.png"
    )
    assert [(row.result, row.specimens) for row in import_customers(desk, path)] == [
        ("added", 2),
        ("added", 1),
        ("refused", 0),
    ]
    assert [row.result for row in import_customers(desk, path)] == ["unchanged", "unchanged", "refused"]
    assert len(described) == 3


def test_specimens_that_disagree_are_warned_of(desk, put, specimen_files):
    (report,) = import_customers(
        desk, put("list.csv", "account,name,specimens\n0012,Ada,a1.png;b1.png;a2.png")
    )
    assert report.result == "added" and "check number 2" in report.note


@pytest.mark.parametrize("dry_run", [True, False])
def test_specimens_that_disagree_with_an_earlier_row_are_warned_of(desk, put, specimen_files, dry_run):
    rows = "account,name,specimen\n12,Ada,a1.png\n13,Ben,b2.png\n12,Ada,a2.png\n12,Ada,b1.png"
    reports = import_customers(desk, put("list.csv", rows), dry_run=dry_run)
    assert ["earlier rows" in report.note for report in reports] == [False, False, False, True]


def test_the_import_command_reports_by_row_and_fails_if_one_is_refused(command, put, folder):
    path = put("list.csv", "account,name\n0012,Ada\n8.6E+14,Ben\n")
    status, said = command("customers", "import", path, "--report", folder / "report.csv")
    assert status == 1 and "row 2: 0012 Ada: added" in said and "row 3: 8.6E+14 Ben: refused" in said
    assert "refused" in (folder / "report.csv").read_text(encoding="utf-8")


def test_the_commands_add_find_show_and_revoke(command, specimen_files):
    assert (
        "New specimens: 3"
        in command("customers", "add", "0012345", "Ada Ashford", "--specimen", *specimen_files[0])[1]
    )
    assert command("customers", "add", "0012345", "Ben Berg")[0] == 1
    assert "0012345    Ada Ashford  3" in command("customers", "find", "ashf")[1]
    command("customers", "revoke", "0012345", "--signatory", "ada ashford")
    assert command("customers", "show", "0012345")[1].count("revoked") == 3


def test_an_import_says_what_it_did_not_use(command, put):
    path = put("list.csv", "Our customers\naccount,name,town\n0031,Oil,Ulm\n0032,Total,Ulm\n")
    said = command("customers", "import", path)[1]
    assert "2 added" in said and "row 1 was not used" in said and 'columns not used: "town"' in said


def test_a_title_that_only_resembles_a_signing_rule_is_not_passed_over(desk, put):
    assert results(desk, put("list.csv", "account,name,No. of signatures needed\n0021,Joint Ltd,2"))
    assert desk.mandates.in_force(desk.customers.by_account("0021").id)[0].mandate == Mandate.of_any(2)
    with pytest.raises(TableError, match='Write limits in the column "mandate"'):
        results(desk, put("list.csv", "account,name,Signing limit\n0022,Other Ltd,2"))
    titles = "Signatures needed (min.)", "Signatures neded", "Expiry of mandate", "Mandat", "Class (A/B)"
    for title in *titles, "Valid untill", "Always refer? (Y/N)", "Instructions to staff":
        with pytest.raises(TableError, match="give it that name"):
            results(desk, put("list.csv", f"account,name,{title}\n0022,Other Ltd,2"))


TERMS = """account;name;signatory;specimen;mandate;currency;always refer;class;valid until;phone
0061;Tier Ltd;Ann;a1.png;;;;class a;31/12/2099;020 7946 0018
0061;Tier Ltd;Bob;b1.png;"any one up to 10,000; above, A and B";gbp;yes;B;;020 7946 0018
"""


def test_a_list_gives_the_mandate_the_terms_and_the_phones(desk, put, specimen_files):
    path = put("list.csv", TERMS)
    assert results(desk, path, dry_run=True) == results(desk, path) == [("added", 1), ("updated", 1)]
    firm = desk.customers.by_account("0061")
    (version,) = desk.mandates.versions(firm.id)
    assert mandate_text(version.mandate) == "any one up to GBP 10,000; above, A and B"
    assert version.mandate.always_refer
    terms = [Terms.of(signatory).in_words() for signatory in desk.customers.signatories(firm.id)]
    assert terms == ["class A, until 2099-12-31", "class B"]
    assert desk.customers.phones(firm.id) == [Phone("020 7946 0018", "Ann")]
    before = desk.store.head()
    assert results(desk, path) == [("unchanged", 0)] * 2 and desk.store.head() == before


def test_an_old_list_brings_back_no_leaver_and_no_mandate(desk, put, specimen_files):
    results(desk, put("list.csv", TERMS))
    firm = desk.customers.by_account("0061")
    revoke_signatory(desk, desk.customers.find_signatory(firm.id, "Ann").id, "retired")
    set_mandate(desk, firm.id, Mandate.of_any(3))
    set_phones(desk, firm.id, [*desk.customers.phones(firm.id), Phone("0123456", "Cy")])
    before = desk.store.head()
    first, second = import_customers(desk, put("list.csv", TERMS.replace("a1.png", "a2.png")))
    assert "Ann has left" in first.note and "the mandate stays" in first.note
    assert (first.result, second.result, desk.store.head()) == ("unchanged", "unchanged", before)


def test_a_changed_mandate_is_a_new_version_that_a_number_of_signatures_cannot_wipe(desk, put, command):
    for limit in "100", "200":
        results(desk, put("list.csv", f"account,name,mandate\n0062,Tier Ltd,A up to EUR {limit}"))
    for needed in "12":
        assert results(desk, put("list.csv", f"account,name,signatures needed\n0062,Tier Ltd,{needed}")) in (
            [("unchanged", 0)],
            [("refused", 0)],
        )
        assert "would wipe out" in command("customers", "add", "0062", "--signatures-needed", needed)[1]
    versions = desk.mandates.versions(desk.customers.by_account("0062").id)
    assert [version.mandate.limits for version in versions] == [[100], [200]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["0063,,Ann,any two,", "0063,,Bob,any one,"], 'rows 2 and 3 disagree in the column "mandate"'),
        (["0063,,Ann,,A", "0063,,ann,,B"], 'disagree in the column "class"'),
        (["0063,,Ann,,", "0063,,Bob,two A or B,"], "goes with row 3"),
        (["0063,,Ann,,", "0063,,Bob,two A, or A and B,A"], "goes with row 3"),
        (["0063,,Ann,,", ",GB82WEST12345698765432,Bob,both,", "0063,GB82WEST12345698765432,Cy,,"], "row 3"),
    ],
)
def test_no_row_enrols_a_customer_whose_other_rows_are_in_doubt(desk, put, rows, cause):
    lines = ["name,account,iban,signatory,mandate,class", *(f"Doubt Ltd,{row}" for row in rows)]
    reports = list(import_customers(desk, put("list.csv", "\n".join(lines))))
    assert {report.result for report in reports} == {"refused"} and cause in reports[0].note
    assert desk.customers.count() == 0


def test_the_commands_change_a_mandate_a_signatory_and_the_phones(command):
    def run(name, *words):
        return command("customers", name, "0064", *words)[1]

    run("add", "Tier Ltd", "--signatory", "Ann Ash", "--class", "a", "--instructions", "Ring first")
    assert "no signatory has: B" in run("mandate", "A up to 500 EUR; above, A and B")
    run("mandate", "--this-account", "--always-refer")
    run("signatory", "ann ash", "--valid-from", "2020-03-01")
    run("phones", "Ann: +44 20 7946 0018")
    shown = run("show")
    assert "version 2: up to 500 EUR: A; above: A and B; Ring first" in shown
    assert "Mandate of 0064, version 3: up to 500 EUR: A; above: A and B; always refer" in shown
    assert "May sign from 2020-03-01" in shown and "+44 20 7946 0018 (Ann)" in shown
    assert run("mandate", "--as-customer").count("in force") == 1
    assert "Left on 2024-05-01: retired" in run(
        "leaver", "Ann Ash", "--reason", "retired", "--on", "1 May 2024"
    )
    run("signatory", "Ann Ash", "--class", "B")
    assert "Left on 2024-05-01" in run("show")
    assert "Ann Ash" in command("customers", "find", "ash")[1]
