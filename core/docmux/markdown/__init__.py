"""The one Markdown model that search, reads and selectors share."""
