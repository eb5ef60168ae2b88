"""The one kind of failure that is shown to users."""


class ThresherError(Exception):
    """A failure that the user can mend. Its message is one line that names the cause."""
