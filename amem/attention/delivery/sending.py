"""One attempt at one message, through as many channels as it takes."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from amem.attention.delivery.model import LEVELS, REACH, Channel, ChannelError, Level, Message
from amem.base import files
from amem.base.privacy.display import clip, one_line
from amem.base.settings import Settings
from amem.errors import AmemError


def order(connected: Sequence[str], level: Level) -> list[str]:
    """Those that reach the level, the weakest first; then the others, the strongest first."""
    names = [name for name in REACH if name in connected]
    capable = [name for name in names if LEVELS.index(REACH[name]) >= LEVELS.index(level)]
    return capable + [name for name in reversed(names) if name not in capable]


def send(message: Message, names: Sequence[str], settings: Settings, env: Mapping[str, str], now: float) -> str:
    """The channel through which it landed."""
    failures: dict[str, ChannelError] = {}
    for name in order(names, message.level):
        channel: Channel = import_module(f"amem.attention.delivery.channels.{name}")
        try:
            channel.send(message, settings, env, now)
            return name
        except ChannelError as error:
            failures[name] = error
        except AmemError as error:  # a bad setting of this channel must not stop the others
            failures[name] = ChannelError(error.message)
        except OSError as error:
            failures[name] = ChannelError(files.storage_error(error, "a file").message)
        except Exception as error:  # its text might quote a secret
            failures[name] = ChannelError(f"unexpected {type(error).__name__}: run `amem connect {name}` again")
    reasons = "; ".join(f"{name}: {clip(one_line(str(error)), 300)}" for name, error in failures.items())
    soonest = min((error.retry_after for error in failures.values()), default=0)
    raise ChannelError(reasons or "no channel is connected", soonest)
