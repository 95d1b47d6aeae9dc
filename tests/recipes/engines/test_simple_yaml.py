from recipes.engines.simple_yaml import parse_yaml

CONFIG = r"""---
exclude: &skipped |
  (?x)^(
    a/.*  # old
  )$
repos:
-   repo: https://example.com/a#b  # pinned
    hooks:
    -   id: 'it''s'
        args: [-S, "--x=a,b",  # why
          --line-length=79
        ]
        exclude: *skipped

    -   {id: two, types: [c, c++]}
- repo: local
  hooks:
    - files: "\\.py$"
      entry: uv run
        black
      args:
        - -l
        - "100"
"""


def test_a_hook_runners_config_is_read():
    pattern = "(?x)^(\n  a/.*  # old\n)$"
    first = {"id": "it's", "args": ["-S", "--x=a,b", "--line-length=79"], "exclude": pattern}
    second = {"id": "two", "types": ["c", "c++"]}
    local = {"files": r"\.py$", "entry": "uv run black", "args": ["-l", "100"]}
    assert parse_yaml(CONFIG) == {
        "exclude": pattern,
        "repos": [
            {"repo": "https://example.com/a#b", "hooks": [first, second]},
            {"repo": "local", "hooks": [local]},
        ],
    }


def test_a_text_that_is_cut_anywhere_raises_nothing():
    documents = [parse_yaml(CONFIG[:length]) for length in range(len(CONFIG))]
    assert documents[0] is None and "repos" in documents[-1]


def test_windows_line_ends_change_nothing():
    assert parse_yaml(CONFIG.replace("\n", "\r\n")) == parse_yaml(CONFIG)
