"""Questions that no danger list names, yet that do not look like work on code.

No list of dangers is ever complete, so here the burden is the other way round: the text must show its everyday sense.
"""

from amem.work.decisions.classify.dangers import CODE
from amem.work.decisions.classify.ordinary import INTERFACE
from amem.work.decisions.classify.terms import Terms

# Words with hardly any sense outside a program's text or its interface.
_SURELY_EVERYDAY = Terms(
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
_WORLD = Terms("""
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
_STAKES = Terms("""
    behalf for_real real_thing real_one cannot_be_undone can_t_be_undone t_be_undone not_be_undone t_undo
    cannot_undo not_reversible one_way_door no_going_back no_other_copy only_copy no_backup not_backed_up
    t_backed_up nobody_will_notice no_one_will without_telling while_you_re at_own_risk risky dangerous
    destructive lawyer finance accounting board_member investor regulator auditor company company_wide org_wide
    organization whole_team other_team coworker colleague outside_world internet tweet linkedin hacker_news
    business_hour off_peak maintenance_window change_freeze code_freeze
    will_be_gone t_survive will_be_lost still_call still_use still_rely still_depend someone_else from_now_on""")


LISTS = (_SURELY_EVERYDAY, _PROBABLY_EVERYDAY, _WORLD, _OUTWARD_ACTS, _ACTS, _CHOOSING, _STAKES)


def reaches_outward(asked: set[str], reason: set[str], unfamiliar_words: int) -> bool:
    if _STAKES.among(asked | reason):
        return True
    if _SURELY_EVERYDAY.among(asked):
        return False
    if _WORLD.among(asked | reason) or _OUTWARD_ACTS.among(asked):
        return True
    if _CHOOSING.among(asked):
        return False
    # What remains asks for leave to do one thing.
    if _PROBABLY_EVERYDAY.among(asked):
        return unfamiliar_words >= 2
    return unfamiliar_words >= 2 or _ACTS.among(asked)
