from random import Random

import pytest

from tests.trust.garbling import LAYERS, garbled


@pytest.mark.parametrize("name", LAYERS)
def test_garbled_input_raises_nothing(name):
    layer, random = LAYERS[name], Random(0)
    for _ in range(20):
        text = ""
        for _ in range(3):
            layer.run(text := garbled(text, layer, random))
