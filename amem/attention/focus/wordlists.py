"""The built-in focus judge's lists of apps, sites and cue words. Entries are lower case, separated by |."""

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
GAME_TOOLS = (
    "unity|unityhub|unreal|unrealeditor|ue4editor|godot|gamemaker|defold|roblox studio|robloxstudio|robloxstudiobeta|"
    "rpg maker|renderdoc|aseprite|blockbench|fmod|wwise|steamworks"
)
WORK_SITES = (
    "github|gitlab|bitbucket|codeberg|stack overflow|stack exchange|server fault|super user|ask ubuntu|mdn|"
    "mdn web docs|pypi|npm|docs.rs|crates.io|go packages|read the docs|devdocs|microsoft learn|arxiv|google scholar|"
    "jira|confluence|linear|notion|figma|miro|overleaf|google docs|google sheets|google slides|google drive|grafana|"
    "datadog|sentry|kibana|jenkins|circleci|vercel|pagerduty|jupyterlab|hugging face|claude|chatgpt|gemini"
)
SEARCHES = "google search|google|duckduckgo|bing|kagi|kagi search|wikipedia|new tab"

# Entertainment sites.
PLAY_SITES = (
    "netflix|hulu|disney+|disney plus|prime video|hbo max|apple tv|apple tv+|paramount+|crunchyroll|tubi|pluto tv|"
    "mubi|bbc iplayer|itvx|channel 4|youtube tv|jiohotstar|hotstar|viki|rakuten viki|globoplay|rtve play|"
    "ard mediathek|zdfmediathek|joyn|raiplay|france.tv|canal+|кинопоиск|爱奇艺|iqiyi|腾讯视频|优酷|芒果tv|abema|"
    "u-next|ニコニコ動画|티빙|tving|wavve|twitch|kick|斗鱼|虎牙直播|치지직|chzzk|tiktok|instagram|snapchat|抖音|快手|"
    "9gag|imgur|buzzfeed|bored panda|the onion|tmz|know your meme|пикабу|webtoon|mangadex|myanimelist|letterboxd|"
    "rotten tomatoes|imdb|espn|espncricinfo|cricbuzz|bbc sport|sky sports|bleacher report|the athletic|cbs sports|"
    "fox sports|yahoo sports|eurosport|dazn|nba.com|nfl.com|mlb.com|nhl.com|goal.com|flashscore|flashscore.com|"
    "livescore|sofascore|fotmob|transfermarkt|fantasy premier league|as.com|mundo deportivo|l'équipe|sportschau|"
    "la gazzetta dello sport|globoesporte|sports.ru|スポーツナビ|虎扑|draftkings|fanduel|bet365|chess.com|lichess.org|"
    "lichess|poki|crazygames|miniclip|kongregate|coolmath games|geoguessr|sporcle|wordle|sudoku.com|gamespot|kotaku|"
    "steam|steam community|tinder"
)
# These can be work or play, depending on the page. A feed's own home page is play.
FEEDS = (
    "youtube|reddit|x|twitter|bluesky|threads|facebook|pinterest|tumblr|dailymotion|bilibili|哔哩哔哩|微博|小红书|"
    "вконтакте|rutube|дзен"
)
# Entertainment sites whose names also mean other things.
_NAMESAKES = "marca|kicker|ign|plex|peacock|bumble"
MIXED_SITES = f"{FEEDS}|{_NAMESAKES}|mastodon|linkedin|hacker news|lobsters|amazon.com|amazon|ebay|etsy|aliexpress"
FEED_PAGES = (
    "home|explore|for you|following|discover|trending|popular|subscriptions|reels|shorts|watch|feed|r/all|r/popular|"
    "inicio|accueil|startseite|página inicial|главная|ホーム|首页|홈"
)
# Slogans that follow the name of a site that puts its name first in the title.
SLOGANS = (
    "make your day|the heart of the internet|dive into anything|the front page of the internet|"
    "the magic of the internet|serving sports fans|watch tv shows|stream tv|stream movies|free online games|"
    "the new york times|记录美好生活"
)
NAMED_FIRST = "prime video|steam community|bbc iplayer|amazon.com"
PLAY_FORUMS = (
    "funny|memes|dankmemes|me_irl|aww|pics|gifs|videos|jokes|askreddit|amitheasshole|aitah|tifu|showerthoughts|"
    "todayilearned|mildlyinteresting|mildlyinfuriating|interestingasfuck|damnthatsinteresting|nextfuckinglevel|"
    "oddlysatisfying|unexpected|facepalm|wtf|publicfreakout|relationship_advice|programmerhumor|cats|movies|"
    "television|anime|gaming|popculturechat|sports|soccer|nba|nfl|baseball|hockey|formula1|cricket"
)
# An app is one of these only by its whole name: Roblox Studio and a chess engine are not.
GAMES = (
    "steam|steamwebhelper|battle.net|lutris|heroic|gog galaxy|ea app|ubisoft connect|riot client|"
    "geforce now|retroarch|minecraft|minecraft launcher|prism launcher|prismlauncher|roblox|robloxplayer|"
    "robloxplayerbeta|fortnite|league of legends|leagueclientux|valorant|overwatch|counter strike|cs2|dota|dota2|"
    "apex legends|rocket league|rocketleague|world of warcraft|hearthstone|genshin impact|genshinimpact|原神|"
    "elden ring|eldenring|baldur's gate|cyberpunk|the sims|civilization vi|football manager|factorio|rimworld|"
    "terraria|stardew valley|balatro|slay the spire|among us|osu!|solitaire|aisleriot|mines|minesweeper|sudoku|"
    "mahjongg|chess"
)
PLAY_APPS = "netflix|hulu|disney+|prime video|crunchyroll|tv|apple tv|plex|kodi|stremio|twitch|tiktok|instagram"

