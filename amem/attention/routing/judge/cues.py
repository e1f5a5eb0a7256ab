"""The words that the built-in judge looks for. Plain strings split at `|`, so that importing them costs nothing."""

NEGATIONS = frozenset(
    {"no", "not", "0", "zero", "without", "never", "isn't", "wasn't", "aren't", "kein", "keine", "nicht", "sin", "sans"}
)
# The last word of each does not mean what it means alone.
IDIOMS = "shut down|scaled down|scale down|cool down|wind down|winding down|slowing down|narrowed down|tracked down"
EMERGENCY = (
    "sev0|sev1|sev 0|sev 1|p0|emergency|breach|breached|compromised|ransomware|data loss|"
    "data corruption|ambulance|evacuate|smoke detected|fire alarm|water leak|gas leak|key leaked|"
    "secret leaked|credentials leaked|leaked credentials|leaked key|notfall|emergencia|emergência|"
    "авария"
)
OUTAGE = (
    "outage|unreachable|unresponsive|unavailable|offline|crashloop|crashloopbackoff|crash loop|"
    "not responding|no response|no heartbeat|stopped responding|disk full|out of disk|out of memory|"
    "cannot log|can't log|cannot connect|can't connect|returning 500|returning 500s|returning 502|"
    "returning 503|5xx|ausfall|ausgefallen|nicht erreichbar|panne|caído|caída|fora do ar|недоступен|"
    "недоступна|宕机|障害|장애"
)
# Down is an outage only if one of SYSTEMS is named: prices go down too.
DOWN = "down|dead|crashed|crashing"
SYSTEMS = (
    "prod|production|server|servers|service|services|site|website|api|database|db|postgres|mysql|redis|"
    "cluster|node|host|gateway|network|vpn|dns|app|checkout|login|payments|queue|worker|ops|infra|"
    "incident|monitor|monitoring|alert|alerts"
)
SEVERE = (
    "prod|production|critical|p1|all users|all customers|all requests|all regions|customers|checkout|"
    "payments|produktion|producción|produção|生产|本番"
)
REHEARSAL = "drill|staging|sandbox|simulated"
FAILURE = (
    "fail|fails|failed|failing|failure|failures|broken|broke|error|errors|exception|crash|crashed|"
    "crashes|panic|regression|timed out|timeouts|degraded|firing|is red|did not pass|didn't pass|"
    "not passing|not working|does not compile|vulnerability|overdue|declined|expired|suspicious|"
    "unauthorized|fehlgeschlagen|fehler|échec|échoué|falló|fallo|falhou|fallito|ошибка|сбой|失败|失敗|故障|실패"
)
RECOVERY = (
    "resolved|recovered|restored|fixed|fixes|mitigated|back up|back online|postmortem|post mortem|"
    "now passing|now passes|behoben|résolu|résolue|resuelto|resolvido|восстановлен|已恢复|已解决|復旧しました|복구됨"
)
ONGOING = "still|but|again|partially|partly|until|unless|must|needs|being|be fixed|be resolved|be restored"
PLANNED = "planned|scheduled|maintenance|will be|webinar|newsletter|article|blog|podcast|how to"
REQUEST = (
    "can you|could you|would you|will you|do you|are you|should i|shall i|please review|please approve|"
    "please confirm|please reply|please respond|please call|please sign|please check|call me|"
    "your approval|your review|your input|your decision|your signature|your answer|your reply|needs you|"
    "need you|need your|needs your|waiting for you|waiting on you|review requested|approval required|"
    "approval needed|needs approval|awaiting approval|action required|action needed|assigned to you|"
    "assigned you|kannst du|können sie|peux tu|pouvez vous|puedes|llámame"
)
PRESSING = (
    "urgent|urgently|asap|immediately|critical|right now|right away|due today|expires today|"
    "expires tomorrow|deadline today|starts in|starting now|boarding|hospital|accident|dringend|urgente|"
    "срочно|紧急|緊急|至急|긴급"
)
# One of these marks a promotion. It takes two of SALES_TALK.
PROMOTION = (
    "% off|percent off|flash sale|summer sale|winter sale|buy now|shop now|order now|limited time|"
    "special offer|exclusive offer|free shipping|you have won|claim your|upgrade now|% rabatt|"
    "% de descuento|% de réduction"
)
SALES_TALK = (
    "marketing|promo|promotion|promotions|sale|discount|coupon|deal|deals|offer|unsubscribe|sponsored|"
    "webinar|giveaway|airdrop|free trial|black friday|don't miss|last chance|exclusive|prize"
)
CHECKS = (
    "ci|build|builds|test|tests|lint|linter|mypy|pytest|ruff|eslint|tsc|typecheck|compile|compilation|pipeline|workflow"
)
NEEDS_A_PERSON = (
    "billing|payment method|quota|credentials|password|expired|permission|unauthorized|blood|medical|driving"
)
ANNOUNCEMENT = (
    "announces|announced|announcing|announcement|deprecated|deprecates|deprecation|end of life|eol|"
    "sunset|released|renamed|moved to|moves to|moving to|now available|now supports|now requires|"
    "new policy|maintenance window"
)
FUTURE = (
    "will|scheduled|planned|upcoming|next|due|starts|starting|begins|opens|closes|ends|expires|renews|"
    "effective|deadline"
)
DATES = (
    "january|february|march|april|in may|on may|june|july|august|september|october|november|december|"
    "jan|feb|apr|jun|jul|aug|sep|sept|oct|nov|dec|monday|tuesday|wednesday|thursday|friday|saturday|"
    "sunday|tomorrow|week|weeks|month|months|quarter|year|days|q1|q2|q3|q4"
)
SOON = "today|tonight|tomorrow|minutes|hours"
ASIDE = "fyi|no action|for reference|for your information"
