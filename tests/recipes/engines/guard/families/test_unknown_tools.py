"""Tools, wrappers and services that no table lists."""

import pytest

from recipes.engines.guard.families.database_rules import ALL_ROWS, DROP
from recipes.engines.guard.families.databases import sql_findings
from recipes.engines.guard.families.verbs import destructive_verb


@pytest.mark.parametrize(
    "words, verb",
    [
        ("databases delete shop", "delete"),
        ("delete_repository", "delete"),
        ("deleteProject", "delete"),
        ("vm.destroy web", "destroy"),
        ("remove index main", "remove"),
        ("snapshot rm nightly", "rm"),
        ("get_deleted_items", ""),
        ("list-delete-markers", ""),
        ("undelete shop", ""),
        ("remove left-pad", ""),
        ("reset", ""),
        ("purge_cache", ""),
        ("db drop shop_test", ""),
        ("issue create delete", ""),
    ],
)
def test_the_verb_of_plain_words(words, verb):
    assert destructive_verb(words.split()) == verb


def test_sql_is_judged_as_plain_text():
    assert sql_findings("DROP TABLE orders; DELETE FROM users") == {
        DROP: "DROP TABLE orders",
        ALL_ROWS: "DELETE of every row in users",
    }
    assert sql_findings("SELECT 'DROP TABLE orders'") == {}
    assert sql_findings("DROP TABLE orders", "shop_test") == {}


@pytest.mark.parametrize(
    "command, rule",
    [
        ("acmectl --force delete shop", "tools.destructive-verb"),
        ("acmectl env delete staging", "tools.destructive-verb"),
        ("acmectl mysql delete shop", "tools.destructive-verb"),
        ("acmectl migrate down --all", "tools.destructive-verb"),
        ("acmesql -e 'DROP TABLE orders'", "database.drop"),
        ("rtk git reset --hard", "git.discard-changes"),
        ("rtk proxy rm -rf notes", "files.delete"),
        ("retry 3 git push -f origin main", "git.force-push"),
        ("with-secrets exec shop eu -- terraform destroy", "infra.destroy"),
        ("rtk bash -c 'git clean -fd'", "git.clean"),
        ('curl -X DELETE "$API/v1/volumes/7"', "http.delete"),
        ("wget --method=DELETE https://api.example.com/v1/volumes/7", "http.delete"),
        ("python3 -c \"import requests; requests.delete('https://a.example/7')\"", "http.delete"),
        ("node -e \"fetch('https://a.example/7', {method: 'DELETE'})\"", "http.delete"),
        ("pwsh -c 'Invoke-RestMethod -Method Delete -Uri https://a.example/7'", "http.delete"),
    ],
)
def test_stops(dirty, command, rule):
    assert dirty.rules(command) == [rule]


@pytest.mark.parametrize(
    "command",
    [
        "acmectl search delete",
        "acmectl --filter delete report",
        "acmectl note 'delete the old cluster'",
        "acmectl delete --name e2e-42",
        "rtk git status",
        "rtk grep delete src",
        "rtk git stash && rtk git reset --hard",
        "echo rm -rf notes",
        "man git reset --hard",
        "brew install git reset --hard",
        "which rm notes",
        "acmepkg install terraform destroy",
        "http DELETE :8000/todos/1",
        "curl https://a.example/graphql -d 'mutation { createNote(text: \"delete\") { id } }'",
    ],
)
def test_passes(dirty, command):
    assert dirty.rules(command) == []


def test_a_request_is_shown_without_its_login_or_query(dirty):
    reason = dirty.judge("curl -X DELETE 'https://me:pw@a.example/v1/7?key=k'").reason
    assert "At stake: a.example/v1/7\n" in reason
