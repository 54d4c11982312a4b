"""Which of a service's models reads imported chats that were held with none of them."""

from memories.extraction import outlook
from memories.models import Channel, Import


def model_for(job: Import) -> str:
    """That of the person's latest chat, where no other LLM is set.

    Only chats from before the upload count, so the model that a preview names is the one used.
    """
    otherwise = outlook.for_chat(job.namespace, "")
    if otherwise.provider != outlook.Provider.NONE:
        return ""
    chats = job.namespace.sources.filter(channel=Channel.CHAT, created_at__lte=job.created_at)
    models = chats.exclude(model="").order_by("-created_at").values_list("model", flat=True)
    model = models.first() or ""
    if outlook.for_chat(job.namespace, model).provider != outlook.Provider.SERVICE:
        return ""
    return model
