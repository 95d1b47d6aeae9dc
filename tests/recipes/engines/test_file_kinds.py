import pytest

from recipes.engines import file_kinds

KINDS = {
    "rebuildable": "node_modules/ web/node_modules/a/b.js dist a/__pycache__/x.pyc x.egg-info/"
    " .venv311/bin/python debug.log Thumbs.db target\\debug\\app",
    "secret": ".env api/.env.local prod.env .envrc build/.env /home/a/.ssh/deploy id_ed25519"
    " tls/server.key privkey.pem ca-key.pem /home/a/.aws/credentials C:\\a\\.netrc",
    "database": "dev.db data/app.sqlite3 app.db-wal build/local.sqlite",
    "": "src/app.py notes/ builder/x.py .env.example .env.local.sample example.env .env.d.ts env.py"
    " id_rsa.pub .ssh/known_hosts .ssh/config fullchain.pem public.key credentials.py schema.sql",
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_path_is_of_one_kind(kind):
    for path in KINDS[kind].split():
        found = [name for name in KINDS if name and getattr(file_kinds, f"is_{name}")(path)]
        assert found == ([kind] if kind else []), path


def test_only_a_compilers_own_a_out_is_output():
    assert file_kinds.is_generated("src/a.out") and file_kinds.is_rebuildable("src/a.out")
    assert not file_kinds.is_generated("data.out") and not file_kinds.is_rebuildable("data.out")
