"""One game programmer's day, scripted and model-labelled, without sight of the judge or its word lists.

Windows names its windows as ActivityWatch reports them, by executable; the Linux machine of the early afternoon
names them as X11 does, by class. The judge's rules were fitted to this day, so its figures do not show how the
monitor does on unseen windows: third_day.py does. Do not edit the day to suit the monitor.
"""

from benchlib.working_day import Away, does, drift, rest, work

STARTS = "08:25"
MEETING = ("11:00", "11:30", "Saltmarsh team playtest")
NOTES = (
    ("decision", "Saltmarsh co-op uses client prediction with a 30 Hz server tick, and no lockstep"),
    ("finding", "The boat jitters for guests because buoyancy runs on render time, not on the physics step"),
    ("fail", "Prewarming every shader variant at boot added 40 seconds on the Steam Deck"),
    ("contract", "Demo players report bugs on the Steam forum and in Discord, and each gets a YouTrack ticket"),
    ("preference", "No allocations in per-frame code; say so when a change adds one"),
)


def edge(page):
    # Edge puts a zero-width space in its own name.
    return "msedge.exe", f"{page} - Work - Microsoft\u200b Edge"


def brave(page):
    return "brave.exe", f"{page} - Brave"


def rider(file):
    return "rider64.exe", f"Saltmarsh – {file}"


def unity(scene):
    return "Unity.exe", f"Saltmarsh - {scene} - Windows, Mac, Linux - Unity 2022.3.52f1 <DX11>"


def discord(channel, server):
    return "Discord.exe", f"#{channel} | {server} - Discord"


def teams(view):
    return "ms-teams.exe", f"{view} | Microsoft Teams"


def chromium(page):
    return "Chromium", f"{page} - Chromium"


def konsole(folder, program):
    return "konsole", f"{folder} : {program} — Konsole"


def linux_rider(file):
    return "jetbrains-rider", f"Saltmarsh – {file}"


GAME = "Saltmarsh.exe", "Saltmarsh"
LINUX_GAME = "Saltmarsh.x86_64", "Saltmarsh"
STEAM = "steamwebhelper.exe", "Steam"
PERFORCE = "p4v.exe", "saltmarsh_win, ssl:p4.lowtide.example:1666, gameplay - Helix P4V"
POWERSHELL = "WindowsTerminal.exe", "PowerShell"
SWITCHER = "explorer.exe", "Task Switching"
INBOX = "OUTLOOK.EXE", "Inbox - gameplay@lowtide.example - Outlook"
PATCH_NOTES = "WINWORD.EXE", "Demo update 0.9.4.docx - Word"
MUSIC = "foobar2000.exe", "Tycho - [Dive #01] A Walk  [foobar2000]"

_MORNING = [
    does("add", "Gameplay", daily="09:00-10:55"),
    does("add", "Deck", about="getting the Linux build to a steady 40 fps on the Steam Deck", cadence="sharp"),
    does("add", "Bug triage"),
    does("add", "Patch notes", about="the announcement and trailer for the demo update", cadence="gentle"),
    does("block", app="LeagueClientUx.exe"),
    does("block", title="Chess.com"),
    work(10, ("LockApp.exe", "Windows Default Lock Screen")),
    work(140, INBOX),
    work(90, ("OUTLOOK.EXE", "RE: Summer Sale discount and free weekend - Message (HTML)")),
    work(110, teams("Chat | Gameplay programmers")),
    rest(170, brave("Connections — The New York Times")),
    rest(130, brave("Eurogamer.net")),
    work(150, edge("Saltmarsh Demo Steam Charts · SteamDB")),
    work(120, edge("Nightly Win64 #2214 — TeamCity")),
    work(80, PERFORCE),
    Away("09:00"),
]

