"""Views over notes and what a checkout shows: scan, health, handoff and playbook."""
