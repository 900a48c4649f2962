"""A model of the payment system, which does what docs/qa.md tells it to and no more."""

from sigdesk.desk.actions.feed import UnknownCursor, reconcile
from tests.desk.bank import outcomes


class PaymentSystem:
    def __init__(self):
        self.cursor, self.lines, self.paid, self.stopped = 0, [], {}, False

    def poll(self, desk, at_most=None):
        """With `at_most`, it crashes after storing that many lines."""
        try:
            lines = [] if self.stopped else outcomes(desk, self.cursor)
        except UnknownCursor:
            self.stopped, lines = True, []
        for line in lines[:at_most]:
            if line.outcome == "accept":
                self.paid.setdefault(line.key, line)
            elif line.reversal:
                self.paid.pop(line.key, None)
            self.lines.append(line)
            self.cursor = line.cursor
        return lines

    def reconcile(self, desk):
        done = reconcile(desk, self.lines)
        self.cursor, self.stopped = done.cursor, False
        return done
