"""One backend engineer's day, scripted and model-labelled, without sight of the judge or its word lists.

The morning's windows are named as X11 names them, and the afternoon's as macOS does. Do not edit the day to suit
the monitor: add another.
"""

from typing import Any, Literal, NamedTuple

# A break is rest that the user chose, outside any profile or under a pause. Drift is what they would want told.
Label = Literal["work", "break", "drift"]

STARTS = "08:35"
MEETING = ("11:30", "12:00", "Payments weekly sync")
NOTES = (
    ("decision", "Invoices move from MySQL to Postgres by logical replication, with no downtime"),
    ("finding", "Stripe retries webhooks for three days, so the handlers must be idempotent"),
    ("fail", "Refreshing the Twitch OAuth token in each worker hit the rate limit"),
    ("contract", "Creator payouts read their revenue from the YouTube Analytics and Twitch Helix APIs"),
    ("preference", "Keep answers short, and show the diff first"),
)


class Stretch(NamedTuple):
    """One window in front. In a title, {unread} is a count that grows and {timer} is minutes and seconds."""

    label: Label
    seconds: int
    app: str
    title: str

    def title_after(self, seconds: int) -> str:
        return self.title.format(unread=2 + seconds // 35, timer=f"{seconds // 60:02}:{seconds % 60:02}")


class Action(NamedTuple):
    """A call of `memory.focus`."""

    method: str
    arguments: tuple[str, ...]
    options: dict[str, Any]


class Away(NamedTuple):
    """Nobody is observed until that time of day."""

    until: str


def work(seconds, window):
    return Stretch("work", seconds, *window)


def rest(seconds, window):
    return Stretch("break", seconds, *window)


def drift(seconds, window):
    return Stretch("drift", seconds, *window)


def does(method, *arguments, **options):
    return Action(method, arguments, options)


def firefox(page):
    return "firefox", f"{page} — Mozilla Firefox"


def chrome(page):
    return "Google-chrome", f"{page} - Google Chrome"


def code(file):
    return "Code", f"{file} - payouts - Visual Studio Code"


def shell(title="dev@tower: ~/src/payouts"):
    return "Gnome-terminal", title


def mac_chrome(page):
    return "Google Chrome", f"{page} - Google Chrome - Work"


def safari(page):
    return "Safari", page


def mac_code(file):
    return "Code", f"{file} — payouts"


def iterm(title="payouts (-zsh)"):
    return "iTerm2", title


SLACK = "Slack", "payments-eng (Channel) - Northwind - {unread} new items - Slack"
SPOTIFY = "Spotify", "Nils Frahm - Says"

_ARRIVING = [
    does("add", "Coding", daily="09:00-11:20"),
    does("add", "Migration", about="moving the invoices table from MySQL to Postgres", cadence="sharp"),
    does("add", "Writing", about="the design doc for creator payouts", cadence="gentle"),
    does("add", "Review"),
    does("block", app="steam"),
    work(180, ("thunderbird", "Inbox - dev@northwind.example - Mozilla Thunderbird")),
    work(120, ("thunderbird", "Write: Re: Netflix invoice for November is overdue - Thunderbird")),
    work(200, SLACK),
    rest(150, firefox("Hacker News")),
    rest(120, firefox("Berlin - BBC Weather")),
    rest(100, firefox("Wordle — The New York Times")),
    work(90, chrome("Northwind - Calendar - Week of March 9, 2026")),
    work(240, chrome("PAY board - Agile board - Jira")),
    work(40, ("Org.gnome.Nautilus", "Downloads")),
    Away("09:00"),
]

_CODING = [
    work(45, shell()),
    work(20, SPOTIFY),
    work(420, code("youtube_client.py")),
    work(5, SLACK),
    work(150, code("● youtube_client.py")),
    work(200, firefox("Reports: Query | YouTube Analytics and Reporting APIs | Google for Developers")),
    *[work(10, code("● youtube_client.py")), work(5, shell()), work(10, firefox("Quickstart - HTTPX"))] * 5,
    work(130, shell("pytest -x tests/test_youtube_client.py [{timer}]")),
    work(160, firefox("python - httpx.ReadTimeout only when run under pytest-asyncio - Stack Overflow")),
    work(170, firefox("How do you all handle token refresh across several workers? : r/Python")),
    work(240, firefox("Reference | Twitch Developers")),
    work(120, firefox("Console | Twitch Developers")),
    work(300, code("twitch_revenue.py")),
    work(60, ("Postman", "Get Extension Analytics - Twitch Helix")),
    work(5, firefox("New Tab")),
    drift(70, firefox("({unread}) YouTube")),
    drift(300, firefox("({unread}) I Survived 50 Hours In Antarctica - YouTube")),
    drift(150, firefox("Funniest Cat Fails of the Year 😹 Try Not To Laugh - YouTube")),
    work(360, code("● twitch_revenue.py")),
    work(140, SLACK),
    work(420, firefox("({unread}) Łukasz Langa - Thinking In Coroutines - PyCon 2016 - YouTube")),
    work(10, firefox("YouTube")),
    work(15, firefox("oauth pkce explained - YouTube")),
    work(260, firefox("OAuth 2.0 and OpenID Connect (in plain English) - YouTube")),
    work(200, firefox("Simple Made Easy - Rich Hickey (2011) - YouTube")),
    work(280, code("token_store.py")),
    work(
        210,
        firefox(
            "Keeping Netflix Reliable Using Prioritized Load Shedding | by Netflix Technology Blog | Netflix TechBlog"
        ),
    ),
    work(150, firefox("Timeouts, retries and backoff with jitter | Hacker News")),
    work(15, firefox("lofi hip hop radio 📚 beats to relax/study to - YouTube")),
    work(330, ("jetbrains-pycharm", "payouts – retry.py")),
    work(110, firefox("Pythonのasyncioでレート制限を実装する #Python - Qiita")),
    work(90, ("Zeal", "asyncio.Semaphore - Zeal")),
    work(80, ("Ledgerscope", "batch 4471")),
    work(70, ("Gnome-calculator", "Calculator")),
    work(60, ("KeePassXC", "Work.kdbx - KeePassXC")),
    drift(200, firefox("AITA for refusing to go to my sister's wedding? : r/AmItheAsshole")),
    drift(120, firefox("({unread}) Home / X")),
    work(240, code("test_reddit_ads_import.py")),
    work(150, shell("✳ Fix flaky payout test")),
    work(120, ("discord", "#help | FastAPI - Discord")),
    work(100, firefox("Netflix/conductor: Conductor is a microservices orchestration engine. · GitHub")),
    work(90, firefox("Amazon SQS visibility timeout - Amazon Simple Queue Service")),
    drift(90, ("steam", "Steam")),
    work(300, code("● retry.py")),
    work(120, firefox("Game day: payouts failover runbook - Engineering - Confluence")),
    work(180, chrome("Retry token refresh with jitter by dev · Pull Request #812 · northwind/payouts · GitHub")),
    Away("11:30"),
]

_MIDDAY = [
    work(600, ("zoom", "Zoom Meeting")),
    work(240, chrome("Payments weekly sync - notes - Google Docs")),
    work(150, chrome("Creator payouts launch teaser (unlisted) - YouTube")),
    work(90, chrome("Northwind (@northwind) • Instagram photos and videos")),
    work(720, chrome("Meet – kqv-hzrt-wpa")),
    rest(120, firefox("Pizza bestellen in Berlin | Lieferando.de")),
    does("pause", "50m"),
    rest(900, firefox("Netflix")),
    rest(240, firefox("Bundesliga - Spieltag, Ergebnisse und Tabelle - kicker")),
    Away("13:00"),
]

_MIGRATION = [
    does("start", "Migration", duration="90m"),
    work(40, ("Finder", "Downloads")),
    work(60, ("Slack", "db-migration (Channel) - Northwind - Slack")),
    work(400, mac_code("0042_invoices_to_postgres.sql")),
    work(240, ("TablePlus", "staging : billing : invoices")),
    work(260, safari("PostgreSQL: Documentation: 17: Chapter 29. Logical Replication")),
    *[work(15, iterm("psql")), work(5, ("TablePlus", "staging : billing : invoices")), work(10, mac_code("cast.load"))]
    * 6,
    work(200, iterm("pgloader — {timer} elapsed")),
    work(190, mac_chrome("Anyone moved 2 TB off MySQL with no downtime? : r/PostgreSQL")),
    work(180, mac_chrome("Why Uber Engineering Switched from Postgres to MySQL (2016) | Hacker News")),
    work(330, mac_chrome("Debezium CDC tutorial: stream changes with Kafka Connect - YouTube - Audio playing")),
    work(140, mac_chrome("Миграция с MySQL на PostgreSQL без простоя / Хабр")),
    work(100, mac_chrome("대용량 테이블 무중단 이관기 | 우아한형제들 기술블로그")),
    work(120, mac_chrome("Replica lag - Databases - Dashboards - Grafana")),
    work(15, ("Music", "Music")),
    work(90, mac_chrome("The day our sequence ran out : r/ExperiencedDevs")),
    drift(240, mac_chrome("Amazon.com: Sony WH-1000XM5 Wireless Noise Canceling Headphones : Electronics")),
    drift(120, mac_chrome("Lisbon · Stays · Airbnb")),
    work(380, mac_code("verify_row_counts.py")),
    work(80, mac_chrome("Dev on X: “TIL that sequences are not replicated by Postgres logical replication” / X")),
    work(70, ("Mail", "Inbox – {unread} unread")),
    work(60, ("Docker Desktop", "Containers - Docker Desktop")),
    work(50, ("Tunnelblick", "")),
    does("say", "I am watching the vendor's live stream on Twitch about their replication tool"),
    work(420, mac_chrome("datafathom - Twitch - Audio playing")),
    work(300, mac_code("cutover.md")),
    drift(10, mac_chrome("Instagram")),
    work(200, iterm("psql")),
    drift(210, mac_chrome("【猫】子猫が初めてお風呂に入った結果www - YouTube - Audio playing")),
    work(420, mac_code("0043_reset_sequences.sql")),
    work(120, ("Claude", "Claude")),
    does("stop"),
    rest(150, safari("The Guardian | News, sport and opinion")),
    rest(100, ("Messages", "Mum")),
    Away("14:50"),
]

_WRITING = [
    does("start", "Writing", duration="60m"),
    work(600, mac_chrome("Creator payouts: design - Google Docs")),
    work(160, ("Figma", "Payout states")),
    work(170, mac_chrome("YouTube partner earnings overview - YouTube Help")),
    work(130, mac_chrome("When am I getting paid? - Twitch Help")),
    work(120, mac_chrome("How TikTok Creator Rewards are paid | TikTok Help Center")),
    work(140, mac_chrome("My payout is three weeks late, is this normal? : r/PartneredYoutube")),
    work(150, ("Preview", "SEPA Credit Transfer Rulebook.pdf – Page {unread} of 142")),
    work(90, safari("Kleinunternehmerregelung (Deutschland) – Wikipedia")),
    work(240, ("Obsidian", "open questions - work - Obsidian v1.8.9")),
    work(120, ("Pomodoro", "{timer} – Focus")),
    drift(200, safari("Play Chess Online - Chess.com")),
    drift(180, safari("List of unusual deaths - Wikipedia")),
    work(480, mac_chrome("Creator payouts: design - Google Docs")),
    work(110, ("Slack", "Finance lead (DM) - Northwind - Slack")),
    work(130, ("Microsoft Excel", "Gaming creators revenue Q1")),
    drift(240, ("TV", "Severance")),
    work(300, mac_chrome("Creator payouts: design - Google Docs")),
    does("stop"),
    Away("16:00"),
]

_REVIEWING = [
    does("start", "Review", duration="55m"),
    work(360, mac_chrome("Add Spotify podcast revenue · Pull Request #815 · northwind/payouts")),
    work(200, mac_code("spotify_client.py (Working Tree) (spotify_client.py)")),
    work(120, mac_chrome("Rate Limits | Spotify for Developers")),
    work(150, mac_chrome("Shopping cart: fix the deal of the day discount · Pull Request #2290 · northwind/store")),
    work(90, mac_chrome("Checkout - Northwind Store (staging)")),
    work(100, mac_chrome("Graph API Reference - Facebook Login - Meta for Developers")),
    drift(260, mac_chrome("xQc - Twitch - Audio playing")),
    work(280, iterm("git diff main...spotify-revenue")),
    work(110, mac_chrome("amem")),
    work(120, ("Linear", "PAY-431 Reels and Shorts bonuses are counted twice")),
    *[drift(20, mac_chrome("TikTok - Make Your Day")), work(15, mac_code("bonus.py"))] * 4,
    work(240, mac_code("bonus.py")),
    drift(170, mac_chrome("Real Madrid 2-1 Barcelona: resumen, goles y resultado | Marca")),
    drift(150, ("Minecraft", "Minecraft 1.21.4 - Singleplayer")),
    work(330, mac_chrome("Inbox ({unread}) - dev@northwind.example - Northwind Mail")),
    work(200, ("Slack", "Huddle: #payments-eng - Northwind - Slack")),
    does("stop"),
    work(240, ("Notion", "Standup notes")),
    work(180, mac_chrome("Postgres at the edge of its envelope - a talk from PGConf.EU - YouTube")),
    rest(200, mac_chrome("Easy weeknight ramen recipe - YouTube - Audio playing")),
    rest(90, ("Maps", "Maps")),
]

DAY = [*_ARRIVING, *_CODING, *_MIDDAY, *_MIGRATION, *_WRITING, *_REVIEWING]
