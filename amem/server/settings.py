"""The settings of `amem serve`."""

from amem.base.settings import Setting, Span, whole_number
from amem.base.when import hours

PORT = whole_number("serve.port", 7717, "The port of `amem serve`, on 127.0.0.1.", 1, 65535)
SYNC_MINUTES = Span("serve.sync_minutes", 5, "Minutes between the syncs that `amem serve` starts.", 1, 1440, unit="m")
DIGEST_TIMES: Setting[list[str]] = Setting(
    "digest.times",
    ["08:00", "18:00"],
    "When `amem serve` sends the digest, in this machine's time zone.",
    "a list of times such as 08:00,18:00",
    lambda listed: all(hours.read(each) is not None for each in listed),
)
