from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import InLayer, View
from memories.api.serializers import MemorySerializer
from memories.curate import documents
from memories.models import Document
from policies.models import Layer


class DocumentsQuerySerializer(InLayer):
    layer = serializers.ChoiceField(Layer.choices, default=Layer.PUBLIC)


class DocumentSerializer(serializers.ModelSerializer):
    layer = serializers.ChoiceField(Layer.choices, source="namespace.layer")
    team = serializers.CharField(allow_null=True, read_only=True)
    passages = serializers.IntegerField(source="size", help_text="How many the caller may see.")

    class Meta:
        model = Document
        fields = ("id", "layer", "team", "path", "title", "passages", "imported_at")


class DocumentsView(View):
    @extend_schema(parameters=[DocumentsQuerySerializer], responses=DocumentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """A layer's documents, by path."""
        layer = self.namespace(self.valid(DocumentsQuerySerializer, request.query_params.dict()))
        return self.page(DocumentSerializer, documents.listed(self.caller, layer.key))


class DocumentView(View):
    @extend_schema(responses=DocumentSerializer)
    def get(self, request: Request, document_id: UUID) -> Response:
        """One document."""
        return Response(DocumentSerializer(documents.get(self.caller, document_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, document_id: UUID) -> Response:
        """Puts all its passages in the trash."""
        documents.remove(self.caller, document_id)
        return Response(status=204)


class PassagesView(View):
    @extend_schema(responses=MemorySerializer(many=True))
    def get(self, request: Request, document_id: UUID) -> Response:
        """A document's passages, in its order."""
        document = documents.get(self.caller, document_id)
        return self.page(MemorySerializer, documents.passages_of(self.caller, document))
