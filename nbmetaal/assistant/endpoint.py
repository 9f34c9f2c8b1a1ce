"""The address of a chat service, what goes there beside the request, and one exchange with it."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from nbmetaal.assistant.attempts import CallError
from nbmetaal.assistant.responses import Response

OPENAI = "api.openai.com"
QUOTED = 200  # characters of a bad reply or an error that are shown
SHORTEST_SECRET = 8  # characters of a header's value; hiding shorter ones would garble the message
# The client's HTTP library differs between its versions, and the names of the errors do not.
_BEFORE_SENDING = {"ConnectError", "ConnectTimeout", "PoolTimeout", "ProxyError", "LocalProtocolError"}


class Endpoint:
    """A chat service's address.

    It neither retries nor follows a redirect, so each request is counted and rows go to this address alone.
    """

    def __init__(self, base_url: str, key: str | None, headers: Mapping[str, str] | None, timeout: float) -> None:
        address = urlsplit(base_url if isinstance(base_url, str) else "")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError('base_url= takes the service\'s address, such as "http://localhost:11434/v1".')
        if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
            raise ValueError(f"timeout= takes a number of seconds above zero; got {timeout!r}.")
        headers = {} if headers is None else headers
        if not (isinstance(headers, Mapping) and all(isinstance(each, str) for each in (*headers, *headers.values()))):
            raise ValueError("headers= takes a dict of names and values, all strings.")
        try:
            import openai
        except ImportError as error:
            raise ImportError('nm.Chat needs the chat extra: pip install "nbmetaal[chat]"') from error
        self.is_openai = (address.scheme, address.hostname) == ("https", OPENAI)
        if key is None and self.is_openai:
            key = os.environ.get("OPENAI_API_KEY")
        key, query = (key or "").strip(), dict(parse_qsl(address.query, keep_blank_values=True))
        path = address.path.rstrip("/").removesuffix("/chat/completions")  # Azure's portal shows the whole address
        self._client = openai.OpenAI(
            base_url=address._replace(path=path, query="", fragment="").geturl(),
            api_key=key or "none",  # given no key, the client would send the one in the environment
            default_query=query,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._timeout = timeout
        self._secrets = [key, *(value for value in headers.values() if len(value) >= SHORTEST_SECRET)]
        azure = {"api-key": key} if key and "api-version" in query else {}
        self._headers = dict(headers) if self.is_openai else self._only(azure | dict(headers))

    def _only(self, given: dict[str, str]) -> dict[str, Any]:
        """The usual headers and the `given` ones. The client's own are left out, since they may hold OpenAI's ids."""
        import openai

        usual = {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self._client.user_agent,
            "Authorization": f"Bearer {self._client.api_key}",
        }
        omitted = dict.fromkeys(self._client.default_headers, openai.Omit())
        last_of_each = {name.lower(): (name, value) for each in (omitted, usual, given) for name, value in each.items()}
        return dict(last_of_each.values())

    def post(self, request: Mapping[str, Any], at_once: int, most_cost: float) -> Response:
        """Raises if nothing came back. That is taken to cost the most, unless the request never left."""
        import openai

        fields = dict(request)
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=fields.pop("model"),
                messages=fields.pop("messages"),
                extra_body=fields,
                extra_headers=self._headers,
                # A server that answers one at a time, as Ollama does, keeps this one waiting for all the others.
                timeout=openai.Timeout(self._timeout, read=self._timeout * at_once),
            ).http_response
        except openai.APIStatusError as error:
            response = error.response
        except openai.APIError as error:
            cost = None if type(error.__cause__).__name__ in _BEFORE_SENDING else most_cost
            raise CallError(self.quoted(f"{error} {error.__cause__ or ''}".strip()), cost, is_passing=True) from None
        except (TypeError, ValueError) as error:
            raise CallError(f"The request cannot be sent: {self.quoted(error)}") from None
        return Response.read(response.status_code, response.text, _pause(response.headers))

    def quoted(self, said: object) -> str:
        """A service may repeat the key in its complaint, and the panel shows that."""
        text = str(said)
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "...")
        return text[:QUOTED]


def _pause(headers: Mapping[str, str]) -> float | None:
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(headers[name]) / in_a_second) >= 0:
                return seconds
    return None
