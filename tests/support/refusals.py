import pytest

from amem.errors import AmemError


def refusal(call, *arguments, **options):
    """The error of a call that must fail, and say what to do next."""
    with pytest.raises(AmemError) as caught:
        call(*arguments, **options)
    assert caught.value.hint
    return caught.value
