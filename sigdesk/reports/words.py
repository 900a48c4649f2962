"""What the desk keeps as codes, in words: the log's actions, obstacles, truths and bands."""

from sigdesk.desk.rules.orders import WARNINGS
from sigdesk.desk.rules.signature import EXPLANATIONS, Signature
from sigdesk.language import tr

ACTIONS = {
    "approval.approved": tr("Approved a change, as the second person"),
    "approval.declined": tr("Declined a change"),
    "approval.request": tr("Asked for a second person's approval"),
    "backup": tr("Made a backup"),
    "customer.account": tr("Added an account"),
    "customer.add": tr("Added a customer"),
    "customer.card": tr("Stored a signature card"),
    "customer.mandate": tr("Set a mandate"),
    "customer.phones": tr("Changed the phone numbers on file"),
    "customer.rename": tr("Renamed a customer"),
    "customer.signatory": tr("Changed a signatory's class or dates"),
    "decision": tr("Decided an order"),
    "demo.begin": tr("Marked the desk as a demo"),
    "demo.fill": tr("Filled the demo with generated data"),
    "desk.create": tr("Created the desk"),
    "desk.migrate": tr("Upgraded the desk's tables"),
    "desk.migrate.rows": tr("Upgraded the desk's records"),
    "desk.move": tr("Brought the desk to this server"),
    "desk.moved": tr("Closed this copy, since the desk has moved"),
    "desk.restore": tr("Restored the desk from a backup"),
    "erasure.customer": tr("Erased a customer"),
    "erasure.file": tr("Erased a file"),
    "erasure.orders": tr("Erased orders"),
    "erasure.retention": tr("Erased what was past the retention period"),
    "export": tr("Exported data"),
    "feed.reconcile": tr("Took in the outcomes that the payment system holds"),
    "file.dismiss": tr("Took a failed file off the list"),
    "file.duplicate": tr("Received a file that is on the desk already"),
    "file.fail": tr("Could not take a file"),
    "file.grow": tr("Received more pages of a file"),
    "file.receive": tr("Received a file"),
    "file.retry": tr("Tried a failed file again"),
    "file.seen": tr("Found a file unchanged"),
    "hold.lift": tr("Lifted a legal hold"),
    "hold.place": tr("Placed a legal hold"),
    "models.calibrate": tr("Installed new bands"),
    "models.install": tr("Installed models"),
    "models.rollback": tr("Rolled the models or bands back"),
    "models.shipped": tr("Took up a release's models"),
    "order.call": tr("Recorded a call-back"),
    "order.concern": tr("Noted a concern about a signature"),
    "order.customer": tr("Chose the customer"),
    "order.details": tr("Took the order's details from the bank's list"),
    "order.facts": tr("Typed a value"),
    "order.park": tr("Parked the order"),
    "order.read": tr("Read the order's pages"),
    "order.resume": tr("Took the order up again"),
    "order.split": tr("Split the order"),
    "role.allow": tr("Let a database group use the desk"),
    "role.grant": tr("Gave a role"),
    "role.revoke": tr("Took a role away"),
    "sample.draw": tr("Drew a sample for a second look"),
    "second-look": tr("Took a second look"),
    "setting.change": tr("Changed a setting"),
    "setting.trust-list": tr("Changed the trusted certificates"),
    "signature.strike": tr("Struck out a past signature"),
    "specimen.change": tr("Put specimens in use, or revoked them"),
    "specimen.decline": tr("Declined a specimen"),
    "specimen.enrol": tr("Enrolled specimens"),
    "straight-through.off": tr("Switched straight-through acceptance off"),
    "straight-through.on": tr("Switched straight-through acceptance on"),
    "study.create": tr("Created a study"),
    "study.exclude": tr("Excluded a rater"),
    "study.import": tr("Imported a rater's answers"),
    "study.include": tr("Counted an excluded rater again"),
    "study.model": tr("Scored a study with another model"),
    "study.participant": tr("Recorded a rater's consent or experience"),
    "study.rate": tr("Saved a rating"),
    "study.replace": tr("Replaced a rater"),
    "truth": tr("Recorded the truth"),
}

# A decision keeps only the codes of its obstacles. The sentences that the operator saw named values too.
OBSTACLES = {
    **EXPLANATIONS,
    **WARNINGS,
    "account-unknown": tr("The payer's account was not known, and the accounts have different mandates."),
    "always-refer": tr("The mandate says that every order is referred."),
    "amount-lowered": tr("The amount was brought under a limit by hand."),
    "call-back": tr("A call-back was due."),
    "call-denied": tr("The customer denied the order when called."),
    "changed": tr("The order's details changed while it was open."),
    "damaged": tr("A page is damaged."),
    "decided-before": tr("The order was decided before the desk was restored."),
    "duplicate": tr("It may repeat another order."),
    "facts-disagree": tr("The sources disagreed on a value."),
    "mandate": tr("The signatures did not meet the mandate."),
    "no-customer": tr("No customer was chosen."),
    "page-added": tr("A page came after the order was accepted."),
    "paid-otherwise": tr("The payment system was told to pay this order with other values."),
    "pasted": tr("The signature is a picture that was pasted into the PDF."),
    "payee-changed": tr("The payee's account was changed by hand."),
    "payee-new-account": tr("The payee had been paid before, at another account."),
    "payer-differs": tr("The order or the bank's list named another payer."),
    "pdf-changed": tr("The PDF was changed after it was signed digitally."),
    "pdf-unchecked": tr("The PDF has a digital signature that cannot be checked."),
    "unprepared": tr("The order had not been read and checked yet."),
    "unseen-page": tr("A page that may hold a signature had not been shown."),
    "unseen-part": tr("A part of the file could not be shown."),
    "unsure": tr("The model was unsure."),
}

TRUTH_NAMES = {"genuine": tr("Genuine"), "forged": tr("Forged"), "other": tr("Another person's")}
TRUTH_SOURCE_NAMES = {
    "call-back": tr("A call-back"),
    "fraud-case": tr("A fraud case"),
    "customer-complaint": tr("A customer's complaint"),
    "document-examiner": tr("A document examiner"),
    "other": tr("Another source"),
}
VERDICT_NAMES = {"accept": tr("Accepted"), "reject": tr("Rejected"), "refer": tr("Referred")}
BAND_NAMES = {
    "match": tr("Match"),
    "unsure": tr("Unsure"),
    "mismatch": tr("Mismatch"),
    "unscorable": tr("Unscorable"),
}
CHANNEL_NAMES = {"colour": tr("Colour"), "grey": tr("Grey"), "fax": tr("Fax")}
_NOTICED = 0.02  # a gap between scores that are shown with two decimals


def score_note(signature: Signature) -> str:
    """Says why the score lies outside the specimens' own scores, or "" if it does not."""
    each = [score for score in signature.specimen_scores if score is not None]
    if signature.score is None or not each or min(each) - _NOTICED <= signature.score <= max(each) + _NOTICED:
        return ""
    if signature.past_ids:
        return tr(
            "The score is no average of the specimens' scores. It also weighs the signatory's past "
            "signatures, and how much they vary."
        )
    return tr(
        "The score is no average of the specimens' scores. It also weighs how alike the specimens are to "
        "one another: a steady writer is held to more, and one who varies to less."
    )
