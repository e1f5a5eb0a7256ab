"""The settings of search by meaning."""

from amem.base.settings import Setting

RECALL_MODEL: Setting[str] = Setting(
    "recall.model",
    "Xenova/all-MiniLM-L6-v2",
    "The ONNX embedding model for recall.semantic.",
    "a Hugging Face name, or the full path of a folder",
    lambda name: bool(name.strip()) and "\0" not in name,
)
