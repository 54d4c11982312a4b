import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies import rules
from policies.models import DEFAULTS, PolicyProfile
from policies.preview import histograms
from policies.rules import Scores

shares = st.floats(0, 1)
any_scores = st.builds(
    Scores,
    kind=st.just("fact"),
    automatic=st.booleans(),
    similarity=shares,
    entailment=shares,
    corrects=st.booleans(),
    novelty=shares,
)


def profile(**changes):
    return PolicyProfile(**DEFAULTS["personal"] | {"rewording_min": 0.7} | changes)


@pytest.mark.parametrize(
    ("scores", "action"),
    [
        (Scores("fact"), "store"),
        (Scores("claim"), "reject"),
        (Scores("fact", identical=True), "duplicate"),
        (Scores("fact", similarity=0.93, entailment=0.5), "duplicate"),
        (Scores("fact", similarity=0.92, entailment=0.5), "store"),
        (Scores("fact", similarity=0.99, entailment=0.1), "store"),
        (Scores("fact", similarity=0.7, entailment=0.9), "duplicate"),
        (Scores("fact", automatic=True, novelty=0.09), "skip"),
        (Scores("fact", automatic=True, novelty=0.10), "store"),
        (Scores("fact", automatic=True, novelty=0, corrects=True), "store"),
    ],
)
def test_verdicts_on_each_side_of_a_threshold(scores, action):
    assert rules.judge(profile(), scores).action == action


@given(any_scores, shares)
def test_neither_a_correction_nor_a_request_is_ever_skipped(scores, novelty_min):
    if rules.judge(profile(novelty_min=novelty_min), scores).action == "skip":
        assert scores.automatic
        assert not scores.corrects


@given(any_scores, shares, shares)
def test_a_higher_threshold_never_makes_more_duplicates(scores, first, second):
    low, high = (
        profile(dedup_threshold=value, rewording_min=value) for value in sorted([first, second])
    )
    assert (
        rules.judge(high, scores).action != "duplicate"
        or rules.judge(low, scores).action == "duplicate"
    )


@given(st.floats(-1, 1.01), st.none() | shares, shares)
def test_novelty_stays_between_0_and_1(similarity, tags, words):
    assert 0 <= rules.novelty(similarity, tags, words) <= 1


@pytest.mark.parametrize(
    ("neighbours", "linked"),
    [
        ([("a", 0.6, 0), ("b", 0.59, 0)], "a"),
        ([("a", 0.9, 0), ("b", 0.8, 0), ("c", 0.69, 0)], "ab"),
        ([("a", 0.9, 0), ("b", 0.8, 0), ("c", 0.7, 0), ("d", 0.7, 0)], "abc"),
        ([("a", 0.9, 0.8), ("b", 0.8, 0.79)], "b"),
    ],
)
def test_links_need_likeness_room_and_tags_that_differ(neighbours, linked):
    assert rules.choose_links(profile(), neighbours) == list(linked)


def test_a_histogram_counts_only_what_a_threshold_bears_on():
    scores = [
        Scores("fact"),
        Scores("fact", identical=True, similarity=1),
        Scores("fact", similarity=-0.1),
        Scores("fact", automatic=True, similarity=1.001, entailment=0.9, novelty=0.12),
    ]
    similarity, novelty, entailment = histograms(profile(), profile(novelty_min=0.3), scores)
    assert similarity.counts == [1, *[0] * 18, 1]
    assert novelty.counts == [0, 0, 1, *[0] * 17]
    assert sum(entailment.counts) == entailment.counts[18] == 1
    assert [(line.saved, line.proposed) for line in novelty.thresholds] == [(0.1, 0.3)]
