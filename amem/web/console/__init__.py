"""The routes behind the console's pages."""

from fastapi import APIRouter

ROUTERS: tuple[APIRouter, ...] = ()
