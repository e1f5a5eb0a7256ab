"""`amem source`"""

from amem.cli.base import Group

source = Group("source", {}, help="Follow feeds, GitHub notifications and a calendar.")
