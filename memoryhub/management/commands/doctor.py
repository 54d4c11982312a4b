import sys
from typing import Any

from django.core.management import BaseCommand, CommandError

from memoryhub import doctor


class Command(BaseCommand):
    help = (
        "Checks the database, the worker, the models, the LLM, Open WebUI and the sign-in, "
        "and says how to mend each."
    )

    def handle(self, **options: Any) -> None:
        healthy = True
        for name, check in doctor.CHECKS.items():
            try:
                self.stdout.write(f"{self.style.SUCCESS('ok  ')}  {name:<10}  {check()}")
            except CommandError as problem:
                self.stdout.write(f"{self.style.ERROR('FAIL')}  {name:<10}  {problem}")
                healthy = False
                if check is doctor.database:
                    break
        if not healthy:
            sys.exit(1)
