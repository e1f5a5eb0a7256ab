"""One full-stack web developer's day, scripted and model-labelled, without sight of the judge or its word lists.

The office Mac names its windows as ActivityWatch reports them, with Chrome's and Safari's by the tab alone; the Linux
desktop at home names them as X11 does. The day is held out: do not edit it to suit the monitor, or the reverse.
"""

from benchlib.working_day import Away, does, drift, rest, work

STARTS = "08:45"
MEETING = ("11:15", "11:45", "Booking squad refinement")
NOTES = (
    ("decision", "Fernpaw stores appointments in UTC beside the clinic's time zone, and formats them in the client"),
    ("finding", "Owners who tap a clinic's link in Instagram or Facebook lose their session in the in-app browser"),
    ("fail", "Converting HEIC pet photos in the browser ran older iPhones out of memory"),
    ("contract", "The slots endpoint never offers a time when the vet is in surgery or on leave"),
    ("preference", "Write a failing spec before the fix, and keep pull requests small"),
)


def chrome(tab):
    return "Google Chrome", tab


def safari(tab):
    return "Safari", tab


def cursor(file):
    return "Cursor", f"{file} — fernpaw"


def ghostty(command):
    return "Ghostty", command


def slack(view):
    return "Slack", f"{view} - Fernpaw - Slack"


def firefox(page):
    return "firefox", f"{page} — Mozilla Firefox"


def linux_chrome(page):
    return "Google-chrome", f"{page} - Google Chrome"


def code(file):
    return "Code", f"{file} - fernpaw - Visual Studio Code"


def terminal(folder):
    return "Gnome-terminal", f"dev@tower: ~/src/{folder}"


INBOX = chrome("Inbox ({unread}) - dev@fernpaw.example - Fernpaw Mail")
BOOKING_PAGE = chrome("Book a visit | Elm Road Vets")
SIMULATOR = "Simulator", "iPhone 16 – iOS 18.2"
DATABASE = "TablePlus", "fernpaw local : fernpaw_development : public.appointments"
PET_PAGE = linux_chrome("Biscuit's profile | Fernpaw")

_ARRIVAL = [
    does("add", "Coding", daily="09:15-11:10"),
    does("add", "Login bug", about="owners being signed out when they book from a social app"),
    does("add", "Pet photos", about="photo upload and cropping on the pet profile", cadence="sharp"),
    does("add", "Reviews and docs", cadence="gentle"),
    does("block", title="Vinted"),
    work(10, ("loginwindow", "")),
    work(130, INBOX),
    work(120, slack("booking-squad (Channel)")),
    work(40, ("Calendar", "Calendar")),
    rest(210, safari("News, sport and opinion from the Guardian's UK edition | The Guardian")),
    rest(110, safari("Bristol (Bristol) weather - Met Office")),
    work(150, chrome("Issues — fernpaw — Sentry")),
    work(110, ("Linear", "My issues › Assigned")),
    work(70, ghostty("bin/dev")),
    Away("09:15"),
]

