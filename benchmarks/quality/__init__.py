"""Every figure of docs/quality.md. Run `python -m benchmarks.quality --help`."""
