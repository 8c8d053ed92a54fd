"""Each public function here takes a `Setup`, and returns Markdown for one part of docs/performance.md."""
