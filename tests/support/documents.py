"""Documents as a moderator meets them through the API."""

from tests.support import importing

HOLIDAYS = "## Holidays\nEveryone has 25 days of paid holiday a year.\n"
SICKNESS = "## Sickness\nTell your manager before ten if you are ill.\n"
PARENTS = "## Parents\nNew parents take sixteen weeks off at full pay.\n"
JURY = "## Jury duty\nSend the summons to the office.\n"
MORE_HOLIDAYS = HOLIDAYS.replace("25", "28")


def leave(*sections):
    return "\n".join(["# Leave\n", *sections])


FIRST = leave(HOLIDAYS, SICKNESS, PARENTS)
SECOND = leave(JURY, SICKNESS, MORE_HOLIDAYS)


def into(team=None):
    if team:
        return {"layer": "team", "team": team.external_id}
    return {"layer": "public"}


def send(person, content, name="leave.md", team=None, **options):
    return importing.send(person, content, name, **into(team), **options)


def bring(person, content, name="leave.md", team=None, **options):
    return importing.bring(person, content, name, **into(team), **options)


def start(person, job, **options):
    person.call("post", f"imports/{job['id']}/start", options)
    importing.work()
    return person.status(job)


def listed(person, team=None):
    """By path."""
    return {row["path"]: row for row in person.call("get", "documents", into(team))["results"]}


def passages(person, path="leave.md", team=None):
    document = listed(person, team)[path]
    return person.call("get", f"documents/{document['id']}/passages")["results"]


def by_heading(person, path="leave.md", team=None):
    return {row["section"].rpartition(" › ")[2]: row for row in passages(person, path, team)}


def texts(person, path="leave.md", team=None):
    """In order, by id."""
    return [(row["id"], row["content"]) for row in passages(person, path, team)]


def counts(report):
    return {fate: count for fate, count in report["passages"].items() if count}
