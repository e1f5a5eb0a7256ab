"""Desktop notifications. The text is always passed as an argument or a variable, never as part of a script."""

import html
import shutil
import subprocess
import sys
from collections.abc import Mapping

from amem.attention.delivery.model import ChannelError, Message
from amem.attention.delivery.settings import TIMEOUT
from amem.base.environment import without_keys
from amem.base.privacy.display import clip, one_line, printable
from amem.base.settings import Settings

_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
# A toast needs the id of an installed program, and PowerShell is always there.
_POWERSHELL = r"""
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$texts = $toast.GetElementsByTagName('text')
$texts.Item(0).InnerText = $env:AMEM_TITLE
$texts.Item(1).InnerText = $env:AMEM_BODY
$program = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($program).Show([Windows.UI.Notifications.ToastNotification]::new($toast))
"""


def command(system: str, title: str, body: str) -> list[str]:
    if system == "darwin":
        return ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    if system == "win32":
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", _POWERSHELL]
    # notify-send reads backslashes in the body as escapes, and the desktop reads it as markup.
    return ["notify-send", "--app-name=amem", "--", title, html.escape(body, quote=False).replace("\\", "\\\\")]


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    title = f"amem: {one_line(message.topic)}"
    body = printable(clip(f"{message.summary}\n{message.plan}".strip(), 1000))
    name, *arguments = command(sys.platform, title, body)
    if not (program := shutil.which(name, path=env.get("PATH"))):
        raise ChannelError(f"{name} is not installed" + " (its package is libnotify)" * (name == "notify-send"))
    try:
        done = subprocess.run(
            [program, *arguments],
            env={**without_keys(env), "AMEM_TITLE": title, "AMEM_BODY": body},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=settings[TIMEOUT],
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise ChannelError(f"{name} did not finish ({type(error).__name__})") from None
    if done.returncode:
        raise ChannelError(f"{name} failed: {done.stderr.decode(errors='replace').strip() or done.returncode}")
