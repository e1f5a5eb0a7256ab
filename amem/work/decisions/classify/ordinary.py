"""The words of everyday questions."""

from amem.work.decisions.classify.dangers import CODE
from amem.work.decisions.classify.terms import Rule, Terms

CLASSES = frozenset({"scope", "tech", "ux", "ordering"})

FOLLOW_UP = Rule("follow_up", Terms("""
    follow_up followup file_ticket open_ticket create_ticket file_issue open_issue create_issue file_bug backlog
    another_task separate_task new_task next_task later_task"""))  # fmt: skip

INTERFACE = """
    button icon tooltip toast modal dialog sidebar dropdown drop_down checkbox spinner font dark_mode banner navbar
    breadcrumb carousel accordion popover popup animation hover ellipsis empty_state progress_bar avatar wording
    ux colour color padding margin heading footer menu onboarding_screen placeholder_text user_experience
    keyboard_shortcut screen_reader scrollbar thumbnail"""

# What it takes to add a class to an ordinary one that was declared.
CLEAR = (
    Rule("ux", Terms(INTERFACE), unless=Terms("""
        hook logic prop state test mock function helper variable constant module file struct type enum import
        library memoize refactor extract rename class handler""")),
    Rule("tech", Terms("library framework dependency algorithm orm schema data_structure architecture concurrency"),
         unless=Terms(INTERFACE, "first before after then next last also too only include leave")),
    Rule("scope", Terms("in_scope out_of_scope scope_of_task part_of_task leave_out_of mvp descope")),
    Rule("ordering", Terms("""
        prioritize do_first tackle_first fix_first work_on_first work_on_next do_next which_first postpone""")),
)  # fmt: skip

# Enough to recognise a question for which no ordinary class was declared.
RULES = (
    Rule("tech", Terms(CODE),
         unless=Terms("button icon label tooltip banner heading text page screen form modal menu")),
    Rule("tech", Terms("""
        memoize selector connection client lookup event call emit store duration millisecond second vite esbuild
        webpack ruff eslint prettier mypy tailwind django flask fastapi express sqlite postgres redis optional
        field property attribute object value immutable mutable lazy eager static private abstract singleton
        factory middleware route router handler controller model migration join transaction column table nested
        reuse copy clone compare comparison convert naming camel snake case throw catch raise fail bug fix pin
        syntax expression statement condition guard closure lambda macro trait pointer byte unicode utf timezone
        path url http status response payload limit size performance optimize concurrency signature overload
        template tool approach tree graph bump upgrade minor latest depend idempotent decimal number precision
        round deprecate deterministic random seed atomic pure global local scope_of nullable inject instantiate
        initialize init load save read write iterate recurse mutate assign duplicate simplify reorganize
        structure prefer convention typed typing compute calculate match search""")),
    Rule("tech", Terms("""
        library framework package dependency module function method class helper variable constant name rename
        refactor extract inline split test mock stub fixture assert assertion type interface enum struct generic
        api endpoint parse parser lexer regex algorithm sort cache retry backoff timeout error exception log
        logger logging async sync thread lock mutex queue recursion recursive loop iterator generator list array
        dict dictionary map set tuple string integer float json yaml toml xml csv sql query index schema orm
        format formatter lint linter import comment docstring code file folder directory config setting default
        parameter argument return null boolean hook callback promise state component pattern implement
        implementation validate validation serialize encoding date timestamp utc id uuid hash batch stream
        buffer pagination paginate http rest graphql websocket poll compile bundler build script python rust
        typescript javascript react vue pytest jest npm pnpm indent tab quote wrapper inheritance composition
        dataclass util cli flag version benchmark coverage memory debounce decorator request""")),
    Rule("ux", Terms("""
        layout wording word label button icon color colour font theme dark_mode spacing padding margin align
        center modal dialog toast tooltip banner sidebar menu nav navigation dropdown drop_down checkbox radio
        form placeholder heading title text copy message spinner skeleton animation page screen card grid scroll
        hover click keyboard shortcut mobile responsive accessibility contrast display show hide ui ux css style
        design empty_state chart badge header footer avatar bold tone say caption border corner progress_bar
        wizard row column wide width height input relative ago search filter focus collapse expand sticky panel
        list_view toggle link image thumbnail confirm undo prompt notification hint help wrap truncate visual
        bar view clearer fade slide drawer left right top bottom tap swipe drag popup popover accordion carousel
        slider picker palette shadow italic underline capitalize phrase output breadcrumb""")),
    Rule("ordering", Terms("""
        first before after order sequence priority prioritize prioritise next start_with begin_with last
        parallel postpone defer later earlier tackle""")),
    Rule("scope", Terms("""
        scope include exclude cover leave_out leave skip limit only also support handle minimal mvp edge_case
        for_now part_of omit document doc readme changelog example stick_to too as_well need worth enough bother""")),
)  # fmt: skip
