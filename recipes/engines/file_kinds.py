"""What kind of file a path names, by its name and its neighbours: output, data or a secret.

Give a path relative to its project, so that a project that lives in `~/build` is not taken for
build output. Either separator will do. `is_database` also takes absolute paths.
The names of secrets are listed in `common.secret_names`, as every reply is masked by them.
"""

from __future__ import annotations

import os

from common.paths import is_within, real_path, slashed
from common.secret_names import is_secret


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Folders that tools fill, from the surest to the least sure. Each name stands in one list.

#: A tool's own, in any project and whatever git says of it.
_CACHE_FOLDERS = _names("""
    node_modules bower_components jspm_packages .pnpm-store .yarn-cache .venv __pypackages__ .eggs
    .tox .nox .pixi .direnv __pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis .pytype
    .pyre .ipynb_checkpoints .next .nuxt .svelte-kit .astro .angular .docusaurus .expo .turbo .vite
    .nx .nyc_output .parcel-cache .sass-cache .zig-cache .gradle .dart_tool .stack-work .cxx
""")
#: What a build or a test run writes, in any project.
_BUILD_FOLDERS = _names("""
    .cache .output .build _build zig-cache zig-out DerivedData CMakeFiles cmake-build-debug
    cmake-build-release dist-newstyle htmlcov storybook-static playwright-report test-results
    .serverless .aws-sam cdk.out .terragrunt-cache
""")
#: Installed packages, unless git tracks something in the folder.
_ENVIRONMENT_FOLDERS = _names("venv site-packages .terraform")
#: Output, unless git tracks something in the folder.
_OUTPUT_FOLDERS = _names("build dist out target obj coverage _site Pods")
#: Files that are needed for a while, unless git tracks something in the folder.
_TEMPORARY_FOLDERS = _names("tmp temp .tmp cache")
#: Other people's code, which a package manager has fetched if git ignores it.
_DEPENDENCY_FOLDERS = _names("vendor deps Carthage")
#: Output only if git ignores it, and not surely then: a new `bin/` is somebody's work.
_DOUBTFUL_FOLDERS = _names("bin .bundle virtualenv")
_DOUBTFUL_FOLDER_STARTS = ("cmake-build-", "bazel-", ".venv", "venv-")
_DOUBTFUL_FOLDER_ENDINGS = (".egg-info", ".dist-info", ".dsym")

#: Output only if git ignores it, and only by custom.
_PUBLISHED_FOLDERS = _names("lib esm cjs public site static gen generated reports logs api")
#: A folder's name, and the endings of the files beside it that show a tool which fills it.
_MANIFESTS = {
    "dist": _words("package.json deno.json pyproject.toml setup.py .cabal .goreleaser.yaml"),
    "build": _words("""
        package.json pyproject.toml setup.py CMakeLists.txt meson.build build.gradle
        build.gradle.kts pubspec.yaml .xcodeproj
    """),
    "target": _words("Cargo.toml pom.xml build.sbt project.clj dbt_project.yml"),
    "out": _words("next.config.js next.config.mjs next.config.ts tsconfig.json foundry.toml"),
    "coverage": _words("package.json Gemfile composer.json pubspec.yaml"),
    "_site": _words("_config.yml package.json"),
    "site": ("mkdocs.yml",),
    "public": _words("hugo.toml hugo.yaml gatsby-config.js gatsby-config.ts"),
    **dict.fromkeys(("bin", "obj"), _words(".csproj .fsproj .vbproj")),
    **dict.fromkeys(("esm", "cjs"), ("package.json",)),
}
_PACKAGE_MANIFESTS = {
    "vendor": _words("composer.json go.mod Gemfile Cargo.toml"),
    "deps": _words("mix.exs rebar.config"),
    "Pods": ("Podfile",),
    "Carthage": ("Cartfile",),
}

