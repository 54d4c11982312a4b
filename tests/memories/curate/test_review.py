import pytest

from tests.support.curation import conflict, duplicate, shareable, skipped, unsure


def answer(person, question, choice, status=None):
    return person.call("post", f"reviews/{question.pk}/answer", {"answer": choice}, status)


@pytest.mark.parametrize(
    ("ask", "choice", "active"),
    [
        (unsure, "keep", {"I might take up fencing."}),
        (unsure, "discard", set()),
        (conflict, "new", {"My locker is 241."}),
        (conflict, "old", {"My locker is 214."}),
        (conflict, "both", {"My locker is 214.", "My locker is 241."}),
        (duplicate, "merge", {"I keep two hives of bees."}),
        (duplicate, "both", {"I keep bees.", "I keep two hives of bees."}),
        (shareable, "discard", set()),
    ],
)
def test_an_answer_settles_its_question_once(owner, ask, choice, active):
    question = ask(owner)
    [listed] = owner.call("get", "reviews")["results"]
    assert choice in listed["answers"]
    answer(owner, question, choice)
    assert set(owner.contents()) == active
    assert owner.call("get", "reviews")["results"] == []
    answer(owner, question, choice, 409)


def test_the_loser_of_a_conflict_stays_in_history_and_hands_over_its_pin(owner):
    question = conflict(owner)
    owner.call("patch", f"memories/{question.other_id}", {"pinned": True})
    assert answer(owner, question, "new")["pinned"]
    assert owner.contents(status="replaced") == ["My locker is 214."]


def test_a_public_candidate_reaches_the_moderators_only_when_sent(owner, moderator):
    question = shareable(owner)
    assert moderator.contents(layer="public", status="pending") == []
    answer(owner, question, "send")
    assert moderator.contents(layer="public", status="pending") == ["A fathom is six feet."]


def test_an_answer_that_does_not_fit_lists_those_that_do(owner):
    assert "new, old, both" in answer(owner, conflict(owner), "keep", 400)["error"]["message"]


def test_not_even_a_moderator_answers_another_persons_question(owner, moderator):
    answer(moderator, unsure(owner), "keep", 404)
    owner.call("get", "reviews", {"layer": "public"}, 403)


def test_a_skipped_candidate_can_be_kept_after_all(owner):
    skipped(owner)
    [row] = owner.call("get", "skipped")["results"]
    assert owner.call("post", f"skipped/{row['id']}/keep")["outcome"] == "stored"
    assert row["content"] in owner.contents()
    assert owner.call("get", "skipped")["results"] == []
