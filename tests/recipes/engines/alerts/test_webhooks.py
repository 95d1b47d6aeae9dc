from recipes.engines.alerts import webhooks
from recipes.engines.alerts.alert import Alert


def test_a_server_that_hangs_is_given_up_on(server):
    options = {"ntfy_url": f"{server.url}/hang", "ntfy_token": "", "webhook_url": ""}
    assert webhooks.post(Alert("T", "B"), options, 0.1) == {"ntfy_url": "no answer within 0.1 s"}


def test_each_address_has_its_own_outcome(server):
    options = {"ntfy_url": f"{server.url}/gone", "ntfy_token": "", "webhook_url": server.url}
    errors = webhooks.post(Alert("T", "B"), options)
    assert errors == {"ntfy_url": "the server answered 404 Not Found", "webhook_url": ""}
