"""Events that other services sign and send."""

from fastapi import APIRouter

router = APIRouter()
