"""A model behind an OpenAI-compatible chat endpoint."""

from __future__ import annotations

import math
import os
import re
from typing import Any, Self

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from drive_stack.errors import InputError
from drive_stack.probes.cameras import data_url
from drive_stack.probes.query import Query

URL_VARIABLE, KEY_VARIABLE, TIMEOUT_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_TIMEOUT"
TIMEOUT_S = 120.0
RETRIES = Retry(
    total=4,
    backoff_factor=1.0,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504),
    allowed_methods=("POST",),
    raise_on_status=False,
    retry_after_max=60,
)
SHORTEST_SECRET = 8
QUOTED = 200  # Characters of a refusal.

_WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)


class Endpoint:
    """The key is sent to the given address alone, and is struck out of whatever comes back."""

    def __init__(
        self,
        model: str,
        url: str,
        key: str = "",
        timeout_s: float = TIMEOUT_S,
        retries: Retry = RETRIES,
    ) -> None:
        self._model, self._key, self._timeout_s = model, key, timeout_s
        self._url = f"{url.rstrip('/')}/chat/completions"
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retries))

    @classmethod
    def from_environment(cls, model: str) -> Self:
        """There is no default address, so that no recording leaves the machine by accident."""
        url, key = (os.environ.get(name, "").strip() for name in (URL_VARIABLE, KEY_VARIABLE))
        if not _WEB_ADDRESS.match(url):
            raise InputError(f"set {URL_VARIABLE} to the endpoint, as in http://localhost:8000/v1")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has; copy it again")
        try:
            timeout_s = float(os.environ.get(TIMEOUT_VARIABLE) or TIMEOUT_S)
        except ValueError:
            timeout_s = math.nan
        if not 0 < timeout_s < 1e6:
            raise InputError(f"{TIMEOUT_VARIABLE} must be a positive number of seconds")
        return cls(model, url, key, timeout_s)

    def answer(self, query: Query) -> str:
        content: list[dict[str, Any]] = [{"type": "text", "text": query.prompt}]
        if query.view:
            image = {"url": data_url(query.view.image)}
            content.insert(0, {"type": "image_url", "image_url": image})
        messages = [{"role": "user", "content": content}]
        response = self._post({"model": self._model, "messages": messages, "temperature": 0})
        try:
            message = response.json()["choices"][0]["message"]
            text = message["content"] or ""
            # Some servers take the reasoning out of the text.
            if thought := message.get("reasoning_content") or message.get("reasoning"):
                text = f"<think>{thought}</think>{text}"
            return self._struck(text)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{URL_VARIABLE} gave no chat completion; check the address") from None

    def _post(self, body: dict[str, Any]) -> requests.Response:
        try:
            response = self._session.post(
                self._url,
                json=body,
                auth=self._sign,
                timeout=self._timeout_s,
                allow_redirects=False,
            )
        except requests.RequestException as error:  # Its text has the address, and any password.
            raise InputError(
                f"{URL_VARIABLE} gave no answer ({type(error).__name__}); check the address and "
                f"the server, or raise {TIMEOUT_VARIABLE} above {self._timeout_s:g} s"
            ) from None
        if response.status_code != requests.codes.ok:
            said = " ".join(self._struck(response.text).split())[:QUOTED]
            raise InputError(f"{URL_VARIABLE} answered {response.status_code}: {said}")
        return response

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _struck(self, text: str) -> str:
        """Servers that need no key are given words like "x" or "0", which an answer may hold."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text
