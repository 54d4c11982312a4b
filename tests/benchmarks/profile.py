"""How well the automatic profile holds the memories that define a person."""

from statistics import mean


def score(new_person, data, labels):
    """`labels` gives each person's defining memories, by facet."""
    held, facets, sizes = [], [], []
    for profile, by_facet in zip(data["people"], labels["people"], strict=True):
        person, memories = new_person(), profile["memories"]
        person.add_all([{"content": text} for text in memories.values()])
        reply = person.briefing("hello")
        chosen = {memory["content"] for memory in reply["standing"]}
        sizes.append(len(reply["pinned_context"]))
        for names in filter(None, by_facet.values()):
            found = [memories[name] in chosen for name in names]
            held += found
            facets.append(any(found))
    return {"held": mean(held), "facets": mean(facets), "characters": mean(sizes)}
