from memories.models import SiteSettings, Usage
from memories.recall import usage
from tests.support.curation import keep

QUESTION = "Which instrument do I play?"


def preview(person, message=QUESTION, **fields):
    return person.browser.post("/preview", {"message": message, **fields}).context


def verdicts(context, group):
    return {verdict.match.memory.content: verdict.why for verdict in context[group]}


def test_the_preview_is_the_block_that_recall_gives_and_counts_as_no_recall(owner):
    keep(owner, "I play the oboe.", "My landlord is Mr Aho.")
    keep(owner, "Answer briefly.", pinned=True)
    context = preview(owner)
    usage.flush()
    assert not Usage.objects.exists()
    assert context["found"].context == owner.recall(QUESTION)["context"]
    assert list(verdicts(context, "recalled")) == ["Answer briefly.", "I play the oboe."]
    assert verdicts(context, "missed") == {"My landlord is Mr Aho.": "Not close enough"}


def test_a_memory_that_does_not_fit_in_the_block_is_a_near_miss(owner):
    [long] = keep(owner, "I play the oboe. " * 200, pinned=True)
    assert verdicts(preview(owner), "missed") == {long.content: "There was no room left for it"}


def test_a_scope_and_a_trusted_model_can_be_tried(owner):
    SiteSettings.objects.update(trusted_models=["llama"])
    keep(owner, "I play the oboe.", scope="folder:1", local_only=True)
    assert (
        preview(owner, scope="folder:1")["recalled"]
        == preview(owner, model="llama")["recalled"]
        == []
    )
    assert len(preview(owner, scope="folder:1", model="llama")["recalled"]) == 1


def test_the_preview_says_when_recall_is_off(owner):
    owner.call("patch", "settings", {"recall": False})
    assert "you have turned off" in owner.browser.get("/preview").text
