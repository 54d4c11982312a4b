from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from memories.api.base import InLayer, Name, View
from memories.curate import preview, tuning
from memories.models import Namespace
from policies.models import TUNED, PolicyChange, PolicyProfile

PROFILE = OpenApiParameter(
    "profile_id",
    str,
    OpenApiParameter.PATH,
    description="`mine`, for the layer in the query, or for an admin a shared profile's id.",
)


class ProfileSerializer(serializers.ModelSerializer):
    class Meta:
        model = PolicyProfile
        fields = ("id", "name", "layer", "is_default", "tunable", "copy_of", *TUNED)


class ProfileChangeSerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=100, required=False)

    class Meta:
        model = PolicyProfile
        fields: tuple[str, ...] = ("name", "tunable", *TUNED)
        extra_kwargs = {name: {"required": False} for name in TUNED}

    def validate(self, data: dict[str, object]) -> dict[str, object]:
        # A misspelt threshold would otherwise look saved.
        unknown = self.initial_data.keys() - set(ProfileSerializer.Meta.fields)
        if unknown:
            raise serializers.ValidationError({min(unknown): "A profile has no such field."})
        return data


class NewProfileSerializer(ProfileChangeSerializer):
    name = serializers.CharField(max_length=100)

    class Meta(ProfileChangeSerializer.Meta):
        fields = ("layer", *ProfileChangeSerializer.Meta.fields)
        validators: list[object] = []


class PolicyChangeSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(allow_null=True)

    class Meta:
        model = PolicyChange
        fields = ("id", "action", "actor", "before", "after", "created_at")


class NamespaceSerializer(serializers.ModelSerializer):
    owner = serializers.CharField(allow_null=True)
    email = serializers.CharField(source="owner.email", allow_null=True)
    service = serializers.CharField(source="owner.service", allow_null=True)
    team = serializers.CharField(source="external_id", help_text="Blank unless it is a team's.")

    class Meta:
        model = Namespace
        fields = ("id", "layer", "owner", "email", "service", "team", "name", "policy")


class NamespaceFilterSerializer(serializers.Serializer):
    q = Name(help_text="Part of the owner's name, email or id.")


class AssignSerializer(serializers.Serializer):
    namespace_id = serializers.IntegerField()


class ThresholdSerializer(serializers.Serializer):
    name = serializers.CharField()
    saved = serializers.FloatField()
    proposed = serializers.FloatField()


class HistogramSerializer(serializers.Serializer):
    score = serializers.CharField()
    counts = serializers.ListField(
        child=serializers.IntegerField(), help_text="Of equal bins from 0 to 1."
    )
    thresholds = ThresholdSerializer(many=True)


class VerdictsSerializer(serializers.Serializer):
    before = serializers.CharField(help_text="store, duplicate, skip or reject")
    after = serializers.CharField()


class FlipSerializer(VerdictsSerializer):
    count = serializers.IntegerField()


class FlipExampleSerializer(VerdictsSerializer):
    content = serializers.CharField(
        allow_blank=True, help_text="Blank for a duplicate, whose words are not kept."
    )
    nearest = serializers.CharField(allow_blank=True)


class PolicyPreviewSerializer(serializers.Serializer):
    decisions = serializers.IntegerField(help_text="How many were judged again.")
    flipped = serializers.IntegerField(
        help_text="How many of them go another way than under the saved values."
    )
    flips = FlipSerializer(many=True)
    examples = FlipExampleSerializer(many=True, help_text="Only from what the caller may read.")
    histograms = HistogramSerializer(many=True)


class NamespacesView(View):
    @extend_schema(parameters=[NamespaceFilterSerializer], responses=NamespaceSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For admins: the namespaces, and the profile of each."""
        filters = self.valid(NamespaceFilterSerializer, request.query_params.dict())
        return self.page(NamespaceSerializer, tuning.namespaces(self.caller, **filters))


class ProfilesView(View):
    @extend_schema(responses=ProfileSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For admins: the shared profiles."""
        return self.page(ProfileSerializer, tuning.shared(self.caller))

    @extend_schema(request=NewProfileSerializer, responses={201: ProfileSerializer})
    def post(self, request: Request) -> Response:
        """For admins: makes a shared profile. What is left out takes the layer's default."""
        created = tuning.create(self.caller, **self.valid(NewProfileSerializer))
        return Response(ProfileSerializer(created).data, 201)


class TuningView(View):
    @property
    def layer(self) -> str:
        return self.namespace(self.valid(InLayer, self.request.query_params)).key


@extend_schema(parameters=[PROFILE, InLayer])
class ProfileView(TuningView):
    @extend_schema(responses=ProfileSerializer)
    def get(self, request: Request, profile_id: int | None) -> Response:
        """A profile. `mine` is the one in force for the caller's own layer, or for their team."""
        return Response(ProfileSerializer(tuning.profile(self.caller, profile_id, self.layer)).data)

    @extend_schema(request=ProfileChangeSerializer, responses=ProfileSerializer)
    def patch(self, request: Request, profile_id: int | None) -> Response:
        """Changes it at once. Changing `mine` makes the caller a copy of their own."""
        values = self.valid(ProfileChangeSerializer)
        changed = tuning.change(self.caller, profile_id, layer=self.layer, **values)
        return Response(ProfileSerializer(changed).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, profile_id: int | None) -> Response:
        """Deletes a shared profile that nothing uses."""
        tuning.delete(self.caller, profile_id)
        return Response(status=204)


class PreviewView(TuningView):
    @extend_schema(
        parameters=[PROFILE, InLayer],
        request=ProfileChangeSerializer,
        responses=PolicyPreviewSerializer,
    )
    def post(self, request: Request, profile_id: int | None) -> Response:
        """What these values would have made of recent decisions. Saves nothing."""
        values = self.valid(ProfileChangeSerializer)
        effect = preview.preview(self.caller, profile_id, layer=self.layer, **values)
        return Response(PolicyPreviewSerializer(effect).data)


class ResetView(TuningView):
    @extend_schema(parameters=[PROFILE, InLayer], request=None, responses=ProfileSerializer)
    def post(self, request: Request, profile_id: int | None) -> Response:
        """Returns a shared profile to the defaults, or drops the caller's own copy."""
        return Response(ProfileSerializer(tuning.reset(self.caller, profile_id, self.layer)).data)


class HistoryView(TuningView):
    @extend_schema(parameters=[PROFILE, InLayer], responses=PolicyChangeSerializer(many=True))
    def get(self, request: Request, profile_id: int | None) -> Response:
        """Its changes, newest first."""
        return self.page(
            PolicyChangeSerializer, tuning.history(self.caller, profile_id, self.layer)
        )


class UndoView(TuningView):
    @extend_schema(parameters=[PROFILE, InLayer], request=None, responses=ProfileSerializer)
    def post(self, request: Request, profile_id: int | None, change_id: int) -> Response:
        """Puts back the values that one change replaced."""
        profile = tuning.undo(self.caller, profile_id, change_id, self.layer)
        return Response(ProfileSerializer(profile).data)


class AssignView(View):
    @extend_schema(parameters=[PROFILE], request=AssignSerializer, responses=NamespaceSerializer)
    def post(self, request: Request, profile_id: int | None) -> Response:
        """For admins: puts a namespace under this profile, in place of any copy of its owner's."""
        namespace = tuning.assign(self.caller, profile_id, **self.valid(AssignSerializer))
        return Response(NamespaceSerializer(namespace).data)
