"""What agent hosts call. Hooks always exit 0, and their warm paths import very little."""
