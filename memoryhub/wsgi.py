import os

from django.core.wsgi import get_wsgi_application

from memories.language import load_models

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
application = get_wsgi_application()
# Before the first request, so that no chat waits for them, and before the fork, so that processes
# share them.
load_models()
