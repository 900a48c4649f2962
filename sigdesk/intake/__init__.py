"""How orders and customers reach the desk: the inbox, the payer, preparing ahead and bulk enrolment."""
