import time

_PASSING_CODES = {
    "UNREACHABLE",
    "INTERNAL_SERVER_ERROR",
    "EXECUTION_ERROR",
    "RATE_LIMITED",
    "NO_WORKER",
    "CAPACITY_REACHED",
}


class GatewrightError(Exception):
    """`code` is the server's, such as NOT_FOUND, or UNREACHABLE when no Gatewright server answered."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def is_about_the_call(error: GatewrightError) -> bool:
    """Whether a tool call could not be made as it was written, which an agent can be told."""
    return error.code in {"EPISODE_ENDED", "INVALID_JSON", "VALIDATION_ERROR", "TOO_LARGE"}


class Patience:
    """Says how long to wait before one call is sent again."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._failing_since: float | None = None

    def pause_after(self, error: GatewrightError) -> float:
        """Raises the error if it will not pass, or has lasted too long."""
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        lasted = time.monotonic() - self._failing_since
        if error.code not in _PASSING_CODES or lasted >= self._seconds:
            raise error
        return min(2.0, 0.05 + lasted / 2)
