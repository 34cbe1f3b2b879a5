"""The error of a call that must fail."""

import pytest

from kalends import KalendsError


def refusal(call, *arguments, **keywords):
    with pytest.raises(KalendsError) as raised:
        call(*arguments, **keywords)
    return raised.value
