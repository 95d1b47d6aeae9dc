"""An env file with every awkward kind of value, and what it must give."""

AWKWARD = (
    "SPACES=two  words\n"
    "export QUOTES='say \"hi\"'\n"
    'APOSTROPHE="it\'s"\n'
    "\n# a comment\n"
    "DOLLAR=pa$$word$HOME\n"
    "SUBSTITUTION=$(touch ran)`touch ran`\n"
    'LINES_3="one\ntwo\\nthree"\n'
    "UNICODE = žluť 🐎 # a comment\n"
    "EMPTY=\n"
    "URL=http://${SPACES}/${NOWHERE}/${NOWHERE:-x}#top\n"
    "LITERAL='${SPACES}'\n"
)


EXACT = {
    "SPACES": "two  words",
    "QUOTES": 'say "hi"',
    "APOSTROPHE": "it's",
    "DOLLAR": "pa$$word$HOME",
    "SUBSTITUTION": "$(touch ran)`touch ran`",
    "LINES_3": "one\ntwo\nthree",
    "UNICODE": "žluť 🐎",
    "EMPTY": "",
    "URL": "http://two  words/${NOWHERE}/x#top",
    "LITERAL": "${SPACES}",
}
