"""The one grammar for dates, spans and hours as people write them. docs/search.md describes it."""
