"""Running a stage's script."""

from collections.abc import Callable

from woeflow._utils.console import plain_errors
from woeflow._utils.errors import SettingError, WoeflowError


def run(main: Callable[[], None]) -> None:
    """Bad input ends the stage with one line."""
    with plain_errors():
        try:
            main()
        except SettingError as error:
            raise WoeflowError(f"params.yaml: {error}") from None