GENERATED_FOLDERS = _CACHE_FOLDERS | _BUILD_FOLDERS
CACHE_TAG = "CACHEDIR.TAG"
#: A folder that holds one of these was made by a tool, whatever its name.
TOOL_FOLDER_MARKERS = (CACHE_TAG, "pyvenv.cfg", "conda-meta")
_INSTALLED_FOLDERS = _CACHE_FOLDERS | _ENVIRONMENT_FOLDERS
_USUALLY_OUTPUT_FOLDERS = _ENVIRONMENT_FOLDERS | _OUTPUT_FOLDERS | _TEMPORARY_FOLDERS
_NOT_SOURCE_FOLDERS = _INSTALLED_FOLDERS | {"vendor", "third_party", "dist"}
_REBUILDABLE_FOLDERS = frozenset(
    name.lower()
    for name in _INSTALLED_FOLDERS.union(
        _BUILD_FOLDERS, _OUTPUT_FOLDERS, _DEPENDENCY_FOLDERS, _DOUBTFUL_FOLDERS
    )
)

# Files that tools write, by the ends of their names, in the same order.

#: A tool's own, whatever git says of it.
_CACHE_ENDINGS = _words(".pyc .swp .swo .DS_Store .coverage .eslintcache .tsbuildinfo")
#: What a build or a run writes, in any project.
_BUILD_ENDINGS = _words("""
    .pyo .o .a .so .dylib .class .gcda .gcno .js.map .css.map .log .pid .tmp Thumbs.db
    coverage.out coverage.xml lcov.info
""")
_BUILD_NAMES = ("a.out", "nohup.out")  # as an ending, one would also fit data.out
#: Left behind by a compiler, a profiler, a merge or an editor. Of worth only beside their source.
_LEFTOVER_ENDINGS = _words(".obj .egg-info .prof .pprof .orig .rej ~")
#: Output only if git ignores it.
_DOUBTFUL_ENDINGS = _words("""
    .pyd .dll .exe .rlib .beam .test desktop.ini .stylelintcache .dmypy.json .phpunit.result.cache
    CMakeCache.txt
""")
#: Committed, but written by a package manager or a minifier.
_MACHINE_WRITTEN_ENDINGS = _words(
    "-lock.json -lock.yaml .lock.json shrinkwrap.json .min.js .min.css"
)

_GENERATED_ENDINGS = _CACHE_ENDINGS + _BUILD_ENDINGS + _LEFTOVER_ENDINGS
_REBUILDABLE_ENDINGS = tuple(
    ending.lower() for ending in _CACHE_ENDINGS + _BUILD_ENDINGS + _DOUBTFUL_ENDINGS
)

# Data and documents, which no build gives back.

_DATA_ENDINGS = _words(
    ".dump .sql .sql.gz .tfvars .local .npmrc .ckpt .safetensors .pt .pth .ipynb"
)
_DATA_STARTS = ("credentials", "secret", "local_settings")
_NOT_DATA_ENDINGS = _words(".example .sample .template .dist .d.ts .map .class")
DATA_FOLDERS = _names("""
    data .data db database pgdata postgres-data mysql volumes uploads media storage backup backups
    secrets .secrets certs keys notes private datasets checkpoints
""")
_HEADER_BYTES = 300
_EXECUTABLE_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")
_GENERATED_MARKS = (b"@generated", b"do not edit", b"auto-generated", b"autogenerated")
_TRANSIENT_FOLDERS = _words("/dev /proc /sys /run /tmp /var/tmp /var/cache /var/lib/apt")
#: A build may copy these about, but does not make them.
_DATASET_ENDINGS = _words(".ckpt .safetensors .pt .pth .h5 .gguf .parquet .npy .npz .pkl .dump")
#: In a folder that may hold output, these are.
_PACKED_ENDINGS = _words(".jar .war .whl .egg .nupkg .wasm .pdb .dll .exe .apk .map .d.ts")
#: So are these, except where people keep scripts and drafts.
_WEB_ENDINGS = _words(".js .mjs .cjs .css .html")

# Inside a build folder that lies beside its manifest.

#: What Maven, Gradle, CMake, setuptools and Sphinx fill there.
FOLDERS_IN_BUILDS = _names("""
    surefire-reports failsafe-reports maven-status maven-archiver generated-sources
    generated-test-sources intermediates kotlin Testing .cmake doctrees
""")
_FILES_IN_BUILDS = _words("""
    .aab .aar .asar .ninja .ninja_deps .ninja_log .gem .deb .rpm .dmg .msi .AppImage .LICENSE.txt
    3rdpartylicenses.txt install_manifest.txt compile_commands.json coverage-final.json clover.xml
""")
#: With a version in its name, such an archive is a package.
_ARCHIVE_ENDINGS = _words(".tar.gz .tgz .zip")
#: Notes and scripts. A build may copy these about, but seldom makes them.
_HANDWRITTEN_ENDINGS = _words("""
    .md .txt .rst .org .rtf .doc .docx .odt .xlsx .ipynb .sh .bash .zsh .ps1 .py .rb .pl .sql
""")
#: The sources from which a file with one of the `_WEB_ENDINGS` is compiled.
_WEB_SOURCE_ENDINGS = _words(".ts .tsx .mts .cts .jsx .vue .svelte .scss .sass .less")

