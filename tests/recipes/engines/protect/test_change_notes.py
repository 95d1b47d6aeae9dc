from tests.support import made_up
from tests.support.client import told_user
from tests.support.harness import tool

TOKEN = made_up.github_token()


def test_in_the_client_a_quoted_secret_is_reported(client, stage):
    stage.write("config.yml", f"token: {TOKEN}\n")
    append = tool("Bash", command="echo 'port: 1' >> config.yml")
    run = client.run(tool("Bash", command="cat config.yml"), append, append, "Done.")
    assert [result["is_error"] for result in run.tool_results()] == [False, True, False]
    assert "had changed. Rotate: the GitHub token" in told_user(run)
