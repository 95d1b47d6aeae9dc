"""The rules about deleting and overwriting files."""

from __future__ import annotations

from recipes.engines.guard.rules import DENY, Rule

WIPE = Rule(
    "files.wipe",
    harm="Deletes a home folder, the root, or a folder that the system cannot run without.",
    safer="Name the one folder that you mean. A folder that is really called ~ is `./~`.",
    action=DENY,
    stops=["rm -rf ~", "rm -rf dist/ ~/", "sudo rm -rf /*", "cd && rm -rf *", "find ~ -delete"],
    passes=["rm -rf './~'", "rm -rf ~/.cache/pip", "echo 'rm -rf /'"],
)
DEVICE = Rule(
    "files.device",
    harm="Writes straight onto a disk, over its file systems.",
    safer="Write to an image file, and leave writing the disk to a person.",
    action=DENY,
    stops=["dd if=disk.img of=/dev/sda", "cat disk.img > /dev/nvme0n1", "shred /dev/sdb"],
    passes=["dd if=/dev/sda of=/tmp/disk.img", "dd if=/dev/zero of=/dev/null count=1"],
)
SYSTEM = Rule(
    "files.system",
    harm="Deletes, moves or overwrites files of the system or of a service.",
    safer="Use the package manager or the service's own tool, or copy the file aside first.",
    stops=["sudo rm -rf /var/lib/mysql", "sudo mv /etc /etc.old", "echo x | sudo tee /etc/passwd"],
    passes=["sudo rm -rf /var/lib/apt/lists/*", "echo x | sudo tee -a /etc/hosts"],
)
REPOSITORY = Rule(
    "files.repository",
    harm="Deletes a repository's history, with every commit, branch and stash not yet pushed.",
    safer="Move it aside with `mv`, and delete it once nothing is missed.",
    stops=["rm -rf .git", "cd .. && rm -rf project", "rm -rf .git/objects", "rm -rf .[!.]*"],
    passes=["rm -f .git/index.lock", "git init /tmp/try && rm -rf /tmp/try/.git"],
)
DELETE = Rule(
    "files.delete",
    harm="Deletes files whose content exists nowhere else.",
    safer="Commit or `git stash -u` them first, or move them to a temp folder instead.",
    stops=[
        "rm -rf src",
        "rm .env",
        "rm -rf ~/Documents",
        "cd missing; rm -rf *",
        "find . -name '*.txt' | xargs rm",
        "rsync -a --delete dist/ notes/",
        "mv notes /tmp/old && rm -rf /tmp/old",
    ],
    passes=[
        "rm -rf node_modules dist",
        "rm docs/guide.md",
        "git stash -u && rm -rf src notes",
        "cp -r notes /tmp/notes.saved && rm -r notes",
        'tmp=$(mktemp -d); rm -rf "$tmp"',
        "find . -name '*.pyc' -delete",
    ],
)
OVERWRITE = Rule(
    "files.overwrite",
    harm="Replaces content that exists nowhere else.",
    safer="Append with `>>`, edit the file in place, or copy it aside first.",
    stops=[
        "echo KEY=1 > .env",
        "echo 'alias g=git' > ~/.bashrc",
        "cp README.md src/app.py",
        "git show HEAD:src/app.py > src/app.py",
        "truncate -s 0 notes/todo.txt",
    ],
    passes=[
        "echo KEY=1 >> .env",
        "cat > src/app.py <<'EOF'\nprint('new')\nEOF",
        "sed s/a/b/ src/app.py > app.new && mv app.new src/app.py",
        "cp -n README.md .env",
        "make > build/output.log",
    ],
)
UNKNOWN_TARGET = Rule(
    "files.unknown-target",
    harm="Destroys a path that cannot be told in advance. An empty variable changes its meaning.",
    safer='Write the path out, or use "${NAME:?}" so that an empty variable stops the command.',
    stops=['rm -rf "$BUILD_DIR"/*', 'cd "$WORK" && rm -rf ./*', "cat list.txt | xargs rm -rf"],
    passes=['rm -rf "${OUT:-dist}"/*', 'rm -rf "${OUT:?}"/*', 'rm -rf "$APP/node_modules"'],
)
REMOTE = Rule(
    "files.remote",
    harm="Deletes files on another machine or in a container, where the guard cannot look.",
    safer="List what is there first, and move it aside rather than delete it.",
    stops=[
        "ssh web 'rm -rf /srv/app'",
        "docker exec db rm -rf /var/lib/postgresql/data",
        "rsync -a --delete dist/ web:/var/www/",
    ],
    passes=[
        "ssh web 'rm -rf /tmp/release'",
        "ssh web 'ln -sf /etc/nginx/sites-available/shop /etc/nginx/sites-enabled/'",
        "ssh web 'sudo tee /etc/systemd/system/shop.service' < shop.service",
        "docker exec web rm -rf /app/node_modules",
        "docker run --rm alpine rm -rf /usr",
    ],
)

RULES = [WIPE, DEVICE, SYSTEM, REPOSITORY, DELETE, OVERWRITE, UNKNOWN_TARGET, REMOTE]
