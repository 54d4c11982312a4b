"""A shared layer's documents."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse

from memories.curate import documents
from memories.errors import NotFoundError
from memories.models import Namespace
from memories.pages.shared import LayerPage
from memories.pages.telling import quoted
from memories.search import sections
from policies.models import Layer

PASSAGES_ON_A_PAGE = 200


class DocumentsPage(LayerPage):
    @cached_property
    def layer(self) -> Namespace:
        if "document_id" in self.kwargs:
            return documents.get(self.caller, self.kwargs["document_id"]).namespace
        layer = self.caller.namespace(self.request.GET.get("layer") or Layer.PUBLIC)
        if not layer.is_shared:
            raise NotFoundError("Documents are in the public layer and in teams.")
        return layer

    def url(self, page: str) -> str:
        if page == "documents":
            return f"{reverse('documents')}?layer={self.layer.key}"
        return super().url(page)


class Documents(DocumentsPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        page = self.paged(documents.listed(self.caller, self.layer.key))
        return self.show("documents/list.html", {"page": page, "section": self.url("entries")})


class Contents(DocumentsPage):
    def get(self, request: HttpRequest, document_id: UUID) -> HttpResponse:
        document = documents.get(self.caller, document_id)
        page = self.paged(documents.passages_of(self.caller, document), PASSAGES_ON_A_PAGE)
        passages = [
            {
                "memory": memory,
                "heading": memory.section.partition(sections.SEPARATOR)[2],
                "body": sections.body(memory.content, memory.section),
            }
            for memory in page
        ]
        context = {"document": document, "page": page, "passages": passages}
        return self.show("documents/contents.html", context | {"section": self.url("entries")})


class Remove(DocumentsPage):
    def post(self, request: HttpRequest, document_id: UUID) -> HttpResponse:
        the_list = self.url("documents")
        document: Any = documents.remove(self.caller, document_id)
        passages = f"{document.size:,} passage{pluralize(document.size)}"
        message = f"Removed {quoted(document.path)}, and moved its {passages} to the trash."
        return self.done(f"{message} Importing its file again brings it back.", to=the_list)
