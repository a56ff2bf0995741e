"""Every setting, with its type and default. `config.yaml.example` describes them for users."""

import difflib
import ipaddress
from datetime import time
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import tzlocal
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)

from companion.core.secrets import guard

EMBEDDED_MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
OLLAMA_URL = "http://127.0.0.1:11434"

Role = Literal[
    "driver",
    "reply",
    "memory",
    "mood",
    "introspection",
    "dream",
    "persona",
    "classifier",
    "vision",
    "verifier",
]


def parse_zone(name: object) -> ZoneInfo:
    if isinstance(name, ZoneInfo):
        return name
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones(), reverse=True)
        spellings = {key.lower(): zone for zone in zones for key in (zone.split("/")[-1], zone)}
        typed = str(name).strip().lower().replace(" ", "_")
        if "/" in typed and typed in spellings:
            return ZoneInfo(spellings[typed])
        guess = difflib.get_close_matches(typed, spellings, 1)
        example = spellings[guess[0]] if guess else "Europe/Berlin"
        raise ValueError(f"unknown time zone; use a name such as {example}") from None


def _url(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in schemes or not (parts.hostname or parts.scheme == "unix") or parts.port == 0:
            raise ValueError(
                f"expected an address that starts with {' or '.join(f'{s}://' for s in schemes)}"
            )
        return url.rstrip("/")

    return AfterValidator(check)


def _guarded(secret: SecretStr) -> SecretStr:
    value = secret.get_secret_value().strip()
    guard(value)
    return SecretStr(value)


def _clock_time(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError('write a time as hours and minutes, such as "04:00"')
    return value.zfill(5) if isinstance(value, str) else value


def _country(value: object) -> str:
    code = str(value).strip().upper()
    if not (len(code) == 2 and code.isascii() and code.isalpha()):
        raise ValueError("write the country's two-letter code, such as US or GB")
    return "GB" if code == "UK" else code


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


_LOWER = BeforeValidator(lambda word: str(word).lower())
HttpUrl = Annotated[str, _url("http", "https")]
ClockTime = Annotated[time, BeforeValidator(_clock_time)]
Secret = Annotated[SecretStr, AfterValidator(_guarded)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                guess = difflib.get_close_matches(str(key).lower(), cls.model_fields, 1)
                fix = f"did you mean `{guess[0]}`?" if guess else f"use one of {', '.join(cls.model_fields)}"
                raise ValueError(f"unknown key `{key}`; {fix}")
        return {key: value for key, value in given.items() if value is not None}  # An empty key is unset.


class Price(Section):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat


class ModelSpec(Section):
    model: str = Field(min_length=1)
    api_base: HttpUrl | None = None
    api_key: Secret | None = None
    context: int | None = Field(default=None, ge=1024)
    timeout: PositiveFloat | None = None
    tools: bool = True
    small: bool | None = None
    price: Price | None = None
    options: dict[str, Any] = {}
    fallback: Self | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given

    @property
    def engine(self) -> Literal["embedded", "ollama", "hosted"]:
        provider = self.model.partition("/")[0]
        if provider == "local":
            return "embedded"
        return "ollama" if provider in ("ollama", "ollama_chat") else "hosted"

    @property
    def name(self) -> str:
        """Without the provider."""
        return self.model.split("/", 1)[-1]

    def with_fallbacks(self) -> list["ModelSpec"]:
        return [self, *(self.fallback.with_fallbacks() if self.fallback else [])]


class Models(Section):
    default: ModelSpec = ModelSpec(model=EMBEDDED_MODEL)
    driver: ModelSpec | None = None
    reply: ModelSpec | None = None
    memory: ModelSpec | None = None
    mood: ModelSpec | None = None
    introspection: ModelSpec | None = None
    dream: ModelSpec | None = None
    persona: ModelSpec | None = None
    classifier: ModelSpec | None = None
    vision: ModelSpec | None = None
    verifier: ModelSpec | None = None

    def of(self, role: Role) -> ModelSpec:
        return getattr(self, role) or self.default

    def in_use(self) -> list[ModelSpec]:
        """Each once, fallbacks included."""
        roles: list[Role] = ["driver", "memory", "classifier", "mood", "introspection", "dream", "persona"]
        chosen = [*map(self.of, roles), *filter(None, [self.reply])]
        specs = [spec for first in chosen for spec in first.with_fallbacks()]
        return [spec for index, spec in enumerate(specs) if spec not in specs[:index]]


class Embeddings(Section):
    provider: Literal["local", "ollama"] = "local"
    model: str | None = None
    url: HttpUrl = OLLAMA_URL

    def as_model(self) -> ModelSpec:
        return ModelSpec(model=f"{self.provider}/{self.model}", api_base=self.url)


class Names(Section):
    user: str | None = None
    companion: str = "Companion"


class Budget(Section):
    daily_usd: NonNegativeFloat = 2.0
    daily_unpriced_tokens: PositiveInt = 3_000_000
    background_share: float = Field(default=0.8, ge=0, le=1)


class Chat(Section):
    history_tokens: PositiveInt = 2000
    tool_history_tokens: PositiveInt = 300


class Weights(Section):
    """What each signal adds to a hit's score. `python -m benchmarks.recall` fits the first group."""

    keyword: float = 0.6
    keyword_nearby: float = 0.4
    meaning: float = 2.3
    meaning_asked: float = 1.7
    meaning_before: float = 0.9
    meaning_sitting: float = 2.4
    words: float = 3.7
    words_nearby: float = 6.8
    speaker: float = 2.5
    date: float = 3.3
    date_after: float = 1.8
    when: float = 1.6
    has_time: float = 0.3
    has_name: float = 0.5
    question: float = -0.6
    length: float = -0.5
    fresh: float = 0.5
    opening: float = 0.7

    fact: float = 2.5
    importance: float = 0.5
    card: float = 2.0
    hop: float = 1.0
    recency: float = 0.5
    reply: float = -1.0
    outdated: float = -3.0


class Memory(Section):
    recall_tokens: PositiveInt = 400
    pinned_tokens: PositiveInt = 200
    batch_small_talk: bool = True
    weights: Weights = Weights()


class Dream(Section):
    at: ClockTime = time(4)
    mode: Annotated[Literal["auto", "confirm", "hybrid"], _LOWER] = "hybrid"
    max_changes: PositiveInt = 20
    forget_trivia_after_days: int | None = Field(default=None, ge=90)
    digest_at: ClockTime | None = None


class Mood(Section):
    enabled: bool = True
    log_from: float = Field(default=0.75, ge=0, le=1)
    propose_from: float = Field(default=0.4, ge=0, le=1)


class Persona(Section):
    min_reflections: PositiveInt = 3


class Care(Section):
    country: Annotated[str, BeforeValidator(_country)] | None = None
    helpline: str | None = None
    ai_notice_hours: float | None = Field(default=None, gt=0, le=100_000)


class Telegram(Section):
    token: Secret | None = None
    allowed_users: Annotated[
        tuple[PositiveInt, ...], BeforeValidator(lambda ids: [ids] if isinstance(ids, int | str) else ids)
    ] = ()
    api_url: HttpUrl = "https://api.telegram.org"


class Redis(Section):
    url: Annotated[str, _url("redis", "rediss", "unix")] | None = None


class Config(Section):
    timezone: Annotated[ZoneInfo, BeforeValidator(parse_zone)] = Field(default_factory=tzlocal.get_localzone)
    language: str = Field(default="en", pattern=r"^[A-Za-z]{2,3}([-_]\w{2,8})?$")
    names: Names = Names()
    models: Models = Models()
    embeddings: Embeddings = Embeddings()
    budget: Budget = Budget()
    chat: Chat = Chat()
    memory: Memory = Memory()
    mood: Mood = Mood()
    dream: Dream = Dream()
    persona: Persona = Persona()
    care: Care = Care()
    telegram: Telegram = Telegram()
    redis: Redis = Redis()
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _LOWER] = "info"
