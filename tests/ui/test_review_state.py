"""The review screen's state under any order of changes, with scores that arrive late."""

from types import SimpleNamespace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sigdesk.desk.rules.case import Case, Payer
from sigdesk.desk.rules.customers import Customer, Signatory
from sigdesk.desk.rules.findings import Candidate, Findings, Preparation
from sigdesk.desk.rules.signature import Signature
from sigdesk.ui.open_file import OpenFile
from sigdesk.ui.review.state import Review
from sigdesk.ui.review.values import ScoredMark, Snapshot
from sigdesk.vision.box import Box

ORDER = SimpleNamespace(pages=range(2), inspection=None, state="open", prepared=True, revision=0)
FOUND = tuple(
    Candidate(page, turn, Box(x, 10, 40, 20)) for page, turn, x in [(0, 0, 0), (0, 1, 50), (1, 0, 0)]
)
pages = st.sampled_from(ORDER.pages)


def snapshot(customer_id, **news):
    signatory = Signatory(f"{customer_id}'s", customer_id, "")
    payer = Payer(Customer(customer_id, "", ""), (), (signatory,), (), ())
    return Snapshot(Case(ORDER, payer, "", False, False), None, "", (), **news)


def scored(spot, customer_id, signatory_id=None):
    known = {"customer_id": customer_id, "signatory_id": signatory_id, "band": "match", **vars(spot)}
    return Signature(**dict.fromkeys(Signature.__dataclass_fields__) | known)


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.review = Review(snapshot("anna"), OpenFile(None, ORDER.pages))
        self.review.show_to(lambda change: None)
        self.asked, self.current = [], set()

    @rule(change=st.sampled_from([Review.next_signature, Review.add_signature, Review.remove_signature]))
    def press(self, change):
        change(self.review)

    @rule(step=st.sampled_from([1, -1]))
    def take_another_candidate(self, step):
        self.review.step_candidate(step)

    @rule(page=pages, x=st.integers(0, 60), moving=st.booleans())
    def draw(self, page, x, moving):
        self.review.see_page(page)
        self.review.set_box(page, Box(x, 10, 40, 20), moving)

    @rule(page=pages)
    def turn(self, page):
        self.review.see_page(page)
        self.review.file.turns[page] = (self.review.file.turn(page) + 1) % 4
        self.review.turn_page(page, 100)

    @rule()
    def pick(self):
        self.review.pick_signatory(f"{self.review.case.customer_id}'s")

    @rule(customer_id=st.sampled_from(["anna", "boris"]), prepared=st.booleans())
    def hear_from_the_desk(self, customer_id, prepared):
        preparation = Preparation(signatures=(scored(FOUND[0], "anna"),), findings=Findings(candidates=FOUND))
        self.review.take(snapshot(customer_id, preparation=preparation if prepared else None))

    @rule()
    def ask_for_scores(self):
        customer_id = self.review.case.customer_id
        self.asked += [(mark, customer_id) for mark in self.review.marks if mark.needs_score]

    @precondition(lambda self: self.asked)
    @rule()
    def get_a_score(self):
        mark, customer_id = self.asked.pop(0)
        self.review.take_score(mark, ScoredMark(scored(mark.spot, customer_id, mark.signatory_id), {}, ()))

    @invariant()
    def each_score_is_for_its_box_and_customer(self):
        review = self.review
        assert review.index <= len(review.marks)
        for mark in review.marks:
            assert mark.spot.turn == review.file.turn(mark.spot.page)
            assert mark.signatory_id in (None, f"{review.case.customer_id}'s")
            if signature := mark.signature:
                assert Candidate(signature.page, signature.turn, signature.box) == mark.spot
                assert signature.customer_id == review.case.customer_id

    @invariant()
    def no_signature_counts_as_seen_before_it_was_in_hand(self):
        review = self.review
        if review.mark and review.mark.signature:
            self.current.add(review.mark.spot)
        if review.unseen_index() is None:
            assert {mark.spot for mark in review.marks if mark.signature} <= self.current


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=100, stateful_step_count=25, deadline=None, derandomize=True)
