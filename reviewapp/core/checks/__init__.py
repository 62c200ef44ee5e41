"""Code checks: their settings in the project file, and how each reaches a verdict with its evidence."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from reviewapp.core.checks.budgets import BudgetCheck, LengthCheck
from reviewapp.core.checks.custom import CustomCheck
from reviewapp.core.checks.dates import DateCheck
from reviewapp.core.checks.equality import EqualsCheck, OneOfCheck, StateCheck
from reviewapp.core.checks.findings import Finding
from reviewapp.core.checks.numbers import NumberCheck
from reviewapp.core.checks.refusal import RefusalCheck
from reviewapp.core.checks.sets import SetCheck
from reviewapp.core.checks.structure import JsonCheck, JsonSchemaCheck
from reviewapp.core.checks.tools import ToolArgumentsCheck, ToolCountCheck, ToolOrderCheck, ToolPresenceCheck
from reviewapp.core.checks.wording import ContainsCheck, PatternCheck, ProhibitedCheck

__all__ = ["Check", "Finding", "load_check"]

Check = Annotated[
    JsonCheck
    | JsonSchemaCheck
    | EqualsCheck
    | OneOfCheck
    | ContainsCheck
    | PatternCheck
    | ProhibitedCheck
    | RefusalCheck
    | NumberCheck
    | DateCheck
    | SetCheck
    | ToolPresenceCheck
    | ToolArgumentsCheck
    | ToolOrderCheck
    | ToolCountCheck
    | StateCheck
    | LengthCheck
    | BudgetCheck
    | CustomCheck,
    Field(discriminator="type"),
]
load_check = TypeAdapter[Check](Check).validate_python
