"""What an endpoint's response means: an answer, a failure that may pass, or one that will not."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from math import isfinite
from typing import Any

import httpx
import msgspec

_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
"""With these codes a filter has turned the prompt down, as it may for what another player has said."""
_NO_CREDIT = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
)
"""These come as a 429, but no wait helps."""
_MAY_PASS = (408, 409, 429)
_ADVICE = {
    401: "Check OPENAI_API_KEY.",
    402: "Check the account's credit.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name, and that OPENAI_BASE_URL ends as the endpoint's docs say, often in /v1.",
}
_NOT_THE_API = "Check that OPENAI_BASE_URL is that of a chat API. It often ends in /v1."
_TOO_LONG = "The prompt may be too long for this model: give it a longer context, or use another."


@dataclass(frozen=True)
class Completion:
    """A model's answer."""

    text: str
    thoughts: str = ""
    """The reasoning that some endpoints give apart from the answer."""
    flaw: str = ""
    """Why it is no whole answer, in words for the model."""
    tokens_in: int = 0
    tokens_out: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Failure:
    """Why a request got no answer."""

    what: str
    said: str = ""
    """The endpoint's own words, which may repeat the key."""
    advice: str = ""
    may_pass: bool = False
    is_rate_limit: bool = False
    retry_after: float = 0.0


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def read_response(status: int, headers: httpx.Headers, content: bytes) -> Completion | Failure:
    text, body = content.decode(errors="replace"), None
    with suppress(ValueError, RecursionError):
        body = json.loads(text)  # Unlike msgspec, this takes half an emoji, as a model may write it.
    error = _error_in(body)
    if status == httpx.codes.OK and isinstance(body, dict) and body.get("error"):
        # A gateway that has sent its status early gives the real one in the body.
        status = code if type(code := error.get("code")) is int else httpx.codes.BAD_GATEWAY
    if status != httpx.codes.OK:
        return _failure(status, headers, error, text)
    try:
        parsed = msgspec.convert(body, _Body)
    except msgspec.ValidationError:
        return Failure("sent something that is no chat completion", text, _NOT_THE_API)
    if not parsed.choices or parsed.choices[0].finish_reason == "error":
        return Failure("failed in the middle of an answer", text, may_pass=True)
    return _completion(parsed.choices[0], parsed.usage or _Usage())


def _completion(choice: _Choice, usage: _Usage) -> Completion:
    message, flaw = choice.message, ""
    text = message.content or ""
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")
    if choice.finish_reason == "length":
        flaw = "it was cut off, so be briefer"
    elif choice.finish_reason == "content_filter":
        flaw = "a content filter held it back"
    elif message.refusal:
        text, flaw = message.refusal, "it was a refusal, but this is only a game"
    thoughts = next((one for one in (message.reasoning_content, message.reasoning) if type(one) is str), "")
    text, thoughts = (one.encode(errors="replace").decode() for one in (text, thoughts))
    return Completion(text, thoughts, flaw, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _error_in(body: Any) -> dict[str, Any]:
    """OpenAI nests its error under `error`. Others give it bare, as a text, or in a list."""
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error") or body.get("detail") or body if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _failure(status: int, headers: httpx.Headers, error: dict[str, Any], text: str) -> Completion | Failure:
    what = f"answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    said, causes = str(error.get("message") or text), (error.get("code"), error.get("type"))
    if status == httpx.codes.BAD_REQUEST and any(cause in _FILTERED for cause in causes):
        return Completion("", flaw="a content filter held it back")
    if any(cause in _NO_CREDIT for cause in causes):
        return Failure(what, said, _ADVICE[httpx.codes.PAYMENT_REQUIRED])
    if status in _MAY_PASS or httpx.codes.is_server_error(status):
        return Failure(what, said, "", True, status == httpx.codes.TOO_MANY_REQUESTS, _retry_after(headers))
    if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE or "context" in f"{said} {causes}".lower():
        return Failure(what, said, _TOO_LONG)
    return Failure(what, said, _NOT_THE_API if httpx.codes.is_redirect(status) else _ADVICE.get(status, ""))


def _retry_after(headers: httpx.Headers) -> float:
    """It is a number of seconds or a date."""
    text, seconds = headers.get("retry-after", ""), 0.0
    with suppress(ValueError, OverflowError):
        seconds = parsedate_to_datetime(text).timestamp() - time.time()
    with suppress(ValueError):
        seconds = float(text)
    return seconds if isfinite(seconds) else 0.0
