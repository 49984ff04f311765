# An Ansible callback that writes a line of JSON for each task on each host, and one for the outputs.
import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "stackorder_report"

    def _write(self, entry, variable="STACKORDER_ANSIBLE_REPORT"):
        with open(os.environ[variable], "a", encoding="utf-8") as report:
            report.write(json.dumps(entry, default=str) + "\n")

    def _task(self, result, state):
        host, task, _ = _parts(result)
        self._write({"host": host.get_name(), "task": task.get_name(), "state": state})

    def _note_sensitive(self, stats):
        sensitive = {name: value for name, value in stats.items() if str(name).startswith("_")}
        if sensitive:
            self._write(sensitive, "STACKORDER_ANSIBLE_SENSITIVE")

    def v2_runner_on_ok(self, result):
        # A playbook that is stopped never gets to its stats.
        self._note_sensitive(_parts(result)[2].get("ansible_stats", {}).get("data", {}))
        self._task(result, "changed" if _parts(result)[2].get("changed") else "ok")

    def v2_runner_on_skipped(self, result):
        values = _parts(result)[2]
        # A task that cannot be checked is skipped too, but not for its condition.
        untried = any(
            "check mode" in str(each.get("msg", "")) or each.get("changed")
            for each in [values] + [item for item in values.get("results", []) if hasattr(item, "get")]
        )
        self._task(result, "untried" if untried else "ok")

    def v2_playbook_on_stats(self, stats):
        for each in stats.custom.values():
            self._note_sensitive(each)
        self._write({"outputs": stats.custom.get("_run", {})})


def _parts(result):
    if hasattr(result, "result"):
        return result.host, result.task, result.result
    return result._host, result._task, result._result
