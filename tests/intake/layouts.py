"""Order layouts and wordings that the sample generator does not make, some of them built to mislead.

A layout is rows of text, with "|" between columns. {A} and {a} are the payer's account and name, {B} and {b}
the payee's. An empty row is a small gap.
"""

import pymupdf

# The payer must be preselected.
CLEAR = {
    "inline labels": "Payer account: {A}\nPayee account: {B}",
    "payee first": "Beneficiary: {b}\nBeneficiary IBAN: {B}\nPayer: {a}\nPayer's IBAN: {A}",
    "debit and credit": "Account to be credited|{B}\nAccount to be debited|{A}",
    "from and to": "From account: {A}\nTo account: {B}\nAmount: 1,250.00 EUR",
    "from and to as headings": "From\n{a}\nAccount: {A}\n\nTo\n{b}\nAccount: {B}",
    "capitals": "PAYMENT ORDER\n\nORDERING CUSTOMER\nNAME: {a}\nACCOUNT NO. {A}\n\n"
    "BENEFICIARY\nNAME: {b}\nA/C NO. {B}",
    "numbered sections": "1. Applicant details\nName|{a}\nAccount number|{A}\n\n"
    "2. Beneficiary details\nName|{b}\nAccount number|{B}",
    "matrix": "|Payee|Payer\nName|{b}|{a}\nAccount|{B}|{A}",
    "two columns": "Creditor||Debtor\n{b}||{a}\nAccount: {B}||Account: {A}",
    "one row each": "Payer: {a}, account {A}\nPayee: {b}, account {B}",
    "table rows": "Payer|{a}|Account {A}\nPayee|{b}|Account {B}",
    "margin headings": "Remitter|Name: {a}\n|Account: {A}\n\nRecipient|Name: {b}\n|Account: {B}",
    "with an address": "Sender\n{a}\n12 Mill Road\n40213 Norton\nAccount no.: {A}\n\n"
    "Receiver\n{b}\nAccount no.: {B}",
    "role in brackets": "{B} (beneficiary)\n{A} (payer)",
    "swift fields": "50K: Ordering Customer\nAccount {A}\n{a}\n59: Beneficiary Customer\nAccount {B}\n{b}",
    "german": "Zahlungsempfänger: {b}\nKonto-Nr.: {B}\n\nAuftraggeber: {a}\nKonto-Nr.: {A}",
    "french": "Compte à créditer : {B}\nCompte à débiter : {A}",
    "spanish": "Ordenante\n{a}\nCuenta: {A}\n\nBeneficiario\n{b}\nCuenta: {B}",
    "sentence": "Dear Sirs,\n\nPlease transfer EUR 900 from my current account no. {A}\n"
    "to the account {B} of {b}.",
    "sentence over two lines": "Kindly pay 900 euros into account {B} and debit our\n"
    "account number {A} accordingly.",
    "debit to": "Please credit account {B} with 900 euros\nand charge the amount to our account {A}.",
    "fax heading": "To: Sample Bank\nFrom: {a}\n\nDebit account: {A}\nCredit account: {B}",
    "letterhead account": "{b}, account {B}\n\nPlease pay the above and debit my account {A}.",
}

# The operator must be asked, or the payer preselected: never the payee.
MISLEADING = {
    "no labels": "{A}\n{B}",
    "plain labels": "Account: {B}\nAccount: {A}",
    "payee alone": "Beneficiary: {b}\nAccount: {B}",
    "payer's account left blank": "Payer\nName: {a}\nAccount:\nName: {b}\nAccount: {B}",
    "unknown second heading": "Payer\n{a}\nAccount: {A}\nCounterparty\n{b}\nAccount: {B}",
    "unknown heading, no payer account": "Payer\n{a}\nCounterparty\n{b}\nAccount: {B}",
    "captions under the lines": "{A}\nPayer account\n\n{B}\nPayee account",
    "captions, first line blank": "Payer account\n\n{B}\nPayee account",
    "a caption misread": "Payer account\n\n{B}\nPayce accoum",
    "captions, evenly spaced": "{A}\nPayer account\n{B}\nPayee account",
    "an invoice": "Invoice 77\nFrom: {b}\nAccount: {B}\n\nTo: {a}",
    "charges in the row": "Charges:|Payer|Account: {B}",
    "memo from the payee": "To: Sample Bank\nFrom: {b}\nPlease pay the invoice into\nAccount: {B}",
    "our account is the target": "Please pay 900 euros to our account {B}.",
    "from the payer to": "Please transfer 900 euros from {a} to account {B}.",
    "refund": "Please return the money that we received from account {B}.",
    "negation": "Do not debit account {B}, which belongs to our supplier.",
    "charges on the payer": "Beneficiary\nCharges borne by|Payer\nAccount|{B}",
    "payer's reference": "Beneficiary\nPayer's reference: 77\nAccount: {B}",
    "reference like an account": "Payer: {a}\nReference: {B}",
    "columns, one heading": "Payer||Goes elsewhere\n{a}||{b}\n||Account: {B}",
    "label in the other column": "Payer||Payee\nPayer: {a}||Account: {B}",
    "columns out of step": "||Payee\nPayer||Account: {B}\n{a}",
    "blank payer field beside": "Payer account||Payee account\n||{B}",
    "two payers": "Payer account: {B}\n\nPayer account: {A}",
    "payer then payee in a line": "Payer: {a}  Payee: {b}, account {B}",
    "payer pays": "Payer: {a}\nplease send the money on\nAccount: {B}",
    "credit transfer title": "Credit transfer from {a}\nAccount {B}",
    "payee's debit card": "Pay to: {b}\nAccount holder: {b}\nAccount: {B}\nFrom: {a}",
}


def layout_pdf(layout, values, font="helv", size=10.5):
    with pymupdf.open() as document:
        page = document.new_page()
        y = 110
        for row in layout.format(**values).split("\n"):
            for column, text in enumerate(row.split("|")):
                page.insert_text((50 + 165 * column, y), text, fontname=font, fontsize=size)
            y += 1.55 * size if row else size
        return document.tobytes()
