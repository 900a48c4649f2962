"""Simulated histories for the alert. `python -m tests.reports.simulated RUNS` prints its rates."""

import sys
from datetime import date, timedelta

import numpy as np
from scipy.special import expit, logit

from sigdesk.reports.alerts import BASELINE_DAYS, RECENT_DAYS, judge
from sigdesk.reports.trends import CHANNELS, ROW

LAST_DAY = date(2027, 3, 5)
FAX = CHANNELS.index("fax")
USUAL = {"unsure": 0.12, "mismatch": 0.03, "unscorable": 0.01, "overrides": 0.01, "one-key": 0.75}
# What changes: its new share or factor, on how many of the last days, and whether only on faxes.
CHANGES = {
    "nothing": (None, 0, 0, False),
    "unsure doubles for a week": ("unsure", 0.24, 7, False),
    "unsure doubles on faxes for a week": ("unsure", 0.24, 7, True),
    "half of a day's faxes are unscorable": ("unscorable", 0.5, 1, True),
    "overrides treble for a week": ("overrides", 0.03, 7, False),
    "one-key falls to 55% for a week": ("one-key", 0.55, 7, False),
    "orders take half as long again for a week": ("seconds", 1.5, 7, False),
}


def history(rng, orders_a_day, change=CHANGES["nothing"], unevenness=0.15, persistence=0.0):
    """Five working days a week. Each day, and each channel on it, shifts the log odds of every share."""
    measure, value, for_days, only_fax = change
    days, shifts = {}, rng.normal(0, unevenness, (len(USUAL) + 1, 4))
    for back in reversed(range(RECENT_DAYS + BASELINE_DAYS)):
        if (day := LAST_DAY - timedelta(back)).weekday() >= 5:
            continue
        shifts = persistence * shifts + rng.normal(0, unevenness * (1 - persistence**2) ** 0.5, shifts.shape)
        rows = np.zeros(max(rng.poisson(orders_a_day * rng.lognormal(0, 0.25)), 1), ROW)
        rows["channel"] = channel = rng.choice(3, len(rows), p=(0.4, 0.3, 0.3))
        shift = (shifts[:, channel] + shifts[:, 3:]) / 2**0.5
        changed = (back < for_days) & ((channel == FAX) | (not only_fax))
        happens = {
            name: rng.random(len(rows))
            < expit(logit(np.where(changed & (name == measure), value, share)) + own)
            for (name, share), own in zip(USUAL.items(), shift, strict=False)
        }
        rows["band"] = np.select([happens[band] for band in ("unscorable", "mismatch", "unsure")], [3, 2, 1])
        rows["override"], rows["one_key"] = happens["overrides"], happens["one-key"]
        slower = np.where(changed & (measure == "seconds"), value, 1)
        rows["seconds"] = (rng.lognormal(1.3 + shift[-1] / 3, 0.6) * slower).round(1)
        days[day] = rows
    return days


def alert_rate(runs, orders_a_day, change, seed=0, **days):
    """How often the changed measure is named; with no change, how often anything is."""
    rng = np.random.default_rng(seed)
    watches = (judge(history(rng, orders_a_day, change, **days), LAST_DAY) for _ in range(runs))
    return sum(any(change[0] in (None, alert.measure) for alert in found.alerts) for found in watches) / runs


if __name__ == "__main__":
    runs, sizes = int(sys.argv[1]), (30, 300, 3000)
    print("orders a day", *sizes, sep="\t")
    for words, days in {
        "nothing, even days": {"unevenness": 0},
        "nothing, very uneven days": {"unevenness": 0.4},
        "nothing, each day like the last": {"persistence": 0.5},
    }.items():
        print(
            words,
            *(f"{alert_rate(runs, size, CHANGES['nothing'], 1, **days):.1%}" for size in sizes),
            sep="\t",
        )
    for words, change in CHANGES.items():
        print(words, *(f"{alert_rate(runs, size, change, 1):.1%}" for size in sizes), sep="\t", flush=True)
