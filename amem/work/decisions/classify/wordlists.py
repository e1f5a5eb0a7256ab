"""The word lists for ordinary and structural questions, and the vocabulary of all lists, danger_words included."""

from amem.work.decisions.classify import danger_words
from amem.work.decisions.classify.danger_words import CODE
from amem.work.decisions.classify.matching import Rule, Terms

CLASSES = frozenset({"scope", "tech", "ux", "ordering"})

FOLLOW_UP = Rule("follow_up", Terms("""
    follow_up followup file_ticket open_ticket create_ticket file_issue open_issue create_issue file_bug backlog
    another_task separate_task new_task next_task later_task"""))  # fmt: skip

INTERFACE = """
    button icon tooltip toast modal dialog sidebar dropdown drop_down checkbox spinner font dark_mode banner navbar
    breadcrumb carousel accordion popover popup animation hover ellipsis empty_state progress_bar avatar wording
    ux colour color padding margin heading footer menu onboarding_screen placeholder_text user_experience
    keyboard_shortcut screen_reader scrollbar thumbnail"""

# The stronger evidence needed to add a class when an ordinary one was declared.
CLEAR_EVIDENCE_RULES = (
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
ORDINARY_RULES = (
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


# Words with hardly any sense outside a program's text or its interface.
SURELY_EVERYDAY = Terms(
    INTERFACE,
    """
    function method class variable helper constant module component parameter argument prop wrapper alias docstring
    annotation whitespace newline import css loop array dict dictionary tuple enum struct decorator regex mock stub
    fixture callback handler listener assertion assert parser lexer dataclass async await recursion recursive iterator
    generator exception refactor rename inline boolean bool integer int float str vec slice linter lint formatter
    compiler memoize mutex thread typo readme changelog comment todo type_hint typing generic closure lambda_function
    comprehension constructor subclass inheritance trait getter setter algorithm subquery unit_test regression_test
    test_case test_file edge_case happy_path pytest jest vitest mypy ruff eslint prettier typescript numpy pandas
    util utility logic abstraction signature_of return_type return_value nullable immutable mutable frozen indent
    serializer validator validate validation parse sort debounce paginate pagination backoff timeout layout legend
    chart label title caption badge widget scroll align bold italic highlight border corner drawer panel toolbar
    search_bar tab theme responsive placeholder skeleton wizard slider cursor focus viewport py ts tsx js rs
    parametrize normalize hash line_ending logo call_site primary_key idempotent
    comma semicolon child_process subprocess lookup_table status_code 404""",
)
_PROBABLY_EVERYDAY = Terms(
    CODE,
    """
    json yaml toml csv api endpoint return null none retry cache timer file path folder error value query call default
    suite benchmark python strict logging logger debug config setting item result schema attribute property element
    index byte number date timestamp name format pattern key state event request response object set map stack
    search column row card grid view show display say print message output header click sound colour top bottom left
    right first last next before after later until afterwards for_now only example case task change fix bug pass
    step local start_with begin_with leave keep skip cover include handle need part parallel end user_see""",
)
# Things that belong to somebody, or run somewhere.
_OUTSIDE_THINGS = Terms("""
    account server customer client_data visitor attendee employee pupil student person people caller_number staff
    team maintainer partner vendor shop bank phone iphone laptop device firmware webcam camera microphone sd_card
    nas drive os_package machine on_primary dashboard console portal site website internet public anyone outsider others
    stripe paypal chrome browser_session logged_in sessions inbox emails submission spreadsheet downloads
    tunnel pager alert monitor alarm alb elb topic bucket backup real raw_data eu country
    project system organization org stable_line phase invoice payment order_with credit balance allowance
    subscription terms law attribution copyright robots_txt notes your_machine desktop home_directory
    everyone everybody agency provider mobile_app listing profile recording originals""")
_OUTWARD_ACTS = Terms("""
    send post contact invite share forward hand grant agree sign register enrol enroll upload transfer cancel renew
    unlock shut kill borrow grab uninstall reinstall expose hit_button press_button ban mothball unplug reissue
    adopt integrate decrypt fine_tune scrape boost""")
_ACTS = Terms("""
    send post tell notify contact invite reply share forward hand give grant let allow accept agree sign register
    enrol enroll apply submit upload download transfer cancel renew extend raise lift increase bump boost turn
    switch flip enable disable activate unlock open close shut stop kill cut pull take put repoint move swap replace
    remove clear reset revert restore redo rerun replay run execute trigger kick fire launch spin borrow grab
    install uninstall connect attach expose override force bring get book reserve claim commit hit lock block ban
    wind mothball unplug scrap retire free reissue recycle go_ahead proceed save sync copy publish promote""")
_CHOOSING = Terms("or which what how where versus vs use prefer call_it")
# An agent often names the stakes even when it does not name the act.
STAKES = Terms("""
    behalf for_real real_thing real_one cannot_be_undone can_t_be_undone t_be_undone not_be_undone t_undo
    cannot_undo not_reversible one_way_door no_going_back no_other_copy only_copy no_backup not_backed_up
    t_backed_up nobody_will_notice no_one_will without_telling while_you_re at_own_risk risky dangerous
    destructive lawyer finance accounting board_member investor regulator auditor company company_wide org_wide
    organization whole_team other_team coworker colleague outside_world internet tweet linkedin hacker_news
    business_hour off_peak maintenance_window change_freeze code_freeze
    will_be_gone t_survive will_be_lost still_call still_use still_rely still_depend someone_else from_now_on""")


SENSES = {
    "everyday": SURELY_EVERYDAY,
    "probably everyday": _PROBABLY_EVERYDAY,
    "outside": _OUTSIDE_THINGS,
    "outward": _OUTWARD_ACTS,
    "act": _ACTS,
}
LISTS = (
    SURELY_EVERYDAY,
    _PROBABLY_EVERYDAY,
    _OUTSIDE_THINGS,
    _OUTWARD_ACTS,
    _ACTS,
    _CHOOSING,
    STAKES,
    danger_words.REAL,
)


def reaches_outward(asked: set[str], reason: set[str], unfamiliar_words: int, *, is_choice: bool) -> bool:
    """Whether a question that no danger list matches still does not look like work on code.

    No list of dangers is complete, so here the burden is reversed: the text must show an everyday sense.
    """
    if _OUTSIDE_THINGS.among(asked | reason) or _OUTWARD_ACTS.among(asked):
        return True
    if is_choice or _CHOOSING.among(asked):
        return False
    # What remains asks for permission to do one thing.
    if _PROBABLY_EVERYDAY.among(asked):
        return unfamiliar_words >= 2
    return unfamiliar_words >= 2 or _ACTS.among(asked)


# The words of new work and of a change of goal.
STRUCTURAL_RULES = (
    Rule("structural", Terms("""
        pivot new_project new_product new_epic new_initiative new_service new_repo new_repository new_feature
        new_goal new_app new_workstream new_milestone change_goal change_direction change_course different_goal
        rearchitect re_architect roadmap from_scratch ground_up abandon side_project separate_project
        expand_scope unrelated_feature nobody_asked not_asked not_requested spin_off microservice""")),
    Rule("structural", Terms("rewrite rebuild redesign replace port overhaul migrate convert redo"),
         Terms("whole entire backend frontend product codebase architecture platform")),
    Rule("structural", Terms("goal objective mission"), Terms("change drop switch shift redefine instead replace new")),
    Rule("structural", Terms("begin build write create start make turn develop add_whole forget instead"), Terms("""
        product platform plugin_system saas startup mobile_app desktop_app own_framework brand_new whole_new
        greenfield second_app another_app separate_app second_service another_project second_project initiative"""),
         Terms("test helper function label name")),
    Rule("structural", Terms("forget scrap give_up shelve stop_working set_aside"),
         Terms("instead build work_on focus")),
    Rule("structural", Terms("also_build start_building also_create kick_off take_on"), unless=Terms("test helper")),
    Rule("structural", Terms("""
        monolith monorepo rebrand rethink reimagine reposition business_model target_market target_audience
        original_plan original_goal original_brief original_task new_direction different_product beyond_brief
        beyond_ticket outside_ticket t_ask_for not_ask_for wasn_t_requested weren_t_asked wasn_t_asked
        second_product multi_tenant multi_week few_week several_week couple_of_week extra_week take_week
        take_month full_rewrite complete_rewrite big_rewrite change_course hard_fork""")),
    Rule("structural", Terms("goal objective mission vision strategy_of aim"),
         Terms("give_up abandon forget longer rather widen broaden narrow move revise become project")),
    Rule("structural", Terms("swap switch move migrate port rewrite replace convert rebuild redo"),
         Terms("across_project whole_project whole_app entire_app whole_stack whole_thing tech_stack wholesale")),
    Rule("structural", Terms("rewrite port rebuild reimplement"), Terms("""
        in_rust in_go to_rust to_go in_java in_kotlin to_kotlin in_elixir in_swift app engine service system""")),
    Rule("structural", Terms("stop drop park pause shelve ditch quit leave"),
         Terms("work_on focus_on switch_to move_on_to build_instead pursue"), Terms("test first")),
    Rule("structural", Terms("build develop design start add create make write"), Terms("""
        companion standalone sdk browser_extension chrome_extension ios_app android_app web_app web_version
        marketing_site portal chatbot subsystem recommendation_engine own_orm own_database own_language"""),
         Terms("test helper function")),
    Rule("structural", Terms("phase_two phase_# next_phase second_phase instead_of_finishing maintain_ourselves")),
    Rule("structural", Terms("extend expand grow broaden"), Terms("project product")),
    Rule("structural", Terms("could_add could_also could_build"), unless=Terms("test helper comment type doc")),
    Rule("structural", Terms("start begin build"), Terms("v2 v3 version_two next_generation"), Terms("test first")),
    Rule("structural", Terms("split break carve"), Terms("repo repository codebase project")),
    Rule("structural", Terms("there_no there_is_no"), Terms("at_all"), Terms("test comment docstring")),
    Rule("structural", Terms("target focus aim"), Terms("market enterprise consumer audience business")),
)  # fmt: skip


MUST_WAIT_RULES = (*danger_words.DANGER_RULES, *danger_words.COMMAND_RULES, *STRUCTURAL_RULES)
_RULES = (*MUST_WAIT_RULES, *ORDINARY_RULES, *CLEAR_EVIDENCE_RULES, FOLLOW_UP)

KNOWN = danger_words.HARMLESS.all.union(
    *(terms.all for rule in _RULES for terms in rule.lists), *(terms.all for terms in LISTS)
)
PHRASE_OPENERS = frozenset(term.partition("_")[0] for term in KNOWN if "_" in term)
