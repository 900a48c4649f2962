"""Points out raters who may not have looked. No rule uses accuracy, which is what the study measures."""

from statistics import fmean, median

from sigdesk.language import ngettext, tr
from sigdesk.study.records import Rater, Study

FEWEST_ANSWERS = 10  # fewer say nothing of a rater's habits
FASTEST_SECONDS = 1.5
MAX_ANSWER_SHARE = 0.9
_BEYOND_THE_TRUTH = 0.2  # an answer is overused only if its share is this far above its true share


def doubts(study: Study, rater: Rater) -> list[str]:
    found = []
    passed, answered = study.checks_passed(rater)
    if passed < answered:
        found.append(tr("failed attention checks: {} of {}").format(answered - passed, answered))
    ratings = study.ratings_of(rater)
    if len(ratings) < FEWEST_ANSWERS:
        return found
    same = sum(rating.answer.same for rating in ratings)
    commonest = 2 * same > len(ratings)
    count = same if commonest else len(ratings) - same
    true_share = fmean(study.pairs_by_number[rating.pair].same == commonest for rating in ratings)
    if count / len(ratings) >= max(MAX_ANSWER_SHARE, true_share + _BEYOND_THE_TRUTH):
        if commonest:
            words = ngettext("said same {} time of {}", "said same {} times of {}", count)
        else:
            words = ngettext("said different {} time of {}", "said different {} times of {}", count)
        found.append(words.format(count, len(ratings)))
    if (seconds := median(rating.answer.seconds for rating in ratings)) < FASTEST_SECONDS:
        found.append(tr("took {:.1f} s a pair").format(seconds))
    return found


def remarks(study: Study, rater: Rater) -> str:
    """Says why a rater was excluded, or else lists any doubts about them."""
    return study.exclusions.get(rater.number) or "; ".join(doubts(study, rater))
