"""The subject and the body of an .eml file."""

from __future__ import annotations

import codecs
import email
import email.policy
import html
import io
import re
from contextlib import suppress
from typing import Any

from nbmetaal.files.source import detect_encoding

# Mail programs name these encodings, and write the larger ones that were built on them.
_LARGER = {"iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}
_WITHIN_A_WORD = re.compile(r"</?(a|b|i|u|em|strong|span|font)(\s[^<>]*)?>", re.IGNORECASE)
_MARKUP = re.compile(r"(?is)<!--.*?(-->|$)|<(style|script|title)\b.*?(</\2>|$)|<[/!?]?[a-z][^<>]*>")


def mail_text(content: bytes) -> str:
    """Attachments are left out."""
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # an editor has saved it
        content = content.decode(_detected(content), "replace").removeprefix("\ufeff").encode()
    lines = (line.rstrip(b" \t") for line in content.lstrip().splitlines())
    # By the older policy, which does not raise for a malformed header.
    message = email.message_from_bytes(b"\n".join(lines))
    subject = next((value for name, value in message.raw_items() if name.lower() == "subject"), "")
    unfolded = _decoded(subject.replace("\n", "").encode(errors="surrogateescape"), None, content)
    return f"{email.policy.default.header_factory('subject', unfolded)}\n\n{_body(message)}"


def _body(part: Any) -> str:
    """Of alternatives, the first that says anything. Of other parts, such as those around a picture, all."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        texts = list(filter(str.strip, map(_body, part.get_payload())))
        return "\n\n".join(texts[:1] if part.get_content_subtype() == "alternative" else texts)
    # A message that claims to have parts, and has none, is plain text.
    if not part.get_content_type().startswith(("text/plain", "text/html", "multipart/")):
        return ""
    text = _decoded(content := part.get_payload(decode=True), part.get_content_charset(), content)
    if part.get_content_subtype() == "html":
        return " ".join(html.unescape(_MARKUP.sub(" ", _WITHIN_A_WORD.sub("", text))).split())
    return text


def _decoded(content: bytes, declared: str | None, sample: bytes) -> str:
    """As UTF-8 if it evidently is that, else as declared if that fits, else in the encoding that `sample` shows."""
    for name in [declared or "ascii"] if content.isascii() else ["utf-8", declared or "ascii"]:
        with suppress(LookupError, ValueError):
            return content.decode(_LARGER.get(codecs.lookup(name).name, name))
    return content.decode(_detected(sample), "replace")


def _detected(content: bytes) -> str:
    return detect_encoding(io.BufferedReader(io.BytesIO(content)))
