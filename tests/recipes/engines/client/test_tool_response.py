from common import credentials
from recipes.engines.client.tool_response import map_text
from tests.support import made_up


def test_images_are_left_alone():
    token = made_up.github_token()
    image = {"type": "image", "data": f"/{token}"}
    masked = map_text([image, {"type": "text", "text": token}], credentials.mask)
    assert masked == [image, {"type": "text", "text": "[masked GitHub token]"}]


def test_keys_numbers_and_blobs_stay_as_they_are():
    response = {"resource": {"uri": "a", "blob": "b"}, "size": 1, "error": None}
    expected = {"resource": {"uri": "A", "blob": "b"}, "size": 1, "error": None}
    assert map_text(response, str.upper) == expected
