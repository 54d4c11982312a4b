from celery import shared_task

from memoryhub.accounts.oidc import identities


@shared_task
def drop_lapsed_teams() -> None:
    identities.drop_lapsed_teams()
