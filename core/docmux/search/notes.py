"""What a reply says of its sources: which were not searched, and which have more to offer."""

from collections.abc import Sequence

from docmux.mounts.tracker import Tracker
from docmux.search.resolve import Question

NAMES_SHOWN = 8


def unready(question: Question) -> list[str]:
    """What was not searched, and why. Members that the call did not name share one line."""
    notes, names = [], []
    singled_out = [*(scope.tracker for scope in question.asked), *question.named]
    for tracker in filter(question.needs_index, dict.fromkeys(scope.tracker for scope in question.scopes)):
        member = tracker.mount.member
        if not member or tracker in singled_out:
            notes += _state_of(tracker)
        elif not tracker.built and (tracker in question.favoured or not question.names_a_package):
            names.append(member.name)
    return [*notes, f"Still being indexed, so not wholly searched: {some(names)}."] if names else notes


def other_versions(question: Question, answering: Tracker) -> list[str]:
    """A line if projects have different versions of the package that answers."""
    packages, package = question.packages, answering.mount.package
    if not package:
        return []
    alike = [each for each in packages.packages if each.is_version_of(package) and not each.is_nested]
    if len({each.version for each in alike}) < 2:
        return []
    versions = [
        f"{each.version} in {packages.project_of(each)} (source {packages.tracker(each).mount.prefix[:-1]})"
        for each in alike
    ]
    return [f"{package.name} is {' and '.join(versions)}."]


def cautions(question: Question) -> list[str]:
    """The `caution` of each member that the query surely names, or else of each source of members."""
    members = [each.trackers[0].mount.member for each in question.mentions if each.sure]
    lines = [f"{each.name}: {each.source.caution}" for each in members if each and each.source.caution]
    sources = [scope.tracker.mount for scope in question.asked if scope.tracker.mount.may_have_members]
    return lines or [each.source.caution for each in sources if not each.error and each.source.caution]


def some(names: Sequence[str], shown: int = NAMES_SHOWN) -> str:
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def _state_of(tracker: Tracker) -> list[str]:
    mount, snapshot = tracker.mount, tracker.snapshot
    source = f"Source {mount.label!r}"
    lines = [f"{source} may be out of date: {mount.warning}"] if mount.warning else []
    if tracker.error and tracker.awaits_copy:
        lines.append(f"{source} is still being fetched; search again shortly.")
    elif tracker.error:
        lines.append(f"{source} is unavailable: {tracker.error}")
    elif not (tracker.built and snapshot and snapshot.complete):
        done, total = tracker.progress()
        share = f" ({done:,} of {total:,} documents searched)" if done else ""
        lines.append(f"{source} is still being indexed{share}; search again shortly.")
    elif mount.package and not mount.package.on_disk.is_all_indexed:
        lines.append(f"{source} is too large to index whole; its exact names and phrases are still found.")
    return lines
