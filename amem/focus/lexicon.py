"""What the built-in judge knows of apps and sites. Entries are lower case, with | between them."""

BROWSERS = (
    "firefox|navigator|librewolf|waterfox|floorp|zen|chrome|chromium|brave|edge|msedge|safari|opera|vivaldi|arc|orion|"
    "epiphany|qutebrowser|browser"
)
CALLS = "zoom|zoom.us|teams|webex|facetime|google meet|meet|jitsi|jitsi meet|whereby|tuple|huddle"
CHAT = "slack|discord|mattermost|element|zulip|signal|telegram|telegramdesktop|whatsapp|messages|messenger|wechat|skype"
MAIL = (
    "mail|gmail|outlook|thunderbird|evolution|geary|mailspring|superhuman|fastmail|proton mail|calendar|google calendar"
)
MUSIC = "spotify|music|rhythmbox|youtube music|soundcloud|tidal|bandcamp|podcasts"
PLAYERS = "vlc|mpv|iina|quicktime|totem|celluloid|freetube|tv|kodi|plex"

TOOLS = (
    # Editors and terminals
    "code|vscode|vscodium|codium|cursor|windsurf|zed|sublime|vim|gvim|nvim|neovim|neovide|emacs|helix|kate|gedit|"
    "jetbrains|intellij|idea|pycharm|webstorm|goland|clion|rider|rubymine|phpstorm|rustrover|datagrip|xcode|simulator|"
    "android studio|visual studio|devenv|eclipse|rstudio|matlab|jupyterlab|spyder|terminal|iterm|iterm2|xterm|kitty|"
    "alacritty|wezterm|ghostty|konsole|foot|tilix|terminator|urxvt|warp|ptyxis|windowsterminal|powershell|pwsh|cmd|"
    # Around the code
    "postman|insomnia|bruno|dbeaver|tableplus|pgadmin|docker|gitkraken|sourcetree|fork|meld|wireshark|claude|chatgpt|"
    # Writing, reading and drawing
    "obsidian|logseq|notion|typora|notes|word|winword|excel|powerpoint|powerpnt|pages|numbers|keynote|libreoffice|"
    "soffice|scrivener|texstudio|zotero|evince|okular|zathura|preview|acrobat|figma|sketch|inkscape|gimp|blender|"
    "photoshop|illustrator|linear|jira"
)
WORK_SITES = (
    "github|gitlab|bitbucket|codeberg|stack overflow|stack exchange|server fault|super user|ask ubuntu|mdn|"
    "mdn web docs|pypi|npm|docs.rs|crates.io|go packages|read the docs|devdocs|microsoft learn|arxiv|google scholar|"
    "jira|confluence|linear|notion|figma|miro|overleaf|google docs|google sheets|google slides|google drive|grafana|"
    "datadog|sentry|kibana|jenkins|circleci|vercel|pagerduty|jupyterlab|hugging face|claude|chatgpt|gemini"
)
SEARCHES = "google search|google|duckduckgo|bing|kagi|kagi search|wikipedia|new tab"
# These are there to entertain. The next can be work or play, depending on the page.
PLAY_SITES = (
    "netflix|hulu|disney+|prime video|hbo max|max|apple tv+|paramount+|crunchyroll|twitch|kick|tiktok|instagram|9gag|"
    "imgur|buzzfeed|espn|chess.com|lichess.org|lichess|poki|wordle|tinder|steam|steam community"
)
MIXED_SITES = (
    "youtube|reddit|x|twitter|bluesky|mastodon|threads|facebook|linkedin|hacker news|lobsters|pinterest|bilibili|"
    "amazon.com|amazon|ebay|etsy|aliexpress"
)
GAMES = (
    "steam|steam app|steamwebhelper|epic games|battle.net|lutris|heroic|minecraft|roblox|fortnite|league of legends|"
    "dota2|dota|factorio|stardew valley|solitaire|aisleriot|mines|chess|netflix|twitch|tiktok|instagram"
)

WORK_CUES = (
    "docs|documentation|reference|manual|api|sdk|rfc|spec|specification|tutorial|guide|how to|how do|how does|"
    "explained|introduction|deep dive|lecture|course|talk|keynote|conference|webinar|workshop|paper|engineering|"
    "developer|developers|programming|coding|techblog|tech blog|architecture|debug|debugging|error|exception|bug|"
    "release notes|changelog|pull request|merge request|readme|localhost|127.0.0.1|benchmark|performance|database|"
    "sql|sqlite|postgres|postgresql|python|rust|golang|javascript|typescript|java|react|kubernetes|docker|linux|git|"
    "compiler|algorithm|machine learning"
)
PLAY_CUES = (
    "funny|funniest|hilarious|meme|memes|prank|pranks|fails|compilation|trailer|highlights|gameplay|speedrun|"
    "let's play|full episode|full movie|try not to laugh|reacts|reaction|bloopers|celebrity|gossip|shorts|aww|cute|"
    "unboxing|vlog|mukbang|stand-up comedy"
)
PRIVATE_CUES = "private browsing|incognito|inprivate"
BREAK_CUES = "break|lunch|resting|relaxing|day off|done for today|done for the day"
NEGATIONS = "no|not|never|don't|dont|avoid|avoiding|except|without|stay off|keep me off|away from|out of"
# They turn up in what anyone says of any work, and in titles too.
VAGUE = (
    "work|working|watch|watching|read|reading|look|looking|check|checking|write|writing|doing|research|researching|"
    "video|videos|today|home|page|new|time|day|part|fix|fixing"
)
