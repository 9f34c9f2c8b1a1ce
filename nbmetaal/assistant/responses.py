"""What a chat service sent back, in one form whichever service it was. Any field may be missing or of a wrong type."""

from __future__ import annotations

import json
import re
from typing import Any, Literal, NamedTuple

Ending = Literal["finished", "cut off", "declined", "filtered", "failed"]

MOST_TOKENS = 10**9  # a larger count is no count
INVALID = 400, 413, 422  # the statuses of a request that will not do as it is
_PASSING = 408, 409, 429
_FINISHED = re.compile(r"\A\Z|stop|\A(eos|end|complete|normal)", re.IGNORECASE)
_CUT_OFF = re.compile(r"length|max_tokens", re.IGNORECASE)
_RAN_OUT = "output limit was reached"  # how OpenAI reports some cut-off replies, with a 400
_DECLINED = re.compile(r"filter|safety|refusal|recitation|prohibited|_call", re.IGNORECASE)
_FILTERED = re.compile(
    r"content_?filter|content.(management.)?policy|ResponsibleAIPolicy|flagged|request blocked", re.IGNORECASE
)


class Usage(NamedTuple):
    read: int
    written: int  # with those of thinking


class Response(NamedTuple):
    """A model that has `declined` had read the request, and a `filtered` request never got to it."""

    ending: Ending
    said: str  # the model's words, or else the service's complaint
    status: int = 200  # for an error inside a 200, the error's own code
    usage: Usage | None = None
    was_accepted: bool = True  # whether it came with a status of success
    has_output: bool = True
    pause: float | None = None

    @classmethod
    def read(cls, status: int, text: str, pause: float | None = None) -> Response:
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        choice, was_accepted = _at(body, "choices", 0), 200 <= status < 300
        content, refusal = _words(_at(choice, "message"))
        usage = _usage(_at(body, "usage"), bool(content))
        # OpenRouter sends its 200 before the model has begun, so its errors come in the body.
        error = _at(body, "error") or _at(choice, "error")
        if error or not was_accepted:
            code = _at(error, "code")
            status = code if was_accepted and isinstance(code, int) else status
            complaint = json.dumps(error, ensure_ascii=False) if error else text
            if _RAN_OUT in complaint:
                return cls("cut off", complaint, status, usage)
            is_filtered = status in (*INVALID, 403) and _FILTERED.search(complaint)
            said = f"Error {status}: {complaint}"
            return cls("filtered" if is_filtered else "failed", said, status, usage, was_accepted, bool(content), pause)
        if not isinstance(choice, dict):
            return cls("failed", f"What came back is no chat completion: {text}", status, usage)
        reason = str(choice.get("finish_reason") or "")
        if refusal or _DECLINED.search(reason):
            return cls("declined", refusal or reason, status, usage)
        if _CUT_OFF.search(reason):
            return cls("cut off", content, status, usage)
        if not _FINISHED.search(reason):
            return cls("failed", f"The reply was broken off: {reason}", status, usage)
        return cls("finished", content, status, usage)

    @property
    def is_passing(self) -> bool:
        """Whether a request that failed may succeed later."""
        return self.status < 300 or self.status in _PASSING or self.status >= 500

    @property
    def billable(self) -> Literal["nothing", "prompt", "all"]:
        """What may be billed, where no usage says. Azure bills a 400 of its filter or its input limit, and a 408."""
        if not 300 <= self.status < 500 or self.status in (408, 499) or self.has_output:
            return "all"
        return "prompt" if self.was_accepted or self.status in INVALID else "nothing"


def _at(data: Any, *path: str | int) -> Any:
    for step in path:
        try:
            data = data[step]
        except (LookupError, TypeError):
            return None
    return data


def _words(message: Any) -> tuple[str, str]:
    """The content and the refusal. Of a content in parts, those that hold thoughts are left out."""
    content, refusal = _at(message, "content"), _at(message, "refusal")
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    texts = [_at(part, "text") for part in parts if _at(part, "type") == "text" and not _at(part, "thought")]
    refusals = [refusal, *(_at(part, "refusal") for part in parts)]
    return "".join(text for text in texts if isinstance(text, str)), " ".join(map(str, filter(None, refusals)))


def _usage(usage: Any, has_content: bool) -> Usage | None:
    """The tokens that a reply reports, or None unless they can be believed: some gateways fill in zeros."""
    read, shown, total = (_count(_at(usage, f"{name}_tokens")) for name in ("prompt", "completion", "total"))
    if read is None or (shown is None and total is None):
        return None
    shown, thought = shown or 0, _count(_at(usage, "completion_tokens_details", "reasoning_tokens")) or 0
    # OpenAI counts thoughts among the completion's tokens. Others have them only in the total, or in the details.
    written = max(shown + thought if thought > shown else shown, (total or 0) - read)
    return Usage(read, written) if read and (written or not has_content) else None


def _count(value: Any) -> int | None:
    return int(value) if type(value) in (int, float) and 0 <= value < MOST_TOKENS else None
