"""The tree that an event is about, and whether it is trusted."""

from __future__ import annotations

import os

from common import repository
from common.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Project:
    """The checkout around `cwd`, seen from a session that was started in `launch_dir`.

    `root` is its top (outside git: the launch folder if that holds `cwd`, else `cwd`). `main` is
    its main checkout, and `session_root` the top of the tree that the session was started in.
    All are real paths. Run and load nothing from a project that is not `trusted`.
    """

    def __init__(self, cwd: str, launch_dir: str = "", trusted_roots: Iterable[str] = ()) -> None:
        self.cwd = os.path.realpath(cwd)
        self.launch_dir = os.path.realpath(launch_dir) if launch_dir else self.cwd
        self.session_root = repository.find_root(self.launch_dir) or self.launch_dir
        self._listed = [os.path.realpath(os.path.expanduser(root)) for root in trusted_roots]
        top = repository.find_root(self.cwd)
        self.in_git = top is not None
        inside = is_within(self.cwd, self.session_root)
        self.root = top or (self.session_root if inside else self.cwd)
        self.main = repository.main_checkout(self.root)
        self.trusted = self._trusts_root(self.root)

    @property
    def name(self) -> str:
        return os.path.basename(self.main)

    @property
    def branch(self) -> str:
        return repository.branch(self.root)

    def trusts(self, path: str) -> bool:
        """Whether a file or folder belongs to a trusted tree. A clone nested in one does not."""
        real = os.path.realpath(path)
        inside = is_within(real, self.session_root)
        root = repository.find_root(real) or (self.session_root if inside else real)
        return self._trusts_root(root)

    def _trusts_root(self, root: str) -> bool:
        if root == self.session_root:
            return True
        main = repository.main_checkout(root)
        return main == repository.main_checkout(self.session_root) or any(
            is_within(folder, listed) for listed in self._listed for folder in (root, main)
        )
