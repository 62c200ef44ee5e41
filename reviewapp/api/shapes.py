"""The shapes that the OpenAPI schema describes. The services validate, so that pages and the API cannot differ."""

from rest_framework import serializers as s

from reviewapp.core.answers import QUOTE_SOURCES
from reviewapp.reviews import models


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
    elements = s.ListField(required=False, help_text="For an `each:` claim. Answer with a list, in this order.")


class Item(s.Serializer):
    input = s.JSONField(allow_null=True)
    evidence = s.ListField(child=s.DictField())
    trace = s.ListField(child=s.DictField())
    reference = s.JSONField(allow_null=True)
    output = s.JSONField(allow_null=True)
    rival = s.JSONField(required=False, help_text="For a pair: output B.")
    rival_evidence = s.ListField(child=s.DictField(), required=False, help_text="B's, where it differs from A's.")
    rival_trace = s.ListField(child=s.DictField(), required=False)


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
    quote = s.CharField(required=False, allow_blank=True)
    quoted_from = s.ChoiceField(QUOTE_SOURCES, required=False, allow_blank=True)


class Labels(s.Serializer):
    labels = s.DictField(child=Answer(), help_text="By claim key: one answer, or a list of them for an `each:` claim.")


class Stored(s.Serializer):
    repeat = s.BooleanField(help_text="True if this had been stored already.")
    notice = s.CharField(required=False, help_text="Present when a label or ruling is stored but not counted.")
    feedback = s.DictField(required=False, help_text="In training: each claim's ruled value and rationale.")


class NewFlag(s.Serializer):
    note = s.CharField()


class Verdicts(s.Serializer):
    decision = s.CharField(allow_null=True, help_text="The automatic one.")
    grades = s.DictField(help_text="By claim key: a list of {grader, outcome, reason}, or one for each element.")


class DisputedLabel(Answer):
    reviewer = s.CharField()


class Ruling(s.Serializer):
    value = s.CharField()
    rationale = s.CharField()
    cause = s.ChoiceField(models.Ruling.Cause.values, required=False)
    blind = s.BooleanField(read_only=True, help_text="If false, it decides the item but scores no grader.")
    own_label = s.BooleanField(read_only=True)


class Dispute(s.Serializer):
    id = s.CharField()
    claim = s.CharField()
    asked = Claim()
    opened_at = s.DateTimeField()
    withheld = s.BooleanField(help_text="True while you could still label this item blind.")
    item = Item(allow_null=True)
    open = s.BooleanField()
    element = s.JSONField(required=False, help_text="For an `each:` claim.")
    labels = DisputedLabel(many=True, required=False)
    ruling = Ruling(required=False, allow_null=True)


class DisputePage(s.Serializer):
    results = Dispute(many=True)
    next = s.URLField(allow_null=True)


class NewRuling(Ruling):
    supersede = s.BooleanField(required=False, help_text="Needed once the dispute has been settled.")
