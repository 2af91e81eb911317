"""The errors that a user can cause. Each message names the cause."""


class OkeyError(ValueError):
    """Bad input of any kind. The command line prints it and exits with status 2."""


class RulesError(OkeyError):
    """An unknown preset or option, or a value out of range."""


class NotationError(OkeyError):
    """Text that cannot be read as tiles or as a move."""


class RecordError(OkeyError):
    """A record that is malformed, or whose moves or result break the rules.

    `code` names the kind of fault: a refused move's own code, or one of those of `okey replay`.
    """

    def __init__(self, message: str, code: str = "bad_record") -> None:
        OkeyError.__init__(self, message)
        self.code = code


class ViewError(OkeyError):
    """A view that is malformed, or that no hand could lead to."""


class IllegalMoveError(OkeyError):
    """A move that breaks a rule. `code` names the rule, and is stable across releases."""

    def __init__(self, message: str, code: str = "illegal_move") -> None:
        super().__init__(message)
        self.code = code
