from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from memories.api.errors import shape
from memories.models import Namespace


@csrf_exempt
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Whether recall can be served. The models are loaded before a process takes any request."""
    try:
        Namespace.objects.public()
    except (DatabaseError, Namespace.DoesNotExist):
        return JsonResponse(shape("unavailable", "The database is not ready."), status=503)
    return JsonResponse({"status": "ok"})
