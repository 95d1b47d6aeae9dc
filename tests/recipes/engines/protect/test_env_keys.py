from recipes.engines.protect.env_keys import env_keys


def test_env_keys_hold_no_part_of_a_value():
    text = (
        '\ufeffA=1\r\n# B="2\n\nexport C = "x\nhidden=y\\"\nalso=z"\nD=\nA=3\n'
        "E=-----BEGIN KEY-----\nMIIB=\n-----END KEY-----\nc2VjcmV0c2VjcmV0cw==\nnot a line\nF='a'\n"
    )
    assert env_keys(text) == ["A", "C", "D", "E", "F"]
