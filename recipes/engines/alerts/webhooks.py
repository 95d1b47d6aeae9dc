"""Posting an alert to ntfy and to a Slack-style webhook."""

from __future__ import annotations

import http.client
import json
import threading
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from typing import Any

from common.events import Event
from common.reply import Reply
from common.runtime import log
from recipes.engines.alerts.alert import RECIPE, Alert
from recipes.engines.alerts.desktop import escape_markup

DEFAULT_TIMEOUT = 10


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, which would drop the message and take the token to another host."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


def post(
    alert: Alert, options: Mapping[str, Any], timeout: float = DEFAULT_TIMEOUT
) -> dict[str, str]:
    """Post to the options `ntfy_url` (with `ntfy_token`) and `webhook_url`, where they are set.

    Returns the error for each of those names, empty on success. No error holds the address.
    """
    requests = {}
    if options["ntfy_url"]:
        requests["ntfy_url"] = _ntfy_request(alert, options["ntfy_url"], options["ntfy_token"])
    if options["webhook_url"]:
        requests["webhook_url"] = _chat_request(alert, options["webhook_url"])
    errors = dict.fromkeys(requests, f"no answer within {timeout:g} s")

    def send(name: str) -> None:
        errors[name] = _send(requests[name], timeout + 1)

    # A socket's timeout covers neither a name lookup nor an answer that trickles in.
    threads = [threading.Thread(target=send, args=(name,), daemon=True) for name in requests]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(timeout)
    return dict(errors)  # a copy, since a late thread may still write


def run_job(job: Mapping[str, Any]) -> None:
    """Post the job of `delivery.post_in_background`. Its hook has ended, so errors are logged."""
    errors = post(Alert(job["title"], job["body"]), job["options"])
    for name, error in errors.items():
        if error:
            outcome = log.outcome(RECIPE, 0, Reply(), f"not delivered to {name}: {error}")
            log.write(Event(job["event"]), job["root"], {"recipes": [outcome]})


def _ntfy_request(alert: Alert, url: str, token: str) -> dict[str, Any]:
    # The title goes in the query, since a header cannot hold every character.
    separator = "&" if "?" in url else "?"
    query = urllib.parse.urlencode({"title": alert.title})
    headers = {"Content-Type": "text/plain; charset=utf-8"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    return {"url": url + separator + query, "data": alert.body.encode(), "headers": headers}


def _chat_request(alert: Alert, url: str) -> dict[str, Any]:
    text = escape_markup(f"{alert.title}\n{alert.body}")  # or <!channel> would ring everyone
    data = json.dumps({"text": text, "mrkdwn": False, "unfurl_links": False}).encode()
    return {"url": url, "data": data, "headers": {"Content-Type": "application/json"}}


def _send(request: dict[str, Any], timeout: float) -> str:
    """Send one request, given as the arguments of `Request`. Returns the error, if any."""
    opener = urllib.request.build_opener(_NoRedirects)
    opener.addheaders = [("User-Agent", "hookbook")]  # some hosts reject urllib's own
    try:
        opener.open(urllib.request.Request(**request), timeout=timeout).close()
    except urllib.error.HTTPError as error:
        return f"the server answered {error.code} {error.reason}"
    except OSError as error:
        return str(getattr(error, "reason", error))
    except (ValueError, http.client.InvalidURL):
        return "the address is not valid"
    except http.client.HTTPException:
        return "the answer was not HTTP"
    return ""
