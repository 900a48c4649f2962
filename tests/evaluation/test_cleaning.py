import numpy as np

from sigdesk.evaluation.cleaning import measure_cleaning


def test_kept_gone_and_added_on_a_worked_example():
    unstamped = np.full((60, 120), 240, np.uint8)
    unstamped[10, 10:110] = 30
    stamped = unstamped.copy()
    stamped[11:13, 10:110] = 90  # near the pen, so it does not count
    stamped[40, 10:110] = 90
    cleaned = unstamped.copy()
    cleaned[10, 10:32] = 240  # two of these are still near a dark pixel
    cleaned[40, 10:20] = 90
    cleaned[40, 20:110] = 200  # a ghost, but not dark
    cleaned[55, :3] = 0
    assert measure_cleaning(unstamped, stamped, cleaned) == (0.8, 0.9, 3)