# Databases.

_DATABASE_ENDINGS = _words(".db .db3 .sqlite .sqlite3 .duckdb .mdb .accdb .rdb .aof .realm .ibd")
_DATABASE_SIDE_FILES = ("-wal", "-shm", "-journal", ".wal")


def _parts(path: str) -> list[str]:
    return path.replace("\\", "/").lower().rstrip("/").split("/")


def is_generated_name(name: str) -> bool:
    """Whether a file or folder of this name is a tool's output, in any project."""
    if name == "~":  # made by a quoted `~`, and no editor's backup
        return False
    return name in GENERATED_FOLDERS or name in _BUILD_NAMES or name.endswith(_GENERATED_ENDINGS)


def is_generated(path: str) -> bool:
    """Whether a `/`-separated path has such a name, or lies in such a folder."""
    *folders, name = path.split("/")
    if any(folder in GENERATED_FOLDERS or folder.endswith(".egg-info") for folder in folders):
        return True
    return is_generated_name(name)


def output_folder(path: str, is_folder: bool) -> str:
    """The start of a `/`-separated path, up to a folder that usually holds output; or nothing.

    Some projects keep source under such a name, so ask git whether it tracks anything there.
    """
    folders = path.split("/")
    if not is_folder:
        folders.pop()
    return _up_to(folders, _USUALLY_OUTPUT_FOLDERS)


def cache_in(path: str) -> str:
    """The start of a `/`-separated path that is surely a tool's own, ignored or not; or nothing."""
    *folders, name = path.split("/")
    if cache := _up_to(folders, _INSTALLED_FOLDERS):
        return cache + "/"
    is_own_draft = name.startswith(".hookbook-") and name.endswith(".tmp")
    if is_own_draft or name.endswith(_CACHE_ENDINGS):
        return path
    return ""


def _up_to(folders: list[str], names: frozenset[str]) -> str:
    """The folders joined, as far as the first that has one of these names; or nothing."""
    for depth, folder in enumerate(folders, 1):
        if folder in names:
            return "/".join(folders[:depth])
    return ""


def is_rebuildable(path: str) -> bool:
    """Build output, a cache, installed dependencies, or anything inside one of them.

    Ask only about what git ignores: a tracked `bin/` or `vendor/` is source. A secret or a
    database is never rebuildable, wherever it lies.
    """
    parts = _parts(path)
    name = parts[-1]
    is_output_file = name in _BUILD_NAMES or name.endswith(_REBUILDABLE_ENDINGS)
    if is_output_file or any(map(_is_rebuildable_folder, parts)):
        return not is_secret(path) and not is_database(path)
    return False


def _is_rebuildable_folder(name: str) -> bool:
    return (
        name in _REBUILDABLE_FOLDERS
        or name.startswith(_DOUBTFUL_FOLDER_STARTS)
        or name.endswith(_DOUBTFUL_FOLDER_ENDINGS)
    )


def is_own_source(path: str) -> bool:
    """Whether a `/`-separated path may be the project's own code: no dependency and no lockfile."""
    *folders, name = path.split("/")
    return not name.endswith(_MACHINE_WRITTEN_ENDINGS) and _NOT_SOURCE_FOLDERS.isdisjoint(folders)


def is_data_name(name: str) -> bool:
    """Secrets, local settings, databases and models: files that no build gives back."""
    if name.endswith(_NOT_DATA_ENDINGS):
        return False
    if is_secret(name) or is_database(name):
        return True
    return name.endswith(_DATA_ENDINGS) or name.startswith(_DATA_STARTS) or ".local." in name


def is_data(path: str) -> bool:
    """Whether a `/`-separated path has such a name, or lies in a folder that is named for data."""
    parts = path.split("/")
    return is_data_name(parts[-1]) or not DATA_FOLDERS.isdisjoint(parts)


