"""The routes behind the console's pages."""

from fastapi import APIRouter

from amem.web.console import attention, decisions, inbox, machines, notes, tasks

ROUTERS: tuple[APIRouter, ...] = tuple(page.router for page in (inbox, tasks, notes, decisions, attention, machines))
