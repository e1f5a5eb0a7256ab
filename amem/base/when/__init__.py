"""The one grammar for dates, spans and hours as people write them. docs/dates.md describes it."""
