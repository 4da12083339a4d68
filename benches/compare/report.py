"""The results as Markdown tables and a chart."""

import statistics
from html import escape

# The work, what it is compared with, and how many times as fast it must be.
THREADS = [("scan --threads 2", "scan --threads 1", 1.7)]
FRAMER = [("scan --threads 1", "framer alone", 1 / 3)]
COPILOT = [
    ("scan", "JSON.parse", 20),
    ("scan --detail full", "JSON.parse", 8),
    ("export", "JSON.parse", 5),
]
CLAUDE = [("scan", "tokscale", 8), ("scan --detail full", "franken", 6)]
MOST_MEGABYTES = 64

CHARTED = ["scan", "scan --detail full", "export", "JSON.parse", "orjson", "tokscale", "franken"]


def table(title, head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def verdict(is_met):
    return "hit" if is_met else "**miss**"


def label(name):
    return f"`{name}`" if name in CHARTED[:4] or name.startswith("scan") else name


def targets_of(store):
    if store.is_one_file:
        return ([] if store.is_huge else COPILOT) + FRAMER + THREADS
    if store.agent == "claude-code":
        is_of_small_files = store.size < 100_000 * len(store.files)
        return ([] if is_of_small_files else CLAUDE) + THREADS
    return []


def target_rows(store, commands):
    for work, against, least in targets_of(store):
        if work in commands and against in commands:
            ours, theirs = commands[work], commands[against]
            ratio = 0 if ours.failure or theirs.failure else theirs.seconds / ours.seconds
            figure, outcome = (
                (f"{ratio:.2f}×", verdict(ratio >= least)) if ratio else ("", "**failed**")
            )
            yield [store.name, label(work), label(against), figure, f"{least:.2g}×", outcome]
    if (scan := commands.get("scan")) and not scan.failure:
        memory = [f"{scan.peak:.0f} MB", f"under {MOST_MEGABYTES} MB"]
        yield [store.name, "`scan`", "peak memory", *memory, verdict(scan.peak < MOST_MEGABYTES)]


def time_row(store, name, command):
    start = [f"{store.name}, {store.size / 1e6:,.0f} MB", label(name)]
    if command.failure:
        return [*start, f"failed: {' '.join(command.failure.split())}", "", "", ""]
    start[1] += f" ({command.note})" if command.note else ""
    speed, runs = store.size / command.seconds / 1e6, len(command.times)
    return [
        *start,
        f"{command.seconds * 1e3:,.0f}",
        f"{speed:,.0f}",
        f"{command.peak:,.0f}",
        str(runs),
    ]


def stores(results):
    targets = [row for store, commands in results for row in target_rows(store, commands)]
    times = [time_row(store, *item) for store, commands in results for item in commands.items()]
    return [
        table("Targets", ["Store", "Work", "Against", "Result", "Target", "Outcome"], targets),
        table("Times", ["Store", "Reader", "Median ms", "MB/s", "Peak MB", "Runs"], times),
    ]


def empty(commands):
    rows = [[f"`{name}`", it.failure or f"{it.seconds * 1e3:.1f}"] for name, it in commands.items()]
    return table("An empty home", ["Command", "Median ms"], rows)


def families(results):
    rows, speeds = [], {}
    for name, result in results.items():
        if isinstance(result, str):
            rows.append([name, "", "", "", result])
            continue
        counts, *scans = result
        if failure := "".join(it.failure for it in scans):
            rows.append([name, "", "", "", failure])
        else:
            size = counts["bytes"]
            speeds[name] = [size / counts["messages"], *(size / it.seconds / 1e6 for it in scans)]
    medians = [statistics.median(column) for column in zip(*speeds.values(), strict=True)]
    measured = []
    for name, figures in sorted(speeds.items(), key=lambda item: item[1][1]):
        is_slow = any(figures[at] < medians[at] / 3 for at in [1, 2])
        note = "**under a third of the median**" if is_slow else ""
        measured.append([name, *(f"{it:,.0f}" for it in figures), note])
    head = ["Format", "Bytes a message", "Summary MB/s", "Full MB/s", "Note"]
    return table("Formats, on one thread", head, measured + rows)


def chart(results):
    """A bar for each reader's time. Each store has its own scale."""
    marks, top = [], 0
    for store, commands in results:
        names = [name for name in CHARTED if name in commands and not commands[name].failure]
        times = {name: commands[name].seconds for name in names}
        if "JSON.parse" not in times:
            continue
        top += 30
        title = escape(f"{store.name}, {store.size / 1e6:,.0f} MB")
        marks.append(f'<text x="12" y="{top}" font-weight="bold">{title}</text>')
        for name, seconds in times.items():
            top += 19
            width = max(1, round(460 * seconds / max(times.values())))
            colour = "#1f6feb" if name in CHARTED[:3] else "#9aa4af"
            marks += [
                f'<text x="150" y="{top}" text-anchor="end">{name}</text>',
                f'<rect x="158" y="{top - 12}" width="{width}" height="14" fill="{colour}"/>',
                f'<text x="{164 + width}" y="{top}">{seconds * 1e3:,.0f} ms</text>',
            ]
    size = f'width="700" height="{top + 16}"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        "<title>Time to read each store: agentscroll in blue, other readers in grey</title>",
        f'<rect {size} fill="#fff"/>',
    ]
    return "\n".join([*head, *marks, "</svg>\n"])
