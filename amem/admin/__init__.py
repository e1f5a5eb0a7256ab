"""Looking after a home: status, doctor, purge, sweep, settings and host setup."""
