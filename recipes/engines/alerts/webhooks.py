"""Posting an alert to ntfy and to a Slack-style webhook."""

from __future__ import annotations

import http.client
import json
import threading
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Mapping
from typing import Any

from common.events import Event
from common.reply import Reply
from common.runtime import log
from recipes.engines.alerts.alert import RECIPE, Alert
from recipes.engines.alerts.desktop import escape_markup

SECONDS = 10


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would drop the message, and take the token to another host."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


def post(alert: Alert, options: Mapping[str, Any], seconds: float = SECONDS) -> dict[str, str]:
    """For each address option that is set, what went wrong, in words without the address."""
    requests = dict(_requests(alert, options))
    faults = dict.fromkeys(requests, f"no answer within {seconds:g} s")

    def send(name: str) -> None:
        faults[name] = _fault(requests[name], seconds + 1)

    # A socket's timeout covers neither a name lookup nor an answer that trickles in.
    threads = [threading.Thread(target=send, args=(name,), daemon=True) for name in requests]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(seconds)
    return dict(faults)


def run_job(job: Mapping[str, Any]) -> None:
    """Post for a hook that has long answered, so a failure can only be logged."""
    for name, fault in post(Alert(job["title"], job["body"]), job["options"]).items():
        if fault:
            outcome = log.outcome(RECIPE, 0, Reply(), f"not delivered to {name}: {fault}")
            log.write(Event(job["event"]), job["root"], {"recipes": [outcome]})


def _requests(alert: Alert, options: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    if options["ntfy_url"]:
        # In the query, since a header cannot hold every character of a title.
        url, token = options["ntfy_url"], options["ntfy_token"]
        url += ("&" if "?" in url else "?") + urllib.parse.urlencode({"title": alert.title})
        headers = {"Content-Type": "text/plain; charset=utf-8"}
        headers.update({"Authorization": f"Bearer {token}"} if token else {})
        yield "ntfy_url", {"url": url, "data": alert.body.encode(), "headers": headers}
    if options["webhook_url"]:
        text = escape_markup(f"{alert.title}\n{alert.body}")  # or <!channel> would ring everyone
        data = json.dumps({"text": text, "mrkdwn": False, "unfurl_links": False}).encode()
        headers = {"Content-Type": "application/json"}
        yield "webhook_url", {"url": options["webhook_url"], "data": data, "headers": headers}


def _fault(request: dict[str, Any], seconds: float) -> str:
    opener = urllib.request.build_opener(_NoRedirects)
    opener.addheaders = [("User-Agent", "hookbook")]  # some hosts turn urllib's own away
    try:
        opener.open(urllib.request.Request(**request), timeout=seconds).close()
    except urllib.error.HTTPError as error:
        return f"the server answered {error.code} {error.reason}"
    except OSError as error:
        return str(getattr(error, "reason", error))
    except (ValueError, http.client.InvalidURL):
        return "the address is not valid"
    except http.client.HTTPException:
        return "the answer was not HTTP"
    return ""
