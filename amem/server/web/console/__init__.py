"""The routes behind the console's pages."""

from fastapi import APIRouter

from amem.server.web.console import attention, decisions, focus, inbox, learned, machines, notes, tasks

_PAGES = inbox, tasks, notes, learned, decisions, attention, focus, machines
ROUTERS: tuple[APIRouter, ...] = tuple(page.router for page in _PAGES)