def is_dataset(path: str) -> bool:
    """A database, a trained model or a table of data, which is no output even in a build folder."""
    return is_database(path) or path.lower().endswith(_DATASET_ENDINGS)


def is_output_file(name: str, *, ignored: bool) -> bool:
    """Whether a file of this name is a tool's output. Some names tell only if git ignores them."""
    return is_generated_name(name) or (ignored and name.endswith(_DOUBTFUL_ENDINGS))


def may_hold_output(name: str, *, ignored: bool) -> bool:
    """Whether tools commonly fill a folder of this name. People do too."""
    if name in _USUALLY_OUTPUT_FOLDERS:
        return True
    return ignored and (_is_rebuildable_folder(name.lower()) or name in _PUBLISHED_FOLDERS)


def holds_packages(folder: str) -> bool:
    """Whether a folder that `may_hold_output`, by its absolute path, was filled by an installer."""
    name = os.path.basename(folder)
    if name in _ENVIRONMENT_FOLDERS or name.lower().endswith(_DOUBTFUL_FOLDER_ENDINGS):
        return True
    return name.startswith(_DOUBTFUL_FOLDER_STARTS) or _lies_beside(folder, _PACKAGE_MANIFESTS)


def is_beside_its_manifest(folder: str) -> bool:
    """Whether a folder, by its absolute path, lies beside the settings of a tool that builds it."""
    return _lies_beside(folder, _MANIFESTS)


def _lies_beside(folder: str, manifests: dict[str, tuple[str, ...]]) -> bool:
    parent, name = os.path.split(folder)
    try:
        return name in manifests and any(n.endswith(manifests[name]) for n in os.listdir(parent))
    except OSError:
        return False


def is_build_product(path: str) -> bool:
    """For a `/`-separated path in a folder that `may_hold_output`: whether it looks built."""
    *folders, name = path.split("/")
    is_for_drafts = "bin" in folders or not _TEMPORARY_FOLDERS.isdisjoint(folders)
    return name.endswith(_PACKED_ENDINGS) or (name.endswith(_WEB_ENDINGS) and not is_for_drafts)


def is_tools_file(name: str) -> bool:
    """For a file in a build folder: whether only a tool writes one of this name."""
    if name.endswith(_ARCHIVE_ENDINGS):
        return any(part.isdigit() for part in name.split(".")[1:])
    return name.endswith(_PACKED_ENDINGS + _FILES_IN_BUILDS) or is_output_file(name, ignored=True)


def is_web_file(name: str) -> bool:
    """A script, a stylesheet or a page, which builds and people both write."""
    return name.endswith(_WEB_ENDINGS)


def is_compiled_from(name: str, source: str) -> bool:
    """For two names that differ only in their endings: whether a build makes one of the other."""
    return is_web_file(name) and source.endswith(_WEB_SOURCE_ENDINGS)


def is_handwritten(path: str) -> bool:
    """Whether a name is that of notes, a script or a secret, which a build seldom makes."""
    return path.lower().endswith(_HANDWRITTEN_ENDINGS) or is_secret(path)


def has_content(file: str, *, ignored: bool) -> bool:
    """False for links, empty and special files, programs, and ignored files marked as generated."""
    try:
        if os.path.islink(file) or not os.path.isfile(file):
            return False
        with open(file, "rb") as opened:
            start = opened.read(_HEADER_BYTES)
    except OSError:
        return True
    if start.startswith(_EXECUTABLE_STARTS) and os.access(file, os.X_OK):
        return False
    is_marked = any(mark in start.lower() for mark in _GENERATED_MARKS)
    return bool(start) and not (ignored and is_marked and not is_secret(file))


def is_transient(file: str) -> bool:
    """Whether a real path outside any project lies in a temp folder, a cache or a device."""
    home = real_path(os.path.expanduser("~"))
    if is_within(file, home):
        return is_generated(slashed(file[len(home) :]))
    own = filter(None, map(os.environ.get, ("TMPDIR", "TEMP")))
    return any(is_within(file, real_path(one)) for one in (*_TRANSIENT_FOLDERS, *own))


def is_database(path: str) -> bool:
    """A database file, or its write-ahead log or journal."""
    name = _parts(path)[-1]
    for ending in _DATABASE_SIDE_FILES:
        name = name.removesuffix(ending)
    return name.endswith(_DATABASE_ENDINGS) and name != "thumbs.db"