_GAMEPLAY = [
    work(100, edge("SM-812 Boat shakes for the second player in rough water - YouTrack")),
    work(20, MUSIC),
    work(320, rider("BuoyancyBody.cs")),
    work(5, SWITCHER),
    work(35, ("Unity.exe", "Reloading Domain (busy for {timer})...")),
    work(210, unity("Harbour")),
    work(150, edge("Snapshot Interpolation | Gaffer On Games")),
    work(380, edge("It IS Rocket Science! The Physics of Rocket League Detailed - YouTube")),
    drift(260, edge("Rocket League FUNNIEST Moments and Fails #148 - YouTube")),
    work(290, rider("BoatPrediction.cs")),
    work(60, ("Unity.exe", "Building Player (busy for {timer})...")),
    drift(45, brave("({unread}) Home / X")),
    work(240, GAME),
    work(130, edge("Rigidbody on a moving ship is driving me insane : r/Unity3D and 6 more pages")),
    work(110, discord("netcode-help", "Fish-Networking")),
    drift(190, discord("memes", "Tuesday Night Raiders")),
    work(180, rider("WaveSampler.cs")),
    work(170, edge("Sea of Thieves - 10 hours of sailing in a storm, no commentary - YouTube")),
    work(90, edge("Trochoidal wave - Wikipedia")),
    drift(140, edge("Mary Celeste - Wikipedia")),
    drift(230, edge("List of people who disappeared mysteriously at sea - Wikipedia")),
    work(260, rider("WaveSampler.cs")),
    work(75, edge("Seascape - Shadertoy")),
    does("pause", "10m"),
    rest(200, ("WhatsApp.exe", "WhatsApp")),
    rest(280, brave("Play Chess Online - Chess.com")),
    Away("10:20"),
    work(200, unity("StormTest")),
    does("say", "playing Valheim for a few minutes to compare how its boats feel to a passenger"),
    work(25, STEAM),
    work(360, ("valheim.exe", "Valheim")),
    work(220, rider("PassengerAnchor.cs")),
    work(70, ("EXCEL.EXE", "loot tables and fish prices.xlsx - Excel")),
    drift(310, brave("mechanical keyboard 75% for sale | eBay")),
    work(150, rider("BoatPredictionTests.cs")),
    work(15, ("unknown", "")),
    work(110, PERFORCE),
    drift(25, brave("Instagram")),
    work(90, teams("Chat | Level design")),
    Away("11:00"),
]

_PLAYTEST_AND_LUNCH = [
    work(180, teams("Saltmarsh team playtest")),
    work(30, ("steamwebhelper.exe", "Friends List")),
    work(620, GAME),
    work(160, edge("Playtest wall: fun / not fun - Miro")),
    work(240, teams("Saltmarsh team playtest")),
    Away("12:00"),
    does("say", "lunch break, back at one"),
    rest(140, brave("Thai food delivery | Deliveroo")),
    rest(560, brave("Watch Frieren: Beyond Journey's End - Crunchyroll")),
    rest(300, ("Balatro.exe", "Balatro")),
    Away("13:00"),
]

_DECK = [
    does("start", "Deck", duration="85m"),
    work(150, konsole("saltmarsh", "rsync")),
    work(120, konsole("(deck) steamdeck", "ssh")),
    work(30, ("steam", "Steam")),
    work(270, LINUX_GAME),
    work(300, ("qrenderdoc", "marsh_fog_frame4410.rdc - RenderDoc v1.35")),
    work(110, chromium("ProtonDB | Game Details for DREDGE")),
    work(140, chromium("Best settings for 40fps in Subnautica? : r/SteamDeck")),
    drift(280, chromium("AITA for skipping my sister's wedding over a dog? : r/AmItheAsshole")),
    work(260, linux_rider("VolumetricFog.hlsl")),
    work(220, chromium("DOOM (2016) - Graphics Study")),
    work(80, konsole("saltmarsh", "build-linux.sh")),
    drift(420, chromium("Rated Blitz game • Play • lichess.org")),
    work(200, ("gamescope", "Saltmarsh")),
    work(70, ("mpv", "stutter_before_after.mkv - mpv")),
    work(130, chromium("Elden Ring on Steam Deck: how Valve fixed the stutter | Digital Foundry")),
    work(90, chromium("Benchmarks | FlightlessMango")),
    work(60, ("Element", "Element | Linux game porting")),
    drift(150, ("TelegramDesktop", "Five-a-side Thursdays ({unread})")),
    work(240, linux_rider("ShaderWarmup.cs")),
    work(45, ("dolphin", "captures — Dolphin")),
    work(85, chromium("Steam Deck 64 GB - Valve Certified Refurbished")),
    work(50, chromium("Hardware request: second test device - Google Forms")),
    drift(360, chromium("Flats To Rent in Leith, Edinburgh | Rightmove")),
    work(170, ("libreoffice-calc", "frametimes.ods — LibreOffice Calc")),
    drift(200, ("kpat", "Klondike — KPatience")),
    work(160, LINUX_GAME),
    work(70, konsole("saltmarsh", "p4")),
    does("stop"),
    rest(190, chromium("Cryptic crossword No 29,950 | Crosswords | The Guardian")),
    Away("14:40"),
]

