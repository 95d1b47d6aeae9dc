"""Text that the parser refuses: a real syntax error is the agent's to fix."""

import shutil

import pytest


def test_a_real_syntax_error_is_denied_with_its_cause(clean):
    verdict = clean.judge("echo ok\necho 'unclosed")
    assert verdict.action == "deny"
    assert "Cause: unclosed single quote on line 2" in verdict.reason


def test_without_a_shell_to_ask_the_person_decides(clean):
    environment = {**clean.env, "PATH": "/missing"}
    assert clean.rules("echo 'unclosed", environment=environment) == ["guard.unreadable"]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_what_only_zsh_accepts_asks_its_users_and_is_not_run(example):
    command = "touch ~/ran; if [[ -d src ]] { echo yes } else { echo no }; for x (a b) echo $x"
    environment = {**example.env, "SHELL": "/bin/zsh"}
    assert example.rules(command, environment=environment) == ["guard.unreadable"]
    assert example.rules(command) == ["guard.syntax-error"]
    assert not (example.home / "ran").exists()
