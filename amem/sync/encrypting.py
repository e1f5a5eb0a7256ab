"""Choosing a remote: whether it is or becomes encrypted, and with which key."""

from collections.abc import Callable

from amem.base import files
from amem.base.environment import KEY_VARIABLE
from amem.base.home import Space
from amem.errors import RefusedError, SyncError, invalid
from amem.storage import writer_id
from amem.storage.spaces.tables import SPACES_SINCE
from amem.storage.store import Store
from amem.sync import keys, marker
from amem.sync.cipher import Cipher
from amem.sync.git_errors import RACE
from amem.sync.git_transport import MARKER_BRANCH, Mirror
from amem.sync.keys import Key, Keyring
from amem.sync.remote import WRITER_INFO


class Encryption:
    """One `init`. Until `adopt`, it changes nothing that a sync of the present remote depends on."""

    def __init__(self, store: Store, space: Space, *, encrypt: bool, key: str | None) -> None:
        self._store = store
        self._space = space
        self._encrypt = encrypt
        self._given = key
        self._keyring = Keyring(space, store.env, key)

    def choose(self, mirror: Mirror, check_branches: Callable[[list[str], bool], None]) -> Key | None:
        """The remote's key, or None if it is plain. An empty remote that is to be encrypted gets its marker.

        `check_branches` may refuse the remote. It is given the branches, and whether rows would be encrypted.
        """
        try:
            return self._choose(mirror, check_branches)
        except SyncError as error:
            if error.code != RACE:
                raise
        return self._choose(mirror, check_branches)  # another machine started the remote first

    def _choose(self, mirror: Mirror, check_branches: Callable[[list[str], bool], None]) -> Key | None:
        self._keyring = Keyring(self._space, self._store.env, self._given)  # an earlier try may have made a key
        branches, sealed, check = mirror.remote_branches(), mirror.as_encrypted(), None
        tips = sealed.fetch() if MARKER_BRANCH in branches or marker.has_sealed_rows(branches) else {}
        if sealed.marker_tip and not (check := marker.read_check(sealed)) and not tips:
            raise marker.branch_clash()
        if not (check or tips or self._encrypt or self._keyring.is_given or self._space.is_encrypted):
            check_branches(branches, False)
            return None
        if marker.has_plain_rows(branches):
            raise marker.plain_remote(self._space) if self._space.is_encrypted or tips else _holds_plain_rows()
        # On this home, amem 0.1.0 would upload plain text before the remote could refuse its branch.
        self._store.floors.require_of_home(SPACES_SINCE, "use an encrypted remote")
        check_branches(branches, True)
        if check:
            return self._keyring.find(check)
        key = self._key_that_opens(sealed, tips) if tips else self._key_for_new_remote()
        marker.push(sealed, key, self._store.now())
        if tips:
            self._store.notify("The remote had lost its encryption marker, which was put back.")
        return key

    def _key_that_opens(self, mirror: Mirror, tips: dict[str, tuple[str, int]]) -> Key:
        """With the marker gone, the key is the one that opens some machine's card."""
        for writer, (tip, _) in tips.items():
            card = dict(mirror.tree(tip)).get(WRITER_INFO) if tip and writer_id.is_writer_id(writer) else None
            for key in self._keyring.keys if card else ():
                [opened] = (Cipher(key).open(writer, WRITER_INFO, lines) for lines in mirror.read([card or ""]))
                if opened.lines:
                    return key
        raise self._keyring.refusal()

    def _key_for_new_remote(self) -> Key:
        space, keyring = self._space, self._keyring
        if self._encrypt and not keyring.is_given:
            key = Key.make()
            # On disk before its marker is pushed, so that a crash cannot leave a remote whose key nobody has.
            keys.write(space.new_key, [key, *keys.pending(space)])
            return key
        if space.is_encrypted and not self._encrypt:
            return keyring.find(keys.expected_check(space) or "")
        if not keyring.keys:
            raise keyring.refusal()
        key = keyring.keys[0]
        for other in self._store.home.spaces():
            if other.name != space.name and keys.expected_check(other) == key.check:
                raise invalid(f"That is the key of the space {other.name}.", "Give no key, and a new one is made.")
        return key

    def adopt(self, key: Key) -> None:
        """From now on the space syncs only with remotes that are encrypted with this key."""
        space, notify = self._space, self._store.notify
        stored, is_new = keys.stored(space), key in keys.pending(space)
        if is_new or self._keyring.is_given or key in stored:
            keys.write(space.key, [key, *stored])
        else:
            notify(f"The key in {KEY_VARIABLE} is not saved here, so keep it set wherever amem or your agents run.")
        keys.record_check(space, key)
        files.remove(space.new_key)
        if is_new:
            notify(
                f"Made a key. Store it in a password manager now: `amem space key {space.name}` prints it. "
                "Your other machines need it, and without it nobody can read the remote."
            )
        elif key in stored[1:]:
            notify("That remote is encrypted with a key that this machine used before, which is in use again.")


def _holds_plain_rows() -> RefusedError:
    return RefusedError(
        "remote_not_encrypted",
        "That remote already holds rows in plain text, and its history would keep them, so it cannot be encrypted.",
        "Make a new, empty repository and give its URL with --encrypt. Once it has synced, delete the old one.",
    )
