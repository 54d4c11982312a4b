import gc
import os

from django.core.wsgi import get_wsgi_application

from memories.language.loading import load_for_requests, load_models, models_are_fetched

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")
gc.disable()  # What is loaded here stays, so looking for garbage in it would only take time.
application = get_wsgi_application()
# Before the first request, so that no chat waits for them, and before the fork, so that processes
# share them.
if models_are_fetched():
    load_models()
else:
    # After an upgrade, the readers of chats take a minute to fit, and recall doesn't need them.
    load_for_requests()
# Or each full collection would walk all of that, and so copy its pages into each process.
gc.freeze()
gc.enable()
