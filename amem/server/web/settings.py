"""The settings of the HTTP routes."""

from amem.base.settings import Setting

INBOUND_SECRETS: Setting[list[str]] = Setting(
    "inbound.secrets",
    [],
    "The secrets that senders sign POST /v1/webhooks with. With none, the route refuses every request.",
    "a list of secrets as their senders show them, each of at least 16 characters and without spaces",
    lambda secrets: all(len(each) >= 16 and all("!" <= character <= "~" for character in each) for each in secrets),
    secret=True,
)
