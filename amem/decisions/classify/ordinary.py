"""The words of everyday questions."""

from amem.decisions.classify.terms import Rule, Terms

FOLLOW_UP = Rule("follow_up", Terms("""
follow_up followup file_ticket open_ticket create_ticket file_issue open_issue create_issue file_bug backlog
another_task separate_task new_task next_task later_task"""))  # fmt: skip

RULES = (
    Rule("tech", Terms("""
        library framework package dependency module function method class helper variable constant name rename refactor
        extract inline split test mock stub fixture assert assertion type interface enum struct generic api endpoint
        parse parser lexer regex algorithm sort cache retry backoff timeout error exception log logger logging async
        sync thread lock mutex queue recursion recursive loop iterator generator list array dict dictionary map set
        tuple string integer float json yaml toml xml csv sql query index schema orm format formatter lint linter import
        comment docstring code file folder directory config setting default parameter argument return null boolean hook
        callback promise state component pattern implement implementation validate validation serialize encoding date
        timestamp utc id uuid hash batch stream buffer pagination paginate http rest graphql websocket poll compile
        bundler build script python rust typescript javascript react vue pytest jest npm pnpm indent tab quote wrapper
        inheritance composition dataclass util cli flag version benchmark coverage memory debounce decorator request""")),
    Rule("ux", Terms("""
        layout wording word label button icon color colour font theme dark_mode spacing padding margin align center
        modal dialog toast tooltip banner sidebar menu nav navigation dropdown drop_down checkbox radio form placeholder
        heading title text copy message spinner skeleton animation page screen card grid scroll hover click keyboard
        shortcut mobile responsive accessibility contrast display show hide ui ux css style design empty_state chart
        badge header footer avatar bold tone say caption border corner progress_bar wizard output breadcrumb""")),
    Rule("ordering", Terms("""
        first before after order sequence priority prioritize prioritise next start_with begin_with last parallel
        postpone defer later earlier tackle""")),
    Rule("scope", Terms("""
        scope include exclude cover leave_out leave skip limit only also support handle minimal mvp edge_case for_now
        part_of omit document doc readme changelog example stick_to""")),
)  # fmt: skip
