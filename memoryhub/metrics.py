import os
import shutil
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from rest_framework.request import Request

from memories import metrics
from memories.api.base import View

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def share_between_processes() -> None:
    """Later processes keep their timings in one folder, so that any of them can answer for all."""
    folder = settings.DATA_DIR / "metrics"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.environ[FOLDER_VARIABLE] = str(folder)


@extend_schema(exclude=True)
class MetricsView(View):
    def get(self, request: Request) -> HttpResponse:
        if not self.caller.service:
            self.caller.require_admin()
        registry = CollectorRegistry()
        if FOLDER_VARIABLE in os.environ:
            registry.register(MultiProcessCollector(None))
        else:
            registry.register(metrics.RECALL_SECONDS)
            registry.register(metrics.KEYWORD_SEARCHES)
        registry.register(metrics.DatabaseCollector())
        return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A scraper accepts only text, while errors stay JSON."""
        return super().perform_content_negotiation(request, force=True)
