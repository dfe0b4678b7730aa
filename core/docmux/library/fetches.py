"""Which sources may use the network, and a server's fetching in the background."""

import os
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

from docmux.config.urls import with_secrets
from docmux.errors import DocmuxError, explain, log
from docmux.fetching.failures import Failures
from docmux.fetching.fetchers import Fetchers
from docmux.fetching.store import key_from, key_of
from docmux.library.indexing import Change
from docmux.library.library import LiveLibrary
from docmux.mounts.tracker import Tracker
from docmux.sources.remote import Copy, FetchTask, without_secrets

AT_ONCE = 4
"""How many fetches run at a time. Slow ones must not take all the threads of the job queue."""
RECHECK_SECONDS = 600
"""A task that finds its copy fresh makes no request, so this can be much shorter than `refresh`."""
MIN_SECONDS = 3
RETRY_SECONDS = (60, 600, 3600, 6 * 3600)


@dataclass(eq=False)
class _Schedule:
    task: FetchTask
    tracker: Tracker
    due: float = 0
    failures: int = 0


class Fetches:
    """Runs the sources' fetch tasks as they fall due."""

    def __init__(self, library: LiveLibrary, fetchers: Fetchers) -> None:
        self._library, self._fetchers = library, fetchers
        self._schedules: dict[tuple[Tracker, str, str], _Schedule] = {}
        self._running: list[_Schedule] = []
        self._recalled: WeakKeyDictionary[Tracker, dict[str, str]] = WeakKeyDictionary()
        """The failures that were last read from disk. A source may know of others, which could not be saved."""
        self._news = fetchers.news()
        self._planned: dict[Tracker, float] = {}
        """The `_scan_times` that the schedules were made from."""
        self._updating = threading.Lock()
        self.recall()

    def recall(self) -> None:
        """Have each source say why its fetches last failed, in whichever process that was."""
        for tracker in filter(_may_fetch, self._library.trackers):
            mount, failures = tracker.mount, self._failures_of(tracker).read()
            if mount.declared.remote:
                reasons = {mount.name: failures[0].reason} if failures else {}
            else:
                if failures and mount.scanned:
                    # A package may have been removed or upgraded since.
                    current = {(each.name, each.version) for each in self.tasks(tracker)}
                    failures = [each for each in failures if (each.task, each.version) in current]
                reasons = {each.task: each.reason for each in failures}
            known = self._recalled.get(tracker, {})
            self._recalled[tracker] = reasons
            for name in known.keys() - reasons.keys():
                mount.fetch_failures.pop(name, None)
            mount.fetch_failures.update(reasons)
            if mount.declared.remote and mount.error and reasons != known:
                mount.reopen()  # So that its error gives the new reason.

    def tasks(self, tracker: Tracker, by_command: bool = False) -> Sequence[FetchTask]:
        """A source's fetch tasks. One with no `url` has none until it has been scanned.

        A command such as `sync` trusts the addresses in any config, since the user has asked for them.
        """
        mount, declared = tracker.mount, tracker.mount.declared
        if remote := declared.remote:

            def fetch() -> Copy:
                has_failed = mount.name in mount.fetch_failures
                return self._fetchers.fetch(with_secrets(remote, declared.trusted), again=has_failed)

            return [FetchTask(mount.name, declared.settings.version or remote.ref, fetch)]
        try:
            return list(mount.source.fetch_tasks(by_command or declared.trusted)) if mount.scanned else []
        except Exception as error:
            mount.fetch_failures[mount.name] = explain(error, "listing what to fetch")
            return []

    def run(self, tracker: Tracker, task: FetchTask) -> Copy | DocmuxError:
        """Do a task now, and have its source serve the copy or say why there is none."""
        mount = tracker.mount
        outcome: Copy | DocmuxError
        try:
            outcome = task.run()
            mount.fetch_failures.pop(task.name, None)
        except Exception as error:
            outcome = DocmuxError(explain(error, f"fetching {task.name}"))
            mount.fetch_failures[task.name] = str(outcome)
        reason = without_secrets(str(outcome)) if isinstance(outcome, DocmuxError) else ""
        # A `url`'s failure is kept under no name, as each config may give it a different one.
        name = "" if mount.declared.remote else task.name
        self._failures_of(tracker).note(name, task.version, reason)
        if mount.declared.remote:
            self._take_copy(tracker)
            tracker.fetch_ended()
        return outcome

    def tick(self) -> None:
        """See whether anything is due. This must be quick, so it leaves the work to a job."""
        has_work = self._fetchers.news() != self._news or self._scan_times() != self._planned or self._due()
        if has_work and self._updating.acquire(blocking=False):
            self._library.later(self._update)

    def _failures_of(self, tracker: Tracker) -> Failures:
        mount = tracker.mount
        if remote := mount.declared.remote:
            return Failures(self._fetchers.cache, key_of(remote))
        return Failures(self._fetchers.cache, key_from(mount.name, os.path.realpath(mount.settings.path)))

    def _is_allowed(self, tracker: Tracker) -> bool:
        """Whether it may be fetched without `docmux sync`. A `url` may not if its config was found, not named."""
        declared = tracker.mount.declared
        return declared.trusted if declared.remote else self._library.downloads(tracker.mount).is_allowed

    def _scan_times(self) -> dict[Tracker, float]:
        """When each source that may fetch was last scanned, which is when its tasks can change."""
        scans = {each: each.mount.scan for each in self._library.trackers if _may_fetch(each)}
        return {tracker: scan.scanned if scan else 0 for tracker, scan in scans.items()}

    def _due(self) -> list[_Schedule]:
        """The tasks to start now. A source with nothing to serve yet goes before the guides of packages."""
        now, schedules = time.monotonic(), list(self._schedules.values())
        due = [each for each in schedules if each.due <= now and each not in self._running]
        return sorted(due, key=lambda each: not each.tracker.awaits_copy)[: AT_ONCE - len(self._running)]

    def _update(self) -> None:
        """Take up what other processes have fetched, bring the schedules up to date, and start what is due."""
        try:
            if (news := self._fetchers.news()) != self._news:
                self._news = news
                self.recall()
                for tracker in self._library.trackers:
                    self._take_copy(tracker)
            if (scans := self._scan_times()) != self._planned:
                self._planned = scans
                self.recall()
                self._plan(list(filter(self._is_allowed, scans)))
            for schedule in self._due():
                self._running.append(schedule)
                self._library.later(partial(self._run_scheduled, schedule))
        finally:
            self._updating.release()

    def _plan(self, trackers: list[Tracker]) -> None:
        known, self._schedules = self._schedules, {}
        for tracker in trackers:
            for task in self.tasks(tracker):
                key = tracker, task.name, task.version
                schedule = self._schedules[key] = known.get(key) or _Schedule(task, tracker)
                schedule.task = task
                if tracker.mount.error and not schedule.failures:
                    schedule.due = 0  # Its copy may have been deleted.

    def _run_scheduled(self, schedule: _Schedule) -> None:
        pause: float = RECHECK_SECONDS
        try:
            outcome = self.run(schedule.tracker, schedule.task)
            if isinstance(outcome, DocmuxError):
                log.warning("%s was not fetched: %s", schedule.task.name, outcome)
            if isinstance(outcome, DocmuxError) or outcome.partial:
                pause = RETRY_SECONDS[min(schedule.failures, len(RETRY_SECONDS) - 1)]
                schedule.failures += 1
            else:
                schedule.failures = 0
        finally:
            pause = min(pause, schedule.tracker.mount.settings.refresh)
            schedule.due = time.monotonic() + max(pause, MIN_SECONDS)
            self._running.remove(schedule)
            self.tick()

    def _take_copy(self, tracker: Tracker) -> None:
        """Have a source serve what has been fetched for it since it was opened."""
        mount = tracker.mount
        if remote := mount.declared.remote:
            if not mount.error and self._fetchers.cached(remote) == mount.copy:
                return
            kind = mount.type
            mount.reopen()
            if mount.type is not kind:
                # Its plugin may have tools to offer now.
                self._library.announce(Change("sources"))
        if tracker.started_at and (remote or mount.may_fetch):
            tracker.notice()


def _may_fetch(tracker: Tracker) -> bool:
    return bool(tracker.mount.declared.remote) or tracker.mount.may_fetch
