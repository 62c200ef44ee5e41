"""The shapes that the OpenAPI schema describes. The services validate, so that pages and the API cannot differ."""

from rest_framework import serializers as s

from reviewapp.reviews.models import Ruling


class Error(s.Serializer):
    detail = s.CharField()

    def get_fields(self) -> dict[str, s.Field]:
        return super().get_fields() | {"fields": s.DictField(child=s.CharField(), required=False)}


class ImportCounts(s.Serializer):
    added = s.IntegerField()
    updated = s.IntegerField()
    unchanged = s.IntegerField()
    rejected = s.IntegerField()
    notes = s.ListField(child=s.CharField(), required=False)


class Claim(s.Serializer):
    key = s.CharField()
    kind = s.CharField()
    question = s.CharField(allow_blank=True)
    guidance = s.CharField(allow_blank=True)
    labels = s.ListField(child=s.CharField())
    passing = s.ListField(child=s.CharField())
    reasons = s.ListField(child=s.CharField())


class Item(s.Serializer):
    input = s.JSONField(allow_null=True)
    evidence = s.ListField(child=s.DictField())
    trace = s.ListField(child=s.DictField())
    reference = s.JSONField(allow_null=True)
    output = s.JSONField(allow_null=True)
    rival = s.JSONField(required=False, help_text="For a pair: output B.")


class Seat(s.Serializer):
    seat = s.CharField()
    claims = Claim(many=True)
    item = Item()


class Answer(s.Serializer):
    value = s.CharField(help_text="One of the claim's labels, or UNKNOWN for insufficient evidence.")
    reason = s.CharField(
        required=False, allow_blank=True, help_text="Required on a failing label, if the claim has codes."
    )
    note = s.CharField(required=False, allow_blank=True)


class Labels(s.Serializer):
    labels = s.DictField(child=Answer(), help_text="One answer for each of the seat's claims, by key.")


class Stored(s.Serializer):
    repeat = s.BooleanField(help_text="True if this had been stored already.")
    notice = s.CharField(required=False, help_text="Present when a label is stored but not counted.")


class DisputedLabel(Answer):
    reviewer = s.CharField()


class Dispute(s.Serializer):
    id = s.CharField()
    claim = s.CharField()
    asked = Claim()
    opened_at = s.DateTimeField()
    withheld = s.BooleanField(help_text="True while you could still label this item blind.")
    item = Item(allow_null=True)
    labels = DisputedLabel(many=True, required=False)


class DisputePage(s.Serializer):
    results = Dispute(many=True)
    next = s.URLField(allow_null=True)


class NewRuling(s.Serializer):
    value = s.CharField()
    rationale = s.CharField()
    cause = s.ChoiceField(Ruling.Cause.values, required=False)
