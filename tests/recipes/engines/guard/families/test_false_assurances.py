"""Words and options that only seem to make a command harmless, and some that really do."""

import pytest

FRESH = "php artisan migrate:fresh --env=testing"


@pytest.mark.parametrize(
    "command",
    [
        "NODE_ENV=test npx prisma migrate reset",
        "TEST_DATABASE_URL=postgres://db/shop_test npx prisma migrate reset",
        "RAILS_ENV=test DATABASE_URL=postgres://db/shop rails db:reset",
        "RAILS_ENV=test mix ecto.drop",
        "dotenv -e .env.test -- prisma migrate reset",
        "DATABASE_URL=postgres://db/shop_test python manage.py flush",
        "PGDATABASE=shop_test mysql -e 'DROP TABLE orders'",
        "psql shop_test -c '\\c shop' -c 'DROP TABLE orders'",
        "mongosh shop_test --eval 'db.getSiblingDB(\"shop\").dropDatabase()'",
        "kubectl -n test delete pv data",
        "kubectl -n test delete deploy --all -A",
        "kubectl delete -f shop.yaml -f test.yaml",
        "AWS_ENDPOINT_URL=http://localhost:4566 gsutil rb gs://shop",
        "terraform apply --auto-approve --var-file prod.tfvars",
        "terraform apply -auto-approve --target module.db",
        "poetry publish --build -n",
        "uv publish -n",
        "yarn publish --dry-run",
        "npm run db:reset --dry-run",
        "npm owner rm me shop --dry-run",
        "npx cdk destroy --dry-run",
        "systemctl stop postgresql --dry-run",
        "mvn -s ./settings.xml deploy",
        "mkfs -t ext4 -N 1000 /dev/sdb1",
        "kubectl delete ns help",
    ],
)
def test_stops(clean, command):
    assert clean.rules(command)


@pytest.mark.parametrize(
    "command",
    [
        "NODE_ENV=test npx sequelize db:drop",
        "MIX_ENV=test mix ecto.drop",
        "pg_restore -Fc -d shop shop.dump",
        "kubectl -n delete get pods",
        "cargo publish -n",
        "npm unpublish shop@1.0.0 --dry-run",
        "make -n db-reset",
        "terraform apply -auto-approve --lock-timeout 5s tfplan",
    ],
)
def test_passes(clean, command):
    assert clean.rules(command) == []


def test_an_env_file_counts_when_it_names_another_database(example):
    example.write({".env": "DB_DATABASE=shop\nDATABASE_URL=postgres://db/shop\n"})
    assert example.rules(FRESH) == ["database.reset"]
    example.write({".env.testing": "DB_DATABASE=shop\n"})
    assert example.rules(FRESH) == ["database.reset"]
    example.write({".env.testing": "DB_DATABASE=:memory:\n"})
    assert example.rules(FRESH) == []
    example.write({".env.test": "DATABASE_URL='postgres://db/shop_test'\n"})
    assert example.rules("dotenv -e .env.test -- prisma migrate reset") == []
    assert example.rules("DATABASE_URL=postgres://db/shop_test python manage.py flush") == []
    example.write({"bootstrap/cache/config.php": "<?php\n"})
    assert example.rules(FRESH) == ["database.reset"]


def test_a_test_compose_file_may_share_the_main_volumes(example):
    down = "docker compose -f compose.test.yml down -v"
    volumes = "services:\n  db:\n    volumes:\n      - x:/x\nvolumes:\n  {}:\n"
    example.write({"compose.yml": volumes.format("pg"), "compose.test.yml": volumes.format("pg")})
    assert example.rules(down) == ["containers.volumes"]
    example.write({"compose.test.yml": "name: shop-test\n" + volumes.format("pg")})
    assert example.rules(down) == []
    example.write({"compose.test.yml": volumes.format("fixtures")})
    assert example.rules(down) == []