_TRIAGE = [
    does("start", "Bug triage", duration="85m"),
    work(130, edge("Demo feedback - Agile Board - YouTrack")),
    work(170, edge("fell through the boat and lost ALL my fish :: Saltmarsh Demo General Discussions")),
    work(190, discord("bug-reports", "Saltmarsh")),
    work(80, edge("crab launches me into orbit lmao - Clipped with Medal.tv")),
    work(240, edge("this cozy fishing game is BROKEN (funny glitches) - YouTube")),
    work(200, unity("CrabBeach")),
    work(55, edge("saltmarsh infinite money trick | TikTok")),
    drift(400, edge("Explore - Find your favourite videos on TikTok")),
    work(180, rider("MerchantTrade.cs")),
    work(100, edge("Saltmarsh Demo - Speedrun.com")),
    does("say", "a streamer hit the save bug live, so I am going through the recording"),
    work(270, edge("COZY DEMOS ALL DAY !merch !socials - Twitch")),
    work(90, ("notepad++.exe", r"C:\Users\dev\Downloads\Player-prev.log - Notepad++")),
    work(230, ("devenv.exe", "crash.dmp (Debugging) - Microsoft Visual Studio")),
    drift(110, brave("Hibernian v Celtic LIVE: score and commentary - BBC Sport")),
    work(140, edge("SM-840 Save is empty after quitting during a storm - YouTrack")),
    work(65, edge("游戏闪退，存档没了 - Google Translate")),
    work(75, edge("Comments - Saltmarsh Demo - itch.io")),
    drift(40, brave("Hibernian v Celtic LIVE: score and commentary - BBC Sport")),
    work(210, rider("SaveWriter.cs")),
    work(40, POWERSHELL),
    drift(170, ("LeagueClientUx.exe", "League of Legends")),
    does("say", "taking five for a coffee"),
    rest(240, brave("Discover - Bluesky")),
    work(160, rider("SaveWriterTests.cs")),
    drift(270, STEAM),
    work(120, GAME),
    work(70, PERFORCE),
    does("stop"),
    Away("16:15"),
]

_ANNOUNCEMENT = [
    does("start", "Patch notes", duration="80m"),
    work(280, PATCH_NOTES),
    work(130, edge("Steam :: Stardew Valley :: 1.6 Update Patch Notes")),
    work(70, edge("Fish puns - Search")),
    work(90, ("obs64.exe", "OBS 31.0.1 - Profile: Trailer - Scenes: Capture")),
    work(190, GAME),
    work(250, ("Resolve.exe", "DaVinci Resolve - Storm teaser")),
    work(120, edge("Royalty-free sea shanty music | Epidemic Sound")),
    work(85, edge("DAVE THE DIVER - Official Launch Trailer - YouTube")),
    drift(540, edge("I Ate Only Petrol Station Food For 7 Days - YouTube")),
    work(200, PATCH_NOTES),
    work(60, edge("Meme Generator - Imgflip")),
    work(80, edge("Saltmarsh (@saltmarsh.example) — Bluesky")),
    drift(220, brave("Cheap flights from Edinburgh to Lisbon | Skyscanner")),
    drift(130, brave("Lisbon · Stays · Airbnb")),
    work(50, ("ApplicationFrameHost.exe", "Media Player")),
    work(110, edge("Video details - YouTube Studio")),
    does("pause", "5m"),
    rest(220, brave("Duolingo - The world's best way to learn Portuguese")),
    work(230, edge("Steamworks - Edit Event: Calmer seas")),
    drift(330, ("Balatro.exe", "Balatro")),
    work(120, PATCH_NOTES),
    work(100, teams("Chat | Community and marketing")),
    does("stop"),
    work(70, INBOX),
    rest(180, brave("One-pot dhal recipe | Good Food")),
]

DAY = [*_MORNING, *_GAMEPLAY, *_PLAYTEST_AND_LUNCH, *_DECK, *_TRIAGE, *_ANNOUNCEMENT]
