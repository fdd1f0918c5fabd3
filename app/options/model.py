"""The one list of options. The query, the form, the command line and the presets all use it."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import pairwise, product
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
)

from app.errors import InvalidOptionsError
from app.options.devices import DEVICES

Method = Literal["optimal", "paper", "arora", "kmeans", "dong"]
Format = Literal["png", "png8", "labels", "bmp", "raw", "lvgl"]
Dither = Literal["none", "auto", "diffusion", "atkinson", "ordered"]

LEVEL_CHOICES = ("method", "n", "target_psnr", "min_gain")
EXCLUSIVE = [
    ("levels", "thresholds"),
    *product(["levels", "thresholds"], LEVEL_CHOICES),
    *product(["min_gain"], ["n", "target_psnr"]),
]


def _split(value: object) -> object:
    return value.strip("[]").split(",") if isinstance(value, str) else value


def _rising(values: tuple[float, ...]) -> tuple[float, ...]:
    if any(lower >= upper for lower, upper in pairwise(values)):
        raise ValueError("Each value should be greater than the one before")
    return values


def _known_device(name: str) -> str:
    if name not in DEVICES:
        raise ValueError(f"No such preset; {_suggest(name, DEVICES)}")
    return name


def _rising_list(most: int) -> tuple[object, ...]:
    length = Field(min_length=2, max_length=most)
    return length, BeforeValidator(_split), AfterValidator(_rising), WithJsonSchema({"type": "string"})


Levels = Annotated[tuple[float, ...], *_rising_list(256)]
Thresholds = Annotated[tuple[float, ...], *_rising_list(257)]
Device = Annotated[str, AfterValidator(_known_device), WithJsonSchema({"type": "string", "enum": [*DEVICES]})]


class Options(BaseModel):
    """Build these with `parse`, which also applies the preset and refuses contradictions."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    method: Method = Field("optimal", description="How the levels are chosen.")
    n: int | None = Field(None, ge=2, le=256, description="At most this many levels; automatic if not given.")
    target_psnr: float | None = Field(None, gt=0, description="Use the fewest levels that reach this many dB.")
    min_gain: float = Field(0.1, gt=0, description="The paper's stop rule: the least gain of a split, in dB.")
    levels: Levels | None = Field(None, description="Use these rising levels, such as 0,85,170,255.")
    thresholds: Thresholds | None = Field(None, description="Use these classes, as a report gives them.")
    nodata: float | None = Field(None, description="Leave out the pixels that have this value.")
    page: int = Field(1, ge=1, description="Page or frame of a multi-image file.")
    background: int = Field(255, ge=0, le=255, description="The gray behind transparency and padding.")
    width: int | None = Field(None, ge=1, description="Width of the result, in pixels.")
    height: int | None = Field(None, ge=1, description="Height of the result, in pixels.")
    fit: Literal["inside", "pad", "cover"] = Field(
        "inside", description="Shrink to fit; scale and pad to the exact size; or fill and crop."
    )
    rotate: Literal["0", "90", "180", "270", "auto"] = Field(
        "0", description="Degrees clockwise, before fitting; auto turns a quarter when that fits better."
    )
    black_point: int = Field(0, ge=0, le=254, description="Grays up to this one become black.")
    white_point: int = Field(255, ge=1, le=255, description="Grays from this one up become white.")
    gamma: float = Field(1, gt=0, description="Above 1 brightens, below 1 darkens.")
    dither: Dither = Field("none", description="auto diffuses photos and keeps text crisp and paper clean.")
    format: Format = Field("png", description="The bytes of the result.")
    bit_order: Literal["msb", "lsb"] = Field("msb", description="For raw: the left pixel's place in a byte.")
    invert: bool = Field(False, description="For raw: whether 0 is white.")
    max_bytes: int | None = Field(None, ge=1, description="Dither less until the picture fits this size.")
    device: Device | None = Field(None, description="A panel's preset; explicit options win over it.")

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """Options from names and values as a user typed them."""
        options = cls._validate(_collect(pairs))
        if options.device:
            options = options._over_preset(DEVICES[options.device])
        if problems := [message for _, message in options._contradictions()]:
            raise InvalidOptionsError(" ".join(problems))
        return options

    @classmethod
    def schemas(cls) -> dict[str, dict[str, Any]]:
        """Each option's JSON schema, for /docs and --help.

        Defaults are only described: a client that sent them all would contradict itself.
        """
        schemas = {}
        for name, field in cls.model_json_schema()["properties"].items():
            default = "" if field["default"] is None else f" Default: {str(field['default']).lower()}."
            kind = field["anyOf"][0] if "anyOf" in field else field
            rules = {key: value for key, value in kind.items() if key not in ("default", "title")}
            schemas[name] = rules | {"description": field["description"] + default}
        return schemas

    @property
    def has_tone(self) -> bool:
        return (self.black_point, self.white_point, self.gamma) != (0, 255, 1)

    @property
    def is_for_display(self) -> bool:
        """Whether a deep image must first be scaled to 8 bits."""
        return self.has_tone or self.dither != "none" or bool(self.device) or self.format not in ("png", "labels")

    @property
    def panel_grays(self) -> list[int]:
        return DEVICES[self.device]["levels"] if self.device else []

    @classmethod
    def _validate(cls, values: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            reasons = {each["loc"][0]: each["msg"].removeprefix("Value error, ") for each in error.errors()[::-1]}
            raise InvalidOptionsError(" ".join(f"`{name}`: {why}." for name, why in reasons.items())) from None

    def _over_preset(self, preset: dict[str, Any]) -> Self:
        explicit = self.model_dump(exclude_unset=True)
        if self.n and explicit.keys() & {"levels", "thresholds", *LEVEL_CHOICES} == {"n"}:
            grays = preset["levels"]
            n = min(explicit.pop("n"), len(grays))
            explicit["levels"] = [grays[round(step * (len(grays) - 1) / (n - 1))] for step in range(n)]
        merged = self._validate(preset | explicit)
        dropped = {name for names, _ in merged._contradictions() for name in names}
        if merged.format != preset["format"]:
            dropped.add("max_bytes")  # the firmware's limit is on its own format
        return self._validate({name: value for name, value in preset.items() if name not in dropped} | explicit)

    def _contradictions(self) -> Iterator[tuple[tuple[str, ...], str]]:
        given = self.model_fields_set
        for names in EXCLUSIVE:
            if given.issuperset(names):
                yield names, "`{}` and `{}` exclude each other: give one of them.".format(*names)
        if self.target_psnr and self.method != "optimal":
            yield ("target_psnr", "method"), "`target_psnr` needs `method=optimal`."
        for name in ("bit_order", "invert"):
            if name in given and self.format != "raw":
                yield (name, "format"), f"`{name}` needs `format=raw`."
        if self.fit != "inside" and not (self.width and self.height):
            yield ("fit",), f"`fit={self.fit}` needs both `width` and `height`."
        if self.format == "labels" and self.dither != "none":
            yield ("format", "dither"), "`format=labels` excludes `dither`: give one of them."
        if self.black_point >= self.white_point:
            yield ("black_point", "white_point"), "`black_point` must be below `white_point`."


def _collect(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    values: dict[str, str] = {}
    unknown = []
    for name, text in pairs:
        if name not in Options.model_fields:
            unknown.append(name[:40])
        elif (value := text.strip().lower()) and values.setdefault(name, value) != value:
            raise InvalidOptionsError(f"`{name}` has two values: give it once.")
    if unknown:
        hints = [f"Unknown option `{name}`; {_suggest(name, Options.model_fields)}." for name in unknown[:5]]
        raise InvalidOptionsError(" ".join(hints))
    return values


def _suggest(name: str, known: Iterable[str]) -> str:
    name = name[:40].lower()
    nearest = [each for each in known if name in each] or get_close_matches(name, known, n=4, cutoff=0.5)
    return f"the nearest: {', '.join(nearest)}" if nearest else f"choose from {', '.join(known)}"