_CODING = [
    work(90, ("Linear", "BOOK-431 Slots are an hour out after the clocks change")),
    work(15, ("Music", "Music")),
    work(340, cursor("slot_finder.rb")),
    work(60, ghostty("bundle exec rspec spec/services")),
    work(140, chrome("ActiveSupport::TimeWithZone")),
    work(75, chrome("Daylight Saving Time 2026 in the United Kingdom")),
    work(260, cursor("slot_finder_spec.rb")),
    work(45, ghostty("✳ Slot generation across DST")),
    drift(70, chrome("Hacker News")),
    drift(330, chrome("I quit my job to restore a lighthouse | Hacker News")),
    work(130, ghostty("✳ Slot generation across DST")),
    work(110, DATABASE),
    work(190, chrome("Falsehoods programmers believe about time | Infinite Undo")),
    work(280, cursor("SlotPicker.tsx")),
    work(80, BOOKING_PAGE),
    work(70, ("Google Chrome", "DevTools - localhost:3000/elm-road/book")),
    drift(35, ("Messages", "Five-a-side")),
    work(150, cursor("SlotPicker.tsx")),
    work(120, chrome("Reserve a table - OpenTable")),
    work(170, ("Figma", "Booking flow v3")),
    work(20, ghostty("git push")),
    drift(240, chrome("Houses For Sale in Bedminster, Bristol | Rightmove")),
    drift(150, chrome("3 bedroom terraced house for sale in Chessel Street, Bristol, BS3")),
    work(85, chrome("Build slots in the clinic's zone · fernpaw/fernpaw@4be19c2")),
    does("pause", "10m"),
    rest(170, safari("Quick crossword No 17,424 | Crosswords | The Guardian")),
    rest(130, safari("Dashboard | Strava")),
    Away("10:25"),
    work(230, cursor("reminder_job.rb")),
    work(130, chrome("How do you test DST without losing your mind? : r/rails")),
    drift(280, chrome("AITA for refusing to swap seats on a ten hour flight? : r/AmItheAsshole")),
    work(210, cursor("reminder_job.rb")),
    work(65, chrome("Mailpit - localhost")),
    work(100, slack("support-escalations (Channel)")),
    drift(130, slack("telly-and-films (Channel)")),
    work(310, chrome("The Problem with Time & Timezones - Computerphile - YouTube")),
    drift(420, chrome("I rode the longest bus route in Britain - YouTube")),
    work(240, cursor("reminder_job_spec.rb")),
    work(10, ("Raycast", "")),
    work(150, chrome("Build slots in the clinic's zone · Pull Request #1873 · fernpaw/fernpaw")),
    Away("11:15"),
]

_MEETING = [
    work(520, chrome("Meet - Booking squad refinement")),
    work(330, chrome("Planning poker online | Booking squad")),
    work(280, ("Linear", "Booking › Cycle 41")),
    work(300, chrome("Meet - Booking squad refinement")),
    Away("11:48"),
]

_LOGIN_BUG = [
    does("start", "Login bug", duration="55m"),
    work(140, chrome("Session replay | PostHog")),
    work(110, chrome("Elm Road Vets (@elmroadvets) • Instagram photos and videos")),
    work(130, ("iPhone Mirroring", "iPhone Mirroring")),
    drift(200, chrome("Instagram")),
    work(250, cursor("sessions_controller.rb")),
    work(160, chrome("Set-Cookie header - HTTP | MDN")),
    work(120, chrome("ios - SameSite=Lax cookie dropped after redirect in WKWebView - Stack Overflow")),
    drift(110, chrome("harry potter - Why did nobody notice the name on the map? - Science Fiction & Fantasy")),
    work(170, SIMULATOR),
    does("say", "posting the booking link on our Facebook test page to try it from there"),
    work(190, chrome("({unread}) Facebook")),
    work(45, chrome("Sharing Debugger - Meta for Developers")),
    work(220, cursor("session_store.rb")),
    work(15, ("1Password", "Engineering — 1Password")),
    work(50, ghostty("kamal deploy -d staging")),
    drift(160, safari("Bristol City transfer news and rumours - BBC Sport")),
    work(140, SIMULATOR),
    drift(90, chrome("Order food in Bristol - Deliveroo")),
    work(110, slack("support-escalations (Channel)")),
    does("say", "off to lunch, then working from home"),
    rest(270, safari("Taskmaster | Channel 4")),
    does("stop"),
    Away("13:50"),
]

_PET_PHOTOS = [
    rest(140, firefox("Duolingo")),
    work(80, terminal("fernpaw")),
    does("start", "Pet photos", duration="90m"),
    work(100, linux_chrome("PET-88 Crop cuts the ears off in portrait photos")),
    work(310, code("PhotoCropper.tsx")),
    work(150, firefox("500+ Funny Dog Pictures | Download Free Images on Unsplash")),
    work(25, ("Org.gnome.Nautilus", "Downloads")),
    work(30, ("Eog", "greyhound-in-a-jumper.jpg")),
    work(120, ("Gimp", "[sleepy-kitten] (imported)-1.0 (RGB color 8-bit, 1 layer) 3024x4032 – GIMP")),
    work(130, PET_PAGE),
    drift(250, firefox("Huskies arguing with their owners for 8 minutes straight - YouTube")),
    drift(180, firefox("He waited all day for this 😭 #shorts - YouTube")),
    work(290, code("pet_photo.rb")),
    work(140, firefox("Active Storage Overview — Ruby on Rails Guides")),
    work(95, firefox("smartcrop attention picks the background · libvips/libvips · Discussion #3120")),
    work(35, terminal("fernpaw")),
    drift(50, firefox("({unread}) Discover — Bluesky")),
    work(200, code("● pet_photo.rb")),
    work(70, firefox("TypeScript: TS Playground - An online editor for exploring TypeScript and JavaScript")),
    work(60, firefox("Free Confetti Animations | LottieFiles")),
    drift(300, firefox("Gravel bikes | Canyon GB")),
    drift(120, firefox("Best gravel bikes 2026: tested and rated | BikeRadar")),
    work(240, code("PhotoCropper.test.tsx")),
    work(100, ("Chromium", "Playwright Test")),
    does("say", "tea break, ten minutes"),
    rest(190, ("Signal", "Signal")),
    rest(220, firefox("Daily puzzle • lichess.org")),
    Away("14:54"),
    work(260, code("photo_variants.rb")),
    work(90, linux_chrome("Squoosh")),
    drift(140, firefox("Rapha merino jersey | Vinted")),
    work(150, PET_PAGE),
    work(130, slack("design (Channel)")),
    drift(340, ("TelegramDesktop", "Lisbon in May")),
    drift(210, firefox("Cheap flights from Bristol to Lisbon | Skyscanner")),
    work(200, code("PhotoCropper.tsx")),
    work(55, terminal("fernpaw")),
    does("stop"),
    Away("15:40"),
]

_REVIEWS = [
    does("start", "Reviews and docs", duration="80m"),
    work(380, linux_chrome("Waiting list for cancelled slots · Pull Request #1869 · fernpaw/fernpaw")),
    work(30, linux_chrome("Ship It GIFs - Find & Share on GIPHY")),
    work(120, code("waiting_list.rb")),
    work(140, linux_chrome("Chaos Monkey day: what broke")),
    drift(230, firefox("Feed | LinkedIn")),
    work(260, linux_chrome("Bump vite from 6.1.0 to 6.2.1 by dependabot[bot] · Pull Request #1871 · fernpaw/fernpaw")),
    work(60, firefox('Vite on X: "Vite 6.2 is out" / X')),
    work(290, slack("Huddle: booking-squad")),
    work(170, linux_chrome("Excalidraw Whiteboard")),
    work(320, linux_chrome("Runbook: when the clocks change")),
    drift(25, firefox("Track your item | Royal Mail Group Ltd")),
    work(140, linux_chrome("Runbook: when the clocks change")),
    drift(560, firefox("GeoGuessr - Let's explore the world!")),
    work(110, linux_chrome("Fernpaw Reviews | Read Customer Service Reviews of fernpaw.example")),
    work(20, ("Spotify", "Khruangbin - Maria También")),
    work(210, code("CHANGELOG.md")),
    does("pause", "5m"),
    rest(200, firefox("Groceries - Tesco")),
    Away("16:41"),
    work(150, linux_chrome("Pet photos: new cropper demo | Loom")),
    drift(380, firefox("The Bear | Disney+")),
    work(130, slack("booking-squad (Channel)")),
    work(90, linux_chrome("Booking › Cycle 41")),
    does("stop"),
    rest(160, firefox("What's on | Watershed")),
]

DAY = [*_ARRIVAL, *_CODING, *_MEETING, *_LOGIN_BUG, *_PET_PHOTOS, *_REVIEWS]
