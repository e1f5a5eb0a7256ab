"""The model client's errors. They have their own module so that catching them loads neither pydantic nor ssl."""


class ModelError(Exception):
    """No valid answer came in time. The message says why, and holds no credential."""


class RetryableError(ModelError):
    """Another try may go better, after `wait` seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait
