"""The settings of `amem serve`."""

import re

from amem.base.settings import Setting, whole_number

PORT = whole_number("serve.port", 7717, "The port of `amem serve`, on 127.0.0.1.", 1, 65535)
SYNC_MINUTES = whole_number("serve.sync_minutes", 5, "Minutes between the syncs that `amem serve` starts.", 1, 1440)
DIGEST_TIMES: Setting[list[str]] = Setting(
    "digest.times",
    ["08:00", "18:00"],
    "When `amem serve` sends the digest, in this machine's time zone.",
    "a list of times such as 08:00,18:00",
    lambda listed: all(re.fullmatch(r"\s*([01]?[0-9]|2[0-3]):[0-5][0-9]\s*", each) for each in listed),
)
