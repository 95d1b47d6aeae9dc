"""A plausible payload for each event, for `hookbook try` and `hookbook new`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

_STOP = {"stop_hook_active": False, "last_assistant_message": "Done.", "background_tasks": []}
_AGENT = {"agent_id": "a1", "agent_type": "general-purpose"}
_TASK = {"task_id": "1", "task_subject": "Write tests", "task_description": "Cover app.py"}
_SWITCH = {"from_model": "one-model", "to_model": "another-model", "source": "command"}
_FORM = {"mcp_server_name": "demo", "mode": "form"}
_OUTPUT = {"stdout": "hello", "stderr": "", "interrupted": False}
_SCHEMA = {"type": "object", "properties": {"colour": {"type": "string"}}, "required": ["colour"]}


def fields(event: str, root: str, tools: Sequence[str] = ()) -> dict[str, Any]:
    """The fields that are particular to an event, for a project at `root`.

    A tool event is about Bash if `tools` allows that, and otherwise about the first of them.
    """
    readme = os.path.join(root, "README.md")
    call = _tool_call(tools, readme)
    table: dict[str, dict[str, Any]] = {
        "PreToolUse": call,
        "PreSkillShellCommand": {**call, "command_name": "deploy", "invoked_by": "user"},
        "PermissionRequest": call,
        "PermissionDenied": {**call, "reason": "Classifier unavailable"},
        "PostToolUse": {**call, "tool_response": _OUTPUT, "duration_ms": 20},
        "PostToolUseFailure": {**call, "error": "Exit code 1\nfailed", "is_interrupt": False},
        "PostToolBatch": {"tool_calls": [{**call, "tool_use_id": "t1", "tool_response": "hello"}]},
        "UserPromptSubmit": {"prompt": "Add a greeting to app.py"},
        "UserPromptExpansion": {"command_name": "deploy", "command_args": "", "prompt": "/deploy"},
        "MessageDisplay": {"index": 0, "final": True, "delta": "Done."},
        "Notification": {"notification_type": "permission_prompt", "message": "Claude needs you"},
        "Elicitation": {**_FORM, "message": "Which colour?", "requested_schema": _SCHEMA},
        "ElicitationResult": {**_FORM, "action": "accept", "content": {"colour": "blue"}},
        "Stop": _STOP,
        "StopFailure": {"error": "rate_limit"},
        "Interrupt": {"source": "user", "reason": "stop"},
        "SubagentStart": _AGENT,
        "SubagentStop": {**_AGENT, **_STOP},
        "TeammateIdle": {"teammate_name": "helper", "team_name": "team"},
        "TaskCreated": _TASK,
        "TaskCompleted": _TASK,
        "Setup": {"trigger": "init"},
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "other"},
        "InstructionsLoaded": {"file_path": readme, "load_reason": "session_start"},
        "ConfigChange": {
            "source": "project_settings",
            "file_path": os.path.join(root, ".claude", "settings.json"),
        },
        "CwdChanged": {"old_cwd": root, "new_cwd": root},
        "DirectoryAdded": {"directory": root, "source": "slash_command"},
        "FileChanged": {"file_path": readme, "event": "change"},
        "WorktreeCreate": {"name": "feat/login"},
        "WorktreeRemove": {"worktree_path": os.path.join(root, "gone")},
        "PreCompact": {"trigger": "manual"},
        "PostCompact": {"trigger": "manual", "compact_summary": "The greeting is in app.py."},
        "PreModelSwitch": _SWITCH,
        "PostModelSwitch": _SWITCH,
    }
    return table[event]


def _tool_call(tools: Sequence[str], file: str) -> dict[str, Any]:
    tool = "Bash"
    if tools and "Bash" not in tools:
        tool = tools[0].replace("*", "demo__search")  # a name for a prefix such as mcp__*
    inputs: dict[str, dict[str, Any]] = {
        "Edit": {"file_path": file, "old_string": "Shop", "new_string": "Store"},
        "Write": {"file_path": file, "content": "# Store\n"},
        "Read": {"file_path": file},
        "Grep": {"pattern": "Shop"},
    }
    return {"tool_name": tool, "tool_input": inputs.get(tool, {"command": "echo hello"})}
