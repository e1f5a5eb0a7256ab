"""What a message or a tap in the person's Telegram chat does, and what the bot says back."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from amem.attention.delivery.channels import telegram
from amem.attention.delivery.channels.telegram import Bot, field
from amem.attention.delivery.model import ChannelError
from amem.errors import AmemError, StorageError
from amem.memory import Memory
from amem.work.decisions.vocabulary import WAITING

Reply = Callable[[], None]

_HELP = "Write to me, and amem routes it as an event. The buttons under my messages give feedback and answer questions."
_UNKNOWN_BUTTON = "This amem does not know that button."
_ROUTES = {
    "interrupt": "Routed as an interrupt",
    "digest": "Kept for the digest",
    "dispatch": "Proposed as a task",
    "curate": "Kept as a note",
    "drop": "Dropped",
}


class _Outcome(NamedTuple):
    text: str
    # Buttons of the tapped kind have no more use.
    spent: bool = False
    # It is worth a line in the chat, since a toast fades.
    lasting: bool = False


def _is_about_the_home(error: AmemError) -> bool:
    """Any update would have met it, and this one may go through later."""
    return isinstance(error, StorageError) or error.code in ("bad_config", "bad_setting", "format_floor")


def _give_feedback(memory: Memory, tap: telegram.Tap) -> _Outcome:
    given = memory.attention.feedback(tap.target, tap.value)
    if given.topic is None:
        return _Outcome("Recorded, but this machine no longer has that event, so nothing is learned.", spent=True)
    if given.signal == "muted":
        return _Outcome(f"Muted {given.topic}. `amem policy edit` undoes that.", spent=True, lasting=True)
    return _Outcome(f"Recorded for {given.topic}: {telegram.SIGNALS[given.signal].lower()}.", spent=True)


def _answer(memory: Memory, tap: telegram.Tap) -> _Outcome:
    asked = memory.decisions.get(tap.target)
    if asked.status not in WAITING:
        return _Outcome(f"{asked.id} was already {asked.status}: {asked.choice}", spent=True)
    if (option := telegram.option_marked(tap.value, asked.options)) is None:
        return _Outcome(f"That is not an option of {asked.id} now. Answer it with `amem answer`.")
    answered = memory.decisions.answer(asked.id, option)
    return _Outcome(f"Answered {answered.id}: {answered.choice}", spent=True, lasting=True)


def _push(memory: Memory, text: str, key: str) -> _Outcome:
    memory.projects.visit(None)  # the home may lie inside a repository, such as one of dotfiles
    routed = memory.routing.push(text, source="telegram", topic="telegram.message", key=key)
    if routed.route == "drop" and memory.routing.why(routed.id).steps[-1].check == "duplicate":
        return _Outcome("Already received.")
    return _Outcome(f"{_ROUTES[routed.route]} ({routed.id}): {routed.reason}.")


class Chat(NamedTuple):
    """The one chat that is obeyed."""

    bot: Bot
    id: int

    def obey(self, update: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        """Does what the update asks, and returns the replies to send. After an AmemError, give it again later."""
        if field(update, "callback_query", "message", "chat", "id") == self.id:
            return self._on_tap(update["callback_query"], open_memory)
        if field(update, "message", "chat", "id") == self.id:
            return self._on_message(update["message"], open_memory)
        return []

    def _on_message(self, message: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        text, number = (message.get("text") or message.get("caption") or "").strip(), message["message_id"]
        if not text:
            said = "amem reads only text, so nothing was stored."
        elif text.split()[0].partition("@")[0] in ("/start", "/help"):
            said = _HELP
        else:
            key = f"telegram/{self.bot.id}/{self.id}/{number}"
            said = _attempt(open_memory, lambda memory: _push(memory, text, key)).text
        return [partial(self.bot.say, self.id, said, quiet=True, reply_to=number)]

    def _on_tap(self, query: dict[str, Any], open_memory: Callable[[], Memory]) -> list[Reply]:
        tap, number = telegram.Tap.read(query.get("data")), query["message"]["message_id"]
        if tap and tap.kind == telegram.ANSWER:
            outcome = _attempt(open_memory, partial(_answer, tap=tap))
        elif tap and tap.kind == telegram.FEEDBACK and tap.value in telegram.SIGNALS:
            outcome = _attempt(open_memory, partial(_give_feedback, tap=tap))
        else:
            outcome = _Outcome(_UNKNOWN_BUTTON)
        replies: list[Reply] = [partial(self._tell, query["id"], number, outcome)]
        if tap and outcome.spent and (shown := field(query, "message", "reply_markup", "inline_keyboard")):
            replies.append(partial(self.bot.set_keyboard, self.id, number, telegram.without(tap.kind, shown)))
        return replies

    def _tell(self, tap: str, message: int, outcome: _Outcome) -> None:
        try:
            self.bot.answer_tap(tap, outcome.text)
            was_told = True
        except ChannelError:  # a tap that waited for the server to start is too old for a toast
            was_told = False
        if outcome.lasting or not was_told:
            self.bot.say(self.id, outcome.text, quiet=True, reply_to=message)


def _attempt(open_memory: Callable[[], Memory], work: Callable[[Memory], _Outcome]) -> _Outcome:
    with open_memory() as memory:
        try:
            return work(memory)
        except AmemError as error:
            if _is_about_the_home(error):
                raise
            return _Outcome(str(error))