WORK_CUES = (
    "docs|documentation|reference|manual|api|sdk|rfc|spec|specification|tutorial|guide|how to|how do|how does|"
    "explained|introduction|deep dive|lecture|course|talk|keynote|conference|webinar|workshop|paper|engineering|"
    "developer|developers|programming|coding|techblog|tech blog|architecture|debug|debugging|error|exception|bug|"
    "release notes|changelog|pull request|merge request|readme|localhost|127.0.0.1|benchmark|performance|database|"
    "sql|sqlite|postgres|postgresql|python|rust|golang|javascript|typescript|java|react|kubernetes|docker|linux|git|"
    "compiler|algorithm|machine learning|c++|cuda|gdc|devlog|shader|protocol"
)
# Words from the developer, creator or admin pages of a site or game.
BACKSTAGE_CUES = (
    "integration|integrations|oauth|authorize|authorization|webhook|webhooks|embed|console|dashboard|analytics|"
    "insights|stream manager|creator|studio|business|ads|partner|partners|help|support|status|policy|terms|careers|"
    "jobs|admin|test|testing|qa|staging|sandbox|dev|development|playtest|editor|plugin|extension"
)
# One of these shows that a page is entertainment.
PLAY_CUES = (
    "funniest|hilarious|memes|prank|pranks|try not to laugh|bloopers|mukbang|stand-up comedy|stand up comedy|"
    "let's play|full episode|full movie|official trailer|teaser trailer|full match|match highlights|game highlights|"
    "extended highlights|funny moments|#shorts|#funny|tiktoks|speedrun world record|graciosos|pegadinha|bêtisier|"
    "bande-annonce|tráiler oficial|ganzer film|película completa|filme completo|приколы|爆笑|ドッキリ|ゲーム実況|搞笑|"
    "먹방|예능"
)
# A page is entertainment with two of these, or with one of these and one of FAINT_PLAY_HINTS.
PLAY_HINTS = (
    "funny|meme|reacts|celebrity|aww|cute|vlog|comedy|cats|kitten|kittens|puppy|puppies|premier league|"
    "champions league|nba|nfl"
)
# Never enough by themselves: a compilation fails, and gossip is a protocol.
FAINT_PLAY_HINTS = (
    "fails|compilation|trailer|highlights|gameplay|speedrun|reaction|gossip|shorts|unboxing|cat|goals|epic"
)
GAME_WORK_CUES = "game|games|gamedev|gameplay|playtest|playtesting|level design|modding|unity|unreal|godot"
# A note with one of these says that the user works with a site, and does not merely know of it.
OWN_PLACE_CUES = (
    "our|my|i work|we work|i manage|i run|we run|i moderate|client|customer|test on|test it on|tested on|reproduces on"
)
PRIVATE_CUES = (
    "private browsing|incognito|inprivate|incógnito|inkognito|navigation privée|privater modus|navegación privada|"
    "navegação privativa|navigazione anonima|инкогнито|приватный просмотр|シークレット モード|"
    "プライベートブラウジング|无痕|隐私浏览|시크릿 모드"
)
BREAK_CUES = (
    "a break|on break|my break|short break|quick break|coffee break|tea break|minute break|break time|lunch|resting|"
    "relaxing|day off|done for today|done for the day"
)
NEGATIONS = "no|not|never|don't|dont|avoid|avoiding|except|without|stay off|keep me off|away from|out of"
# Words too common in descriptions of work, and in titles, to count as a match.
VAGUE = (
    "work|working|watch|watching|read|reading|look|looking|check|checking|write|writing|doing|research|researching|"
    "video|videos|today|home|page|new|time|day|part|fix|fixing"
)
