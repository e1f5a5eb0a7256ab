"""Where a model's files are. Only `fetch` imports the hub's client, so nothing else can reach the network."""

import json
import os
import re

from amem.base import files
from amem.base.home import Home
from amem.errors import AmemError, NotFoundError

# In order of preference: 8-bit weights load and run faster, and rank about as well.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
CHOOSE_ANOTHER = (
    f"Set recall.model to a hub name, or the full path of a folder, with {TOKENIZER} and onnx/model.onnx. "
    "Then run `amem reindex`."
)


def weights_in(folder: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in WEIGHTS)), None)


def _is_complete(folder: object) -> bool:
    return isinstance(folder, str) and bool(weights_in(folder)) and os.path.isfile(os.path.join(folder, TOKENIZER))


def _is_hub_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name) is not None


def locate(home: Home, name: str) -> str:
    """The folder that the setting names, or the one that a hub model was downloaded to."""
    if not _is_hub_name(name):
        folder = os.path.expanduser(name)
        # A relative path would name another folder in each project.
        if not (os.path.isabs(folder) and _is_complete(folder)):
            raise NotFoundError("no_model", f"There is no model at {name}.", CHOOSE_ANOTHER)
        return folder
    downloaded = files.read_cache(home.models).get(name)
    if not _is_complete(downloaded):
        raise NotFoundError("no_model", f"The model {name} is not on this machine.", "`amem reindex` downloads it.")
    return str(downloaded)


def fetch(home: Home, name: str, *, again: bool = False) -> None:
    """Download a hub model to the hub client's own cache. `again` replaces files that are damaged."""
    known = files.read_cache(home.models)
    if not _is_hub_name(name) or (_is_complete(known.get(name)) and not again):
        return
    from huggingface_hub import snapshot_download

    try:
        for weights in WEIGHTS:
            wanted = [TOKENIZER, POOLING, PROMPTS, weights, f"{weights}_data"]
            folder = snapshot_download(name, allow_patterns=wanted, force_download=again)
            if _is_complete(folder):
                break
        else:
            raise NotFoundError("no_model", f"{name} has no ONNX weights, or no {TOKENIZER}.", CHOOSE_ANOTHER)
    except AmemError:
        raise
    except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
        reason = " ".join(str(error).split())[:200]
        hint = "Check the network and the setting recall.model, which may also be a folder. Then run `amem reindex`."
        raise NotFoundError("no_model", f"{name} could not be downloaded ({reason}).", hint) from error
    files.replace(home.models, json.dumps({**known, name: folder}).encode())
