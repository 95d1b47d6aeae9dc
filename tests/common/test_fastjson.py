import json
import random

import pytest

from common import fastjson


def test_it_agrees_with_json():
    rng = random.Random(1)

    def value(depth):
        leaves = [None, True, rng.randint(-9, 10**20), rng.random(), 'é"\\\n\U0001f600\udc80']
        if depth and rng.random() < 0.6:
            items = [value(depth - 1) for _ in range(rng.randrange(4))]
            return rng.choice([items, {f"ké{i}": item for i, item in enumerate(items)}])
        return rng.choice(leaves)

    for _ in range(300):
        given = value(4)
        assert fastjson.dumps(given) == json.dumps(given, separators=(",", ":"))
        assert fastjson.loads(json.dumps(given, indent=1).encode()) == given
    with pytest.raises(json.JSONDecodeError, match="Extra data"):
        fastjson.loads(b"{} {}")


def test_a_value_without_a_json_type_is_named():
    with pytest.raises(TypeError, match="a set cannot be written as JSON"):
        fastjson.dumps({"a": {1}})
