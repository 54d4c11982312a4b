import pytest

from memories.curate import review
from memories.models import Review
from tests.support import curation
from tests.support.dump import everything
from tests.support.people import work


@pytest.mark.parametrize("kind", [kind for kind in Review.Kind if kind != Review.Kind.REPORT])
def test_each_question_offers_exactly_its_answers(owner, kind):
    old, new = curation.keep(owner, "I ski.", "I skate.")
    owner.namespace.reviews.create(
        kind=kind, memory=new, other=old if "both" in review.ANSWERS[kind] else None
    )
    page = owner.browser.get("/review").text
    assert page.count('name="answer"') == len(review.ANSWERS[kind])
    assert all(f'value="{answer}" data-key' in page for answer in review.ANSWERS[kind])


@pytest.mark.parametrize(
    ("ask", "answer"), [(curation.unsure, "discard"), (curation.duplicate, "merge")]
)
def test_discarding_and_merging_can_be_undone(owner, ask, answer):
    question = ask(owner)
    message = curation.told(owner.browser.post(f"/review/{question.pk}", {"answer": answer}))
    owner.browser.post(message.extra_tags)
    assert curation.fresh(question.memory).status == question.memory.status


def test_failed_turns_are_dismissed_or_all_tried_again(owner):
    dismissed, *_ = (
        curation.failure(owner, f"Remember that I own a {thing}.")
        for thing in ("canoe", "harp", "loom")
    )
    owner.browser.post(f"/review/failed/{dismissed.pk}/dismiss")
    owner.browser.post("/review/failed/retry")
    work()
    assert len(owner.contents()) == 2
    assert "canoe" not in everything()
    assert "Nothing waits for you" in owner.browser.get("/review").text
