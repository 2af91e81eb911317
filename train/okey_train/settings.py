"""What every section of a config has in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from okey_agents.features.versions import FEATURES
from okey_agents.nets.dense import MAX_WIDTH
from okey_env.encoding.versions import ENCODERS
from okey_env.formats.fields import one_of

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
EncodingVersion = Annotated[int, AfterValidator(lambda n: one_of('"encoding"', n, *ENCODERS))]
FeaturesVersion = Annotated[int, AfterValidator(lambda n: one_of('"features"', n, *FEATURES))]
HiddenWidths = list[Annotated[int, Field(ge=1, lt=MAX_WIDTH)]]


class Settings(BaseModel):
    """A section. Every field has a default, and holds a number, text, a flag, a list or a table."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, strict=True)
