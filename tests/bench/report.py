"""A benchmark's figures, as Markdown and as JSON."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path


@dataclass
class Row:
    workload: str
    contender: str
    jobs: int
    timed_jobs: int  # fewer than `jobs` for a sample
    outputs: int  # of the timed jobs; the rest failed
    seconds: float  # the median, scaled to all the jobs
    runs: list[float]
    differing: list[str]  # jobs whose output is not the first contender's
    skipped: str


@dataclass
class Figures:
    machine: str
    parallel: int
    corpus: str
    rows: list[Row] = field(default_factory=list)
    readings: dict[str, float] = field(default_factory=dict)  # each name ends with its unit
    failures: list[str] = field(default_factory=list)

    def ratio(self, row: Row, peer: str) -> float | None:
        """How many times faster than the peer the row is."""
        for other in self.rows:
            if (other.workload, other.contender) == (row.workload, peer) and other.seconds:
                return other.seconds / row.seconds if row.seconds else None
        return None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    def conditions(self) -> str:
        return f"{self.machine}; {self.parallel} jobs at once; {self.corpus}"

    def with_earlier(self, earlier: "Figures | None") -> "Figures":
        """Adds the earlier figures of whatever was not measured again. A workload is replaced
        whole, so that each ratio comes from one run."""
        if not earlier:
            return self
        measured = {row.workload for row in self.rows}
        kept = [row for row in earlier.rows if row.workload not in measured]
        return replace(self, rows=kept + self.rows, readings=earlier.readings | self.readings)


def load(path: Path) -> Figures:
    fields = json.loads(path.read_text())
    return Figures(**fields | {"rows": [Row(**row) for row in fields["rows"]]})


def format_ratio(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}x"


def remarks(row: Row) -> str:
    notes = []
    if row.timed_jobs < row.jobs:
        notes.append(f"scaled from a sample of {row.timed_jobs}")
    if row.outputs < row.timed_jobs:
        notes.append(f"{row.timed_jobs - row.outputs} failed")
    if row.differing:
        notes.append(f"**{len(row.differing)} outputs differ**, such as {row.differing[0]}")
    return f"skipped: {row.skipped}" if row.skipped else "; ".join(notes)


def markdown(figures: Figures) -> str:
    lines = [figures.conditions() + "."]
    if figures.rows:
        lines += ["", "| List | Jobs | Contender | Seconds | Runs | vs process | vs pool | Notes |",
                  "|---|--:|---|--:|--:|--:|--:|---|"]
    for row in figures.rows:
        cells = [row.workload, row.jobs, row.contender, f"{row.seconds:.3f}" if row.runs else "",
                 len(row.runs), format_ratio(figures.ratio(row, "process")),
                 format_ratio(figures.ratio(row, "pool")), remarks(row)]
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    if figures.readings:
        lines += ["", "| Reading | Value |", "|---|--:|"]
        lines += [f"| {name} | {value:.2f} |" for name, value in figures.readings.items()]
    return "\n".join(lines + [f"\n**Failed:** {failure}" for failure in figures.failures])
