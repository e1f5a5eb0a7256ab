"""The words of new work and of a change of goal."""

from amem.work.decisions.classify.terms import Rule, Terms

RULES = (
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
